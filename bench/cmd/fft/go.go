package main

import (
	"errors"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/fft"
)

// goTolerance allows for the Go peers' twiddles, which are less exact than FFTW's.
const goTolerance = 1e-11

// goRows times the other Go libraries, neither of which uses threads.
func goRows(t *harness.Table) {
	for _, n := range []int{1 << 8, 1 << 12, 1 << 16, 1000, 4099} {
		t.Run(row[complex128](shape{n}, "gonum", harness.One, 0), func(e *harness.Env) (harness.Pair, error) {
			return gonumPair(e, n)
		})
	}
	for _, n := range []int{1 << 8, 1 << 12, 1 << 16} {
		t.Run(row[complex128](shape{n}, "tphakala/simd", harness.One, 0), func(e *harness.Env) (harness.Pair, error) {
			return simdPair(e, n)
		})
	}
	t.Run(row[float32](shape{4096}, "tphakala/simd", harness.One, 0), func(e *harness.Env) (harness.Pair, error) {
		return simdRealPair(e, 4096)
	})
}

// ourSide returns a pair that lacks its peer, and our input and result.
func ourSide(e *harness.Env, n int) (pair harness.Pair, src, dst []complex128, err error) {
	plan, err := fft.NewPlanOn[complex128](e.Backend, []int{n}, fft.Options{})
	if err != nil {
		return pair, nil, nil, err
	}
	e.Keep(plan)
	src, dst = array[complex128](n), array[complex128](n)
	randomize(src)
	ours := func() error { return plan.Forward(dst, src) }
	return harness.Pair{Ours: harness.Loop(ours), Amount: shape{n}.gigaflops()}, src, dst, ours()
}

func gonumPair(e *harness.Env, n int) (harness.Pair, error) {
	e.Describe(harness.Module("gonum.org/v1/gonum"))
	pair, src, got, err := ourSide(e, n)
	peer, want := fourier.NewCmplxFFT(n), array[complex128](n)
	pair.Peer = harness.Loop(func() error {
		peer.Coefficients(want, src)
		return nil
	})
	pair.Check = func() error { return agree(got, peer.Coefficients(want, src), goTolerance) }
	return pair, err
}

func simdPair(e *harness.Env, n int) (harness.Pair, error) {
	e.Describe(harness.Module("github.com/tphakala/simd"))
	pair, src, got, err := ourSide(e, n)
	peer, peerErr := f64.NewFFTPlan(n)

	// The peer works in place, where repeating it would overflow. It is timed on zeros, which cost the same.
	re, im := array[float64](n), array[float64](n)
	pair.Peer = harness.Loop(func() error {
		peer.Forward(re, im)
		return nil
	})
	pair.Check = func() error {
		defer clear(re)
		defer clear(im)
		for i, z := range src {
			re[i], im[i] = real(z), imag(z)
		}
		peer.Forward(re, im)
		want := make([]complex128, n)
		for i := range want {
			want[i] = complex(re[i], im[i])
		}
		return agree(got, want, goTolerance)
	}
	return pair, errors.Join(err, peerErr)
}

func simdRealPair(e *harness.Env, n int) (harness.Pair, error) {
	e.Describe(harness.Module("github.com/tphakala/simd"))
	plan, err := fft.NewRealPlan32On(e.Backend, []int{n}, fft.Options{})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(plan)
	peer, err := f32.NewSTFTPlan(n)
	src, got, want := harness.Uniform[float32](n, 1), array[complex64](n/2+1), array[complex64](n/2+1)
	ours := func() error { return plan.Forward(got, src) }
	theirs := func() error {
		peer.RFFT(want, src, nil)
		return nil
	}
	return harness.Pair{
		Ours: harness.Loop(ours), Peer: harness.Loop(theirs), Amount: shape{n}.gigaflops() / 2,
		Check: func() error { return errors.Join(ours(), theirs(), agree(got, want, tolerance[complex64]())) },
	}, err
}
