package main

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
	"github.com/throughput/throughput/rigid"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/vec"
	"github.com/throughput/throughput/volume"
)

type buffer = backend.Buffer[float32]

const cols = 512 // of the jobs that take rows

var (
	stock  = montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.2}
	heston = montecarlo.Stock{Spot: 100, Volatility: 0.2, Heston: montecarlo.Heston{Reversion: 2, LongVariance: 0.04, VolOfVol: 0.3}}
	basket = montecarlo.Stock{Basket: &montecarlo.Basket{
		Spots: []float64{50, 50}, Volatilities: []float64{0.3, 0.2}, Correlation: [][]float64{{1, 0.4}, {0.4, 1}},
	}}
)

var jobs = []job{
	{"map", 1 << 22, 1e-6, step(func(b *backend.Backend, dst, x buffer) error { return vec.MapOn(b, dst, x, vec.GELU) })},
	{"zip", 1 << 22, 1e-6, step(func(b *backend.Backend, dst, x buffer) error { return vec.ZipOn(b, dst, x, x.Slice(0, cols), vec.Add) })},
	{"reduce", 1 << 22, 1e-5, step(func(b *backend.Backend, dst, x buffer) error { return vec.ReduceOn(b, dst.Slice(0, 1), x, vec.SumAbs) })},
	{"softmax", 1 << 22, 1e-5, step(func(b *backend.Backend, dst, x buffer) error { return vec.SoftmaxOn(b, dst, x, cols) })},
	{"layernorm", 1 << 22, 1e-5, step(func(b *backend.Backend, dst, x buffer) error {
		return vec.LayerNormOn(b, dst, x, x.Slice(0, cols), x.Slice(0, cols), 1e-5)
	})},
	{"gather", 1 << 22, 0, gather},
	{"topk", 1 << 21, 0, topK},
	{"kth", 1 << 21, 0, step(func(b *backend.Backend, dst, x buffer) error {
		median, err := sort.KthOn(b, x, x.Len()/2, sort.Ascending)
		return errors.Join(err, dst.Slice(0, 1).CopyFrom([]float32{median}))
	})},
	{"packed", 1 << 22, 1e-4, packed},
	{"resize", 1 << 21, 1e-5, step(func(b *backend.Backend, dst, x buffer) error {
		rows := x.Len() / (4 * cols)
		return conv.ResizeOn(b, picture(dst, cols*7/10, rows*7/10, 4), picture(x, cols, rows, 4), conv.Lanczos)
	})},
	{"convert", 1 << 22, 1e-6, step(func(b *backend.Backend, dst, x buffer) error {
		rows := x.Len() / (4 * cols)
		return conv.ConvertOn(b, picture(dst, cols, rows, 1), picture(x, cols, rows, 4), 2)
	})},
	{"convolver", 1 << 18, 1e-5, convolver},
	{"frames", 1 << 20, 1e-5, frames},
	{"half", 1 << 17, 0.01, halfStorage},
	{"sobol", 1 << 12, 1e-6, price(montecarlo.Option{Stock: stock, Style: montecarlo.ArithmeticAsian, Steps: 252}, true)},
	{"heston", 1 << 14, 1e-6, price(montecarlo.Option{Stock: heston, Steps: 64}, false)},
	{"basket", 1 << 14, 1e-6, price(montecarlo.Option{Stock: basket, Style: montecarlo.ArithmeticAsian, Steps: 32}, false)},
	{"american", 1 << 16, 1e-3, price(montecarlo.Option{Stock: stock, Put: true, Exercises: 50}, false)},
	{"world", 5000, 1e-4, world},
	{"rays", 1 << 14, 1e-4, rays},
	{"isosurface", 1 << 15, 0.05, isosurface},
}

func floats[T uint8 | int32 | float64](x []T) []float32 {
	y := make([]float32, len(x))
	for i, v := range x {
		y[i] = float32(v)
	}
	return y
}

func picture(pix buffer, width, height, channels int) conv.ImageBuffer[float32] {
	return conv.ImageBuffer[float32]{Pix: pix, Width: width, Height: height, Channels: channels, Stride: width * channels}
}

// step prepares a job from random numbers to as many others.
func step(f func(b *backend.Backend, dst, x buffer) error) func(*setting) call {
	return func(s *setting) call {
		x, dst := harness.Uniform[float32](s.n, 1), make([]float32, s.n)
		return call{func() error { return f(s.b, backend.Wrap(dst), backend.Wrap(x)) }, func() []float32 { return dst }}
	}
}

func gather(s *setting) call {
	index := make([]int32, s.n)
	for i := range index {
		index[i] = int32(int64(i) * 1_000_003 % int64(s.n))
	}
	return step(func(b *backend.Backend, dst, x buffer) error { return vec.GatherOn(b, dst, x, backend.Wrap(index)) })(s)
}

