package workload

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/fft"
)

func fftSeries() []Series {
	var powers []int
	for n := 1; n <= 1<<23; n *= 2 {
		powers = append(powers, n)
	}
	smooth := []int{3, 5, 6, 7, 12, 15, 30, 49, 60, 100, 243, 360, 625, 1000, 1920, 2401, 10_000, 44_100, 48_000, 1_000_000}
	primes := []int{11, 13, 17, 31, 61, 127, 257, 509, 1009, 4099, 16_411, 65_537, 262_147, 1_000_003}
	line := func(n int) ([]int, int) { return []int{n}, 1 }
	return []Series{
		transform[complex64]("power of two", powers, []int{256, 4096, 1 << 16, 1 << 22}, line),
		transform[complex128]("power of two", powers[:23], []int{1024, 1 << 18}, line),
		transform[complex64]("small factors", smooth, []int{1000, 48_000}, line),
		transform[complex128]("small factors", smooth, nil, line),
		transform[complex64]("prime", primes, []int{4099}, line),
		transform[complex64]("n×n", sizes(4, 1025), []int{1024}, func(n int) ([]int, int) { return []int{n, n}, 1 }),
		transform[complex64]("n×3", powers[:19], nil, func(n int) ([]int, int) { return []int{n, 3}, 1 }),
		transform[complex64]("1000 of n", sizes(2, 65), []int{16}, func(n int) ([]int, int) { return []int{n}, 1000 }),
		realTransform(powers, []int{4096}),
	}
}

// gigaflops is the customary count, 5·n·log₂n, with at least one pass.
func gigaflops(n int) float64 { return 5e-9 * float64(n) * max(1, math.Log2(float64(n))) }

func parts[C complex64 | complex128](z C) []float64 {
	return []float64{real(complex128(z)), imag(complex128(z))}
}

// fftTolerance is twice what the package promises in complex64, since both sides may err.
const fftTolerance = 2e-6

func transform[C complex64 | complex128](name string, sizes, usual []int, shape func(n int) (dims []int, batch int)) Series {
	return Series{
		Kernel: "fft", Name: fmt.Sprintf("fft %T %s", C(0), name), Unit: "GFLOP/s", Sizes: sizes, Usual: usual, Tolerance: fftTolerance,
		build: func(s *Stage, n int) Job {
			dims, batch := shape(n)
			plan, err := fft.NewPlanOn[C](s.Backend, dims, fft.Options{})
			if !s.keep(plan, err) {
				return Job{}
			}
			x := make([]C, batch*plan.Len())
			noise := random[float32](2*len(x), 2, 1)
			for i := range x {
				x[i] = C(complex(noise[2*i]-1, noise[2*i+1]-1))
			}
			src, dst := put(s, x), put(s, make([]C, len(x)))
			return Job{
				Amount: float64(batch) * gigaflops(plan.Len()),
				run:    func() error { return plan.ForwardBuffer(dst, src) },
				output: sampled(dst, parts),
			}
		},
	}
}

func realTransform(sizes, usual []int) Series {
	return Series{
		Kernel: "fft", Name: "fft float32 power of two", Unit: "GFLOP/s", Sizes: sizes, Usual: usual, Tolerance: fftTolerance,
		build: func(s *Stage, n int) Job {
			plan, err := fft.NewRealPlan32On(s.Backend, []int{n}, fft.Options{})
			if !s.keep(plan, err) {
				return Job{}
			}
			x := random[float32](n, 2, 1)
			for i := range x {
				x[i]--
			}
			src, dst := put(s, x), put(s, make([]complex64, plan.SpectrumLen()))
			return Job{Amount: gigaflops(n) / 2, run: func() error { return plan.ForwardBuffer(dst, src) }, output: sampled(dst, parts)}
		},
	}
}
