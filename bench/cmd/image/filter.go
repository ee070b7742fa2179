package main

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/opencv"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
)

const (
	blurRadius, blurSigma = 3, 1.0

	bilateralRadius        = 4
	sigmaSpace, sigmaRange = 3, 30
)

// pixel is the types that every OpenCV filter takes.
type pixel interface{ uint8 | float32 }

var channelNames = [...]string{1: "grey", 3: "RGB", 4: "RGBA"}

// A filter is one operation, ours and OpenCV's. Images hold levels from 0 to 255, in any type.
type filter[T pixel] struct {
	ours      func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error
	job       string // of the peer's script
	arguments []python.Argument
	tolerance float64
}

// within returns the tolerance for floats, or one level for integers.
func within[T pixel](floats float64) float64 {
	if T(1)/2 == 0 {
		return 1
	}
	return floats
}

func weighted[T pixel](w conv.Weights, border conv.Border) func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
	return func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
		return conv.FilterOn(b, dst, src, w, border)
	}
}

// randomWeights has no symmetry and no zeros, which either side might use.
func randomWeights[T pixel](width, height int, border conv.Border) filter[T] {
	values := harness.Uniform[float32](width*height, 2)
	for i, v := range values {
		values[i] = (v + 0.5) * 2 / float32(len(values))
	}
	w, _ := conv.NewWeights(width, height, values) // a fault shows when they are used
	return filter[T]{
		ours:      weighted[T](w, border),
		job:       "weighted",
		arguments: []python.Argument{python.Array("weights", values), python.Int("columns", width), python.Int("border", int(border))},
		tolerance: within[T](0.001),
	}
}

func gaussian[T pixel](radius int, sigma float64, border conv.Border) filter[T] {
	f := filter[T]{
		ours: func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.GaussianOn(b, dst, src, radius, sigma, border)
		},
		job:       "gaussian",
		arguments: []python.Argument{python.Int("radius", radius), python.Float("sigma", sigma), python.Int("border", int(border))},
		tolerance: within[T](0.001),
	}
	f.tolerance *= 2 // for bytes OpenCV rounds its weights to eight bits, which costs it up to a level more
	return f
}

func box[T pixel](radius int, border conv.Border) filter[T] {
	return filter[T]{
		ours: func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.BoxOn(b, dst, src, radius, border)
		},
		job:       "box",
		arguments: []python.Argument{python.Int("radius", radius), python.Int("border", int(border))},
		tolerance: within[T](0.001),
	}
}

func bilateral[T pixel](radius int, border conv.Border) filter[T] {
	return filter[T]{
		ours: func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.BilateralOn(b, dst, src, radius, sigmaSpace, sigmaRange, border)
		},
		job: "bilateral",
		arguments: []python.Argument{
			python.Int("radius", radius), python.Float("sigma_space", sigmaSpace), python.Float("sigma_range", sigmaRange),
			python.Int("border", int(border)),
		},
		tolerance: within[T](0.01), // OpenCV interpolates in a table
	}
}

func (f filter[T]) prepare(peer *python.Peer, src conv.Image[T], threads int) error {
	return peer.Prepare(f.job, slices.Concat(opencv.Image(src, threads), f.arguments)...)
}

// check compares our result in dst with that of the prepared peer.
func (f filter[T]) check(b *backend.Backend, peer *python.Peer, dst, src conv.Image[T]) error {
	want, err := python.Result[T](peer)
	if err != nil {
		return err
	}
	clear(dst.Pix)
	if err := f.ours(b, dst.Wrap(), src.Wrap()); err != nil {
		return err
	}
	return harness.Near(dst.Pix, want, f.tolerance)
}

func (f filter[T]) row(t *harness.Table, work string, target float64, channels int) {
	t.Run(besideOpenCV(fmt.Sprintf("%s %T %s", work, T(0), channelNames[channels]), target), func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, opencv.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		src := scene[T](channels)
		dst := blank(src)
		return harness.Pair{
			Ours:   harness.Loop(func() error { return f.ours(e.Backend, dst.Wrap(), src.Wrap()) }),
			Peer:   peer.Run,
			Amount: gigapixels,
			Linger: opencv.Linger,
			Check:  func() error { return f.check(e.Backend, peer, dst, src) },
		}, f.prepare(peer, src, e.Threads)
	})
}

func filterRows(t *harness.Table) {
	t.Kernel = "conv"
	for _, side := range []int{3, 5, 9} {
		randomWeights[float32](side, side, conv.Mirror).row(t, fmt.Sprintf("filter %dx%[1]d", side), 1.3, 1)
	}
	for _, side := range []int{21, 31, 101} {
		randomWeights[uint8](side, side, conv.Mirror).row(t, fmt.Sprintf("filter %dx%[1]d", side), 1.3, 1)
		randomWeights[float32](side, side, conv.Mirror).row(t, fmt.Sprintf("filter %dx%[1]d", side), 1.2, 1)
	}
	for _, channels := range []int{1, 4} {
		gaussian[uint8](blurRadius, blurSigma, conv.Mirror).row(t, "gaussian", 1, channels)
		gaussian[uint8](1, 0.8, conv.Mirror).row(t, "gaussian 1", 1.2, channels)
		gaussian[float32](1, 0.8, conv.Mirror).row(t, "gaussian 1", 1.2, channels)
	}
	for _, channels := range []int{1, 3, 4} {
		for _, radius := range []int{1, 2, 10, 50} {
			box[uint8](radius, conv.Mirror).row(t, fmt.Sprint("box ", radius), 1.2, channels)
			box[float32](radius, conv.Mirror).row(t, fmt.Sprint("box ", radius), 1.2, channels)
		}
	}
	t.Kernel = "bilat"
	for _, channels := range []int{1, 3} {
		bilateral[uint8](bilateralRadius, conv.Mirror).row(t, "bilateral", 1.3, channels)
		bilateral[float32](bilateralRadius, conv.Mirror).row(t, "bilateral", 1.3, channels)
	}
	bilateral[uint8](2, conv.Mirror).row(t, "bilateral 2", 1.2, 1)
	bilateral[float32](2, conv.Mirror).row(t, "bilateral 2", 1.2, 1)
}
