package main

import (
	"errors"
	"fmt"
	"image"
	"math"

	"golang.org/x/image/draw"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/opencv"
	"github.com/throughput/throughput/bench/peer/pillow"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
)

// A resizing is of bytes, between two sizes.
type resizing struct {
	from, to image.Point
	channels int
	how      conv.Interpolation
}

func resizeRows(t *harness.Table) {
	t.Kernel = "resize"
	photo, video := image.Pt(width, height), image.Pt(1920, 1080)
	for _, how := range []conv.Interpolation{conv.Linear, conv.Lanczos} {
		for _, r := range []resizing{
			{photo, image.Pt(400, 300), 4, how},
			{video, image.Pt(1344, 756), 4, how},
			{video, video.Mul(2), 4, how},
			{video, image.Pt(224, 224), 3, how},
			{video, image.Pt(1344, 756), 1, how},
			{video, video.Div(2), 4, how},
		} {
			t.Run(r.row("Pillow", harness.One, 5), r.besidePillow)
			if r.channels == 4 {
				t.Run(r.row("x/image/draw", harness.One, 15), r.besideDraw)
			}
			if how == conv.Linear && r.to.X < r.from.X {
				t.Run(r.row("OpenCV", harness.CPU, 1.5), r.besideArea)
			}
		}
	}
	t.Run(resizing{photo, image.Pt(400, 300), 4, conv.Lanczos}.row("", harness.GPU, 0), resizing{photo, image.Pt(400, 300), 4, conv.Lanczos}.onDevice)
}

func (r resizing) row(peer string, where harness.Where, target float64) harness.Row {
	work := fmt.Sprintf("resize %d×%d to %d×%d %s %v", r.from.X, r.from.Y, r.to.X, r.to.Y, channelNames[r.channels], r.how)
	return harness.Row{Work: work, Peer: peer, Where: where, Target: target}
}

// images returns a destination, and a source of smooth waves with a little noise, on which filters of different shapes
// nearly agree. An alpha is opaque.
func (r resizing) images() (dst, src conv.Image[uint8]) {
	src = noise[uint8](r.from.X, r.from.Y, r.channels)
	for i, v := range src.Pix {
		x, y, c := i%src.Stride/r.channels, i/src.Stride, i%r.channels
		if src.Pix[i] = 0xff; c < 3 {
			src.Pix[i] = uint8(120+100*math.Sin(float64(x+2*y)/90+float64(c))) + v/64
		}
	}
	return noise[uint8](r.to.X, r.to.Y, r.channels), src
}

// pair returns our side, with a check against the peer's result.
func (r resizing) pair(e *harness.Env, dst, src conv.Image[uint8], tolerance float64, result func() ([]uint8, error)) harness.Pair {
	ours := func() error { return conv.ResizeOn(e.Backend, dst.Wrap(), src.Wrap(), r.how) }
	return harness.Pair{Ours: harness.Loop(ours), Check: func() error {
		want, err := result()
		return errors.Join(err, ours(), harness.Near(dst.Pix, want, tolerance))
	}}
}

func preparePillow[T pixel](peer *python.Peer, dst, src conv.Image[T], how conv.Interpolation) error {
	return peer.Prepare("resize", python.Array("pixels", src.Pix), python.Int("width", src.Width), python.Int("height", src.Height),
		python.Int("to_width", dst.Width), python.Int("to_height", dst.Height), python.Int("how", int(how)))
}

func (r resizing) besidePillow(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, pillow.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	dst, src := r.images()
	pair := r.pair(e, dst, src, 1, func() ([]uint8, error) { return python.Result[uint8](peer) })
	pair.Peer = peer.Run
	return pair, preparePillow(peer, dst, src, r.how)
}

func (r resizing) besideArea(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, opencv.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	dst, src := r.images()
	pair := r.pair(e, dst, src, 4, func() ([]uint8, error) { return python.Result[uint8](peer) }) // a triangle beside a box
	pair.Peer, pair.Linger = peer.Run, opencv.Linger
	return pair, peer.Prepare("shrink", append(opencv.Image(src, e.Threads), python.Int("to_width", dst.Width), python.Int("to_height", dst.Height))...)
}

// besideDraw gives the peer a scaler that is made in advance, and keeps its buffer.
func (r resizing) besideDraw(e *harness.Env) (harness.Pair, error) {
	e.Describe(harness.Module("golang.org/x/image"))
	kernel := draw.BiLinear
	if r.how == conv.Lanczos {
		kernel = &draw.Kernel{Support: 3, At: func(x float64) float64 {
			x = max(math.Pi*x, 1e-9)
			return 3 * math.Sin(x) * math.Sin(x/3) / (x * x)
		}}
	}
	dst, src := r.images()
	scaler, out := kernel.NewScaler(dst.Width, dst.Height, src.Width, src.Height), image.NewRGBA(image.Rectangle{Max: r.to})
	in := &image.RGBA{Pix: src.Pix, Stride: src.Stride, Rect: image.Rectangle{Max: r.from}}
	scale := func() error {
		scaler.Scale(out, out.Rect, in, in.Rect, draw.Src, nil)
		return nil
	}
	pair := r.pair(e, dst, src, 1, func() ([]uint8, error) { return out.Pix, scale() })
	pair.Peer = harness.Loop(scale)
	return pair, nil
}

func (r resizing) onDevice(e *harness.Env) (harness.Pair, error) {
	want, src := r.images()
	out, in := want.With(harness.Upload(e, want.Pix)), src.With(harness.Upload(e, src.Pix))
	ours := func() error { return conv.ResizeOn(e.Backend, out, in, r.how) }
	return harness.Pair{Ours: harness.Queued(e.Backend, ours), Check: func() error {
		got, err := harness.Result(ours, out.Pix)
		return errors.Join(err, conv.ResizeOn(backend.Naive(), want.Wrap(), src.Wrap(), r.how), harness.Near(got, want.Pix, 1))
	}}, nil
}
