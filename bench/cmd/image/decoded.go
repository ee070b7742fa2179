package main

import (
	"errors"
	"image"
	"image/color/palette"
	"image/draw"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/conv"
)

// decodedRows copy what Go's decoders return into new RGBA pixels. Both sides allocate them.
func decodedRows(t *harness.Table) {
	t.Kernel = "resize"
	bounds := image.Rect(0, 0, width, height)
	jpeg := func(ratio image.YCbCrSubsampleRatio) func() image.Image {
		return func() image.Image {
			m := image.NewYCbCr(bounds, ratio)
			levels := scene[uint8](1).Pix
			copy(m.Y, levels)
			copy(m.Cb, levels[100:])
			copy(m.Cr, levels[300:])
			return m
		}
	}
	decodedRow(t, "JPEG 4:2:0", 3, jpeg(image.YCbCrSubsampleRatio420))
	decodedRow(t, "JPEG 4:4:4", 3, jpeg(image.YCbCrSubsampleRatio444))
	decodedRow(t, "NRGBA", 0, func() image.Image { return &image.NRGBA{Pix: scene[uint8](4).Pix, Stride: 4 * width, Rect: bounds} })
	decodedRow(t, "CMYK", 0, func() image.Image { return &image.CMYK{Pix: scene[uint8](4).Pix, Stride: 4 * width, Rect: bounds} })
	decodedRow(t, "Paletted", 0, func() image.Image {
		return &image.Paletted{Pix: scene[uint8](1).Pix, Stride: width, Rect: bounds, Palette: palette.Plan9}
	})
}

func decodedRow(t *harness.Table, name string, target float64, decode func() image.Image) {
	row := harness.Row{Work: "FromImage " + name, Peer: "draw.Draw", Where: harness.One, Unit: unit, Target: target}
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		e.LimitGoThreads()
		var (
			got  conv.Image[uint8]
			want *image.RGBA
		)
		m := decode()
		ours := func() (err error) {
			got, err = conv.FromImage[uint8](m)
			return err
		}
		peer := func() error {
			want = image.NewRGBA(m.Bounds())
			draw.Draw(want, want.Rect, m, image.Point{}, draw.Src)
			return nil
		}
		return harness.Pair{Ours: harness.Loop(ours), Peer: harness.Loop(peer), Amount: gigapixels, Check: func() error {
			if err := errors.Join(ours(), peer()); err != nil {
				return err
			}
			return harness.Near(got.Pix, want.Pix, 1) // package draw truncates where FromImage rounds
		}}, nil
	})
}
