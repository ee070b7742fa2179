package main

import (
	"image"

	"github.com/disintegration/gift"
	"github.com/disintegration/imaging"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/conv"
)

// A goPeer filters src with a library in pure Go. One that can write into dst does.
type goPeer func(dst, src *image.NRGBA) *image.NRGBA

func drawGift(f gift.Filter) goPeer {
	return func(dst, src *image.NRGBA) *image.NRGBA {
		gift.New(f).Draw(dst, src)
		return dst
	}
}

// goRows uses opaque NRGBA, the type that both libraries work in. They take a radius of three sigmas.
func goRows(t *harness.Table) {
	t.Kernel = "conv"
	blur := gaussian[uint8](blurRadius, blurSigma, conv.Clamp)
	goRow(t, "gaussian uint8 RGBA", "imaging", blur, func(_, src *image.NRGBA) *image.NRGBA { return imaging.Blur(src, blurSigma) })
	goRow(t, "gaussian uint8 RGBA", "gift", blur, drawGift(gift.GaussianBlur(blurSigma)))

	sharpen := filter[uint8]{ours: weighted[uint8](conv.Sharpen(), conv.Clamp), tolerance: 1}
	goRow(t, "sharpen uint8 RGBA", "imaging", sharpen, func(_, src *image.NRGBA) *image.NRGBA {
		return imaging.Convolve3x3(src, [9]float64{0, -1, 0, -1, 5, -1, 0, -1, 0}, nil)
	})
	goRow(t, "sharpen uint8 RGBA", "gift", sharpen, drawGift(gift.Convolution([]float32{0, -1, 0, -1, 5, -1, 0, -1, 0}, false, false, false, 0)))
}

func goRow(t *harness.Table, work, name string, f filter[uint8], peer goPeer) {
	t.Run(harness.Row{Work: work, Peer: name, Where: harness.CPU, Unit: unit}, func(e *harness.Env) (harness.Pair, error) {
		e.LimitGoThreads()
		e.Describe(harness.Module("github.com/disintegration/" + name))
		bounds := image.Rect(0, 0, width, height)
		src, dst := &image.NRGBA{Pix: scene[uint8](4).Pix, Stride: 4 * width, Rect: bounds}, image.NewNRGBA(bounds)
		for i := 3; i < len(src.Pix); i += 4 {
			src.Pix[i] = 0xff
		}
		ours := func() error { return f.ours(e.Backend, conv.ViewNRGBA(dst).Wrap(), conv.ViewNRGBA(src).Wrap()) }
		return harness.Pair{
			Ours: harness.Loop(ours),
			Peer: harness.Loop(func() error {
				peer(dst, src)
				return nil
			}),
			Amount: gigapixels,
			Check: func() error {
				want, err := peer(image.NewNRGBA(bounds), src), ours()
				// imaging has a border of its own, so the edges are left out.
				for y := blurRadius; y < height-blurRadius && err == nil; y++ {
					from, to := dst.PixOffset(blurRadius, y), dst.PixOffset(width-blurRadius, y)
					err = harness.Near(dst.Pix[from:to], want.Pix[from:to], f.tolerance)
				}
				return err
			},
		}, nil
	})
}
