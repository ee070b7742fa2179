package workload

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
)

type pixel interface{ uint8 | uint16 | float32 }

// A filter writes dst. Some take their radius from the series' size, n.
type filter[T pixel] func(on *backend.Backend, dst, src conv.ImageBuffer[T], n int) error

// A layout gives an image's width, height and channels for a size.
type layout func(n int) (width, height, channels int)

func squareOf(channels int) layout { return func(n int) (int, int, int) { return n, n, channels } }

func imageSeries() []Series {
	tall := func(n int) (int, int, int) { return n, 4096, 1 }
	wide := func(n int) (int, int, int) { return 4096, n, 1 }
	fixed := func(int) (int, int, int) { return 256, 256, 1 }
	box := func(on *backend.Backend, dst, src conv.ImageBuffer[uint8], n int) error {
		return conv.BoxOn(on, dst, src, n, conv.Mirror)
	}
	return []Series{
		filtering("conv", "5×5 on n×n", sizes(2, 4097), []int{64, 2048}, squareOf(1), weighted[float32]()),
		filtering("conv", "5×5 on n×n", sparingly(4500), []int{2048}, squareOf(1), weighted[uint8]()),
		filtering("conv", "5×5 on n×n", sparingly(4500), nil, squareOf(1), weighted[uint16]()),
		filtering("conv", "5×5 on n×4096", sizes(2, 65), nil, tall, weighted[float32]()),
		filtering("conv", "5×5 on 4096×n", sparingly(200), nil, wide, weighted[float32]()),
		filtering("conv", "Gaussian on n×n RGB", sparingly(4500), nil, squareOf(3), gaussian[uint8]),
		filtering("conv", "Gaussian on n×n RGBA", sparingly(1500), []int{1024}, squareOf(4), gaussian[uint8]),
		filtering("conv", "box of radius n on 256×256", sizes(2, 129), []int{2, 50}, fixed, box),
		filtering("bilat", "bilateral on n×n", sizes(2, 2049), []int{64, 1024}, squareOf(1), bilateral[float32]),
		filtering("bilat", "bilateral on n×n RGB", sparingly(1500), []int{512}, squareOf(3), bilateral[uint8]),
		filtering("bilat", "bilateral on n×n", sparingly(1500), nil, squareOf(1), bilateral[uint16]),
		filtering("bilat", "bilateral on n×4096", sparingly(60), nil, tall, bilateral[uint8]),
	}
}

func weighted[T pixel]() filter[T] {
	w, _ := conv.NewWeights(5, 5, random[float32](25, 2.0/25, 2)) // a fault shows when they are used
	return func(on *backend.Backend, dst, src conv.ImageBuffer[T], _ int) error {
		return conv.FilterOn(on, dst, src, w, conv.Mirror)
	}
}

func gaussian[T pixel](on *backend.Backend, dst, src conv.ImageBuffer[T], _ int) error {
	return conv.GaussianOn(on, dst, src, 3, 1, conv.Mirror)
}

func bilateral[T pixel](on *backend.Backend, dst, src conv.ImageBuffer[T], _ int) error {
	return conv.BilateralOn(on, dst, src, 4, 3, 30, conv.Mirror)
}

func filtering[T pixel](kernel, name string, sizes, usual []int, shape layout, apply filter[T]) Series {
	tolerance := 1e-4
	if T(1)/2 == 0 {
		tolerance = 1.0 / 128 // one level, at the mean of 128
	}
	return Series{
		Kernel: kernel, Name: fmt.Sprintf("%s %T", name, T(0)), Unit: "Mpx/s", Sizes: sizes, Usual: usual, Tolerance: tolerance,
		build: func(s *Stage, n int) Job {
			width, height, channels := shape(n)
			m := conv.Image[T]{Width: width, Height: height, Channels: channels, Stride: width * channels}
			src, dst := m.With(put(s, random[T](height*m.Stride, 256, 1))), m.With(put(s, make([]T, height*m.Stride)))
			return Job{
				Amount: float64(width*height) / 1e6,
				run:    func() error { return apply(s.Backend, dst, src, n) },
				output: numbers(dst.Pix),
			}
		},
	}
}

func histSeries() []Series {
	return []Series{
		count[uint8]("noise", 256, 256, sizes(4, 64<<20), []int{4096, 64 << 20}),
		count[uint8]("constant", 256, 1, sparingly(64<<20), []int{8 << 20}),
		count[uint8]("two levels", 256, 2, sparingly(64<<20), nil),
		count[uint16]("12 bits", 4096, 4096, sparingly(32<<20), []int{4 << 20}),
		count[uint16]("16 bits", 65536, 65536, sparingly(32<<20), nil),
		bins[float32]([]int{4 << 20}),
		bins[float64](nil),
	}
}

func count[T uint8 | uint16](name string, bins int, levels float64, sizes, usual []int) Series {
	return Series{
		Kernel: "hist", Name: fmt.Sprintf("count %T %s", T(0), name), Unit: "Mvalues/s", Sizes: sizes, Usual: usual, Plain: plainLoop,
		build: func(s *Stage, n int) Job {
			data, counts := random[T](n, levels, 1), make([]uint64, bins)
			in, out := put(s, data), put(s, counts)
			return Job{
				Amount: float64(n) / 1e6,
				run:    func() error { return hist.CountOn(s.Backend, out, in) },
				plain: func() {
					clear(counts)
					for _, v := range data {
						counts[v]++
					}
				},
				output: numbers(out),
			}
		},
	}
}

// bins has a power of two of them, so that the plain loop's product is exact.
func bins[T float](usual []int) Series {
	const bins = 128
	return Series{
		Kernel: "hist", Name: fmt.Sprintf("%d uniform bins %T", bins, T(0)), Unit: "Mvalues/s",
		Sizes: sparingly(32 << 20), Usual: usual, Plain: plainLoop,
		build: func(s *Stage, n int) Job {
			data, counts := random[T](n, 0.999, 1), make([]uint64, bins)
			in, out := put(s, data), put(s, counts)
			return Job{
				Amount: float64(n) / 1e6,
				run:    func() error { return hist.UniformOn(s.Backend, out, in, 0, 1) },
				plain: func() {
					clear(counts)
					for _, v := range data {
						if v >= 0 && v < 1 {
							counts[int(v*bins)]++
						}
					}
				},
				output: numbers(out),
			}
		},
	}
}