func topK(s *setting) call {
	keys, best := harness.Uniform[float32](s.n, 1), make([]int32, 100)
	return call{
		func() error {
			return sort.TopKOn(s.b, backend.Wrap(best), backend.Wrap(keys), len(best), sort.Descending)
		},
		func() []float32 { return floats(best) },
	}
}

func packed(s *setting) call {
	const m, k = 4, 2048
	n := s.n / k
	matrix, err := blas.PackOn(s.b, blas.NoTrans, k, n, backend.Wrap(harness.Uniform[float32](s.n, 2)), n, blas.PackOptions{BFloat16: true})
	s.keep(matrix, err)
	a, c := harness.Uniform[float32](m*k, 1), make([]float32, m*n)
	return call{func() error { return matrix.Mul(m, 1, a, k, 0, c, n) }, func() []float32 { return c }}
}

func convolver(s *setting) call {
	filter, err := fft.NewConvolverOn(s.b, harness.Uniform[float32](1000, 2))
	s.keep(filter, err)
	return step(func(_ *backend.Backend, dst, x buffer) error { return filter.ProcessBuffer(dst, x) })(s)
}

func frames(s *setting) call {
	const hop = cols / 2
	plan, err := fft.NewRealPlan32On(s.b, []int{cols}, fft.Options{})
	s.keep(plan, err)
	spectra := backend.Wrap(make([]complex64, fft.FrameCount(s.n, cols, hop)*(cols/2+1)))
	power, signal := make([]float32, spectra.Len()), backend.Wrap(harness.Uniform[float32](s.n, 1))
	return call{func() error {
		return errors.Join(plan.ForwardFramesBuffer(spectra, signal, signal.Slice(0, cols), hop), fft.PowerOn(s.b, backend.Wrap(power), spectra))
	}, func() []float32 { return power }}
}

func halfStorage(s *setting) call {
	c := lbm.Config{NX: 64, NY: 64, NZ: s.n / (64 * 64), Tau: 0.8, Force: [3]float64{1e-4, 0, 0}, HalfStorage: true, Cells: make([]lbm.Cell, s.n)}
	for i := 0; i < s.n; i += 1001 {
		c.Cells[i] = lbm.Solid
	}
	sim, err := lbm.NewOn[float32](s.b, c)
	s.keep(sim, err)
	return call{func() error { return sim.Run(context.Background(), 24) }, func() []float32 {
		velocity := make([]float32, 3*s.n)
		s.err = sim.Velocity(velocity)
		return velocity
	}}
}

func price(o montecarlo.Option, sobol bool) func(*setting) call {
	o.Strike, o.Expiry = 100, 1
	return func(s *setting) call {
		results, c := make([]montecarlo.Result, 1), montecarlo.Config{Paths: int64(s.n), Sobol: sobol}
		return call{
			func() error {
				return montecarlo.PriceOn[float64](context.Background(), s.b, results, []montecarlo.Option{o}, c)
			},
			func() []float32 { return floats([]float64{results[0].Price.Value}) },
		}
	}
}

func world(s *setting) call {
	scene := worlds.Piles(s.n)
	w, err := scene.Open(s.b, rigid.WorldOptions{NoSleep: true})
	s.keep(w, err)
	return call{func() error { return w.Step(1.0 / 60) }, func() (heights []float32) {
		s.err = w.Get(scene.Objects, 0)
		for _, o := range scene.Objects {
			heights = append(heights, o.Pose.Position.Y)
		}
		return heights
	}}
}

// rays meet a terrain, which does not grow with their number.
func rays(s *setting) call {
	w, err := worlds.Terrain(100).Open(s.b, rigid.WorldOptions{})
	s.keep(w, err)
	all, hits, at := make([]collide.Ray, s.n), make([]collide.Hit, s.n), harness.Uniform[float32](2*s.n, 1)
	for i := range all {
		all[i] = collide.Ray{Origin: geom.V(3*at[2*i], -20, 3*at[2*i+1]), Direction: geom.V(0, 1, 0), Length: 100}
	}
	return call{func() error { return w.CastRays(hits, all) }, func() (distances []float32) {
		for _, hit := range hits {
			distances = append(distances, hit.Distance)
		}
		return distances
	}}
}

// isosurface has so many pixels. Its result is the mean of each row, since a ray that grazes the surface may go either way.
func isosurface(s *setting) call {
	const n = 128
	scan, err := volume.FromSlice(phantom.Bytes(n), n, n, n)
	v, errNew := volume.NewOn(s.b, scan)
	s.keep(v, errors.Join(err, errNew))
	side := int(math.Sqrt(float64(s.n)))
	frame := image.NewRGBA(image.Rect(0, 0, side, side))
	return call{func() error {
		return v.Render(context.Background(), frame, v.Orbit(0.5, 0.2), volume.Options{Mode: volume.Isosurface})
	}, func() []float32 {
		means := make([]float32, side)
		for i, level := range frame.Pix {
			means[i/frame.Stride] += float32(level) / float32(frame.Stride)
		}
		return means
	}}
}
