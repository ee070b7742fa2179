package fft_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

func TestFrames(t *testing.T) { inBoth(t, real32.frames, real64.frames) }

func (planner realPlanner[F, C]) frames(t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	for i, c := range []struct{ n, window, hop, samples, frames int }{
		{400, 400, 160, 3599, 20},
		{64, 25, 1, 90, 66},
		{45, 45, 100, 245, 3},
		{6, 1, 2, 3000, 1500},
		{1, 1, 1, 5, 5},
		{134, 130, math.MaxInt, 500, 1},
		{16, 16, 4, 15, 0},
		{256, 200, 77, 3300, 41},
	} {
		x, window := testkit.Uniform[F](r, c.samples), testkit.Uniform[F](r, c.window)
		if got := fft.FrameCount(c.samples, c.window, c.hop); got != c.frames {
			t.Fatalf("%+v: FrameCount is %d", c, got)
		}
		var want []complex128
		for f := range c.frames {
			frame := make([]complex128, c.n)
			for k, w := range window {
				frame[k] = complex(float64(w)*float64(x[f*c.hop+k])/math.Sqrt(float64(c.n)), 0)
			}
			want = append(want, dft(frame, []int{c.n}, []int{0})[:c.n/2+1]...)
		}
		place := testkit.Placements[i%len(testkit.Placements)]
		p, dst := planner.plan(t, b, []int{c.n}, fft.Options{Norm: fft.NormOrtho}), testkit.Place(t, b, place, make([]C, len(want)))
		testkit.Check(t, p.ForwardFramesBuffer(dst, testkit.Place(t, b, place, x), testkit.Place(t, b, place, window), c.hop))
		checkClose(t, fmt.Sprintf("%+v", c), testkit.Download(t, dst), want)
	}
}

func TestPower(t *testing.T) {
	inBoth(t, testPower[float32, complex64], testPower[float64, complex128])
}

func testPower[F fft.Float, C fft.Complex](t *testing.T, b *backend.Backend) {
	for i, n := range []int{0, 1, 37, 64, testkit.Size(150_001, 100)} {
		x, want := make([]C, n), make([]F, n)
		for k := range x {
			re, im := k%1000, -k%777
			x[k], want[k] = C(complex(float64(re), float64(im))), F(re*re+im*im)
		}
		place := testkit.Placements[i%len(testkit.Placements)]
		dst := testkit.Place(t, b, place, make([]F, n))
		testkit.Check(t, fft.PowerOn(b, dst, testkit.Place(t, b, place, x)))
		if at := testkit.FirstDifference(testkit.Download(t, dst), want); at >= 0 {
			t.Errorf("element %d of %d is wrong", at, n)
		}
	}
}

func TestSpectrogramPromises(t *testing.T) {
	const n, hop = 400, 160
	r := testkit.Rand(t)
	x, window := testkit.Uniform[float32](r, testkit.Size(120_000, 20_000)), testkit.Uniform[float32](r, n)
	spectra := make([]complex64, fft.FrameCount(len(x), n, hop)*(n/2+1))
	power, plans := make([]float32, len(spectra)), map[*backend.Backend]*fft.RealPlan[float32, complex64]{}
	call := func(b *backend.Backend) error {
		if plans[b] == nil {
			plans[b] = real32.plan(t, b, []int{n}, fft.Options{})
		}
		return errors.Join(plans[b].ForwardFrames(spectra, x, window, hop), fft.PowerOn(b, backend.Wrap(power), backend.Wrap(spectra)))
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) {
		err := call(b)
		return slices.Clone(power), err
	})
	if !testing.Short() {
		testkit.NoAllocs(t, call)
		testkit.Profiled(t, call)
	}
}

func TestInvalidFrames(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		p, x, spectra := real32.plan(t, b, []int{8}, fft.Options{}), make([]float32, 20), make([]complex64, 20)
		testkit.Invalid(t, p.ForwardFrames(spectra[:15], x, x[:8], 4), "dst has 15", "4 frames of 5 bins need 20")
		testkit.Invalid(t, p.ForwardFrames(spectra, x, x[:9], 4), "window has 9")
		testkit.Invalid(t, p.ForwardFrames(nil, x, nil, 4), "window has 0")
		testkit.Invalid(t, p.ForwardFrames(nil, x, x[:8], 0), "hop is 0")
		testkit.Invalid(t, p.ForwardFrames(spectra, p.InPlace(spectra)[:20], x[:8], 4), "overlap")
		testkit.Invalid(t, real32.plan(t, b, []int{2, 4}, fft.Options{}).ForwardFrames(spectra, x, x[:8], 4), "2 dimensions")

		testkit.Invalid(t, fft.PowerOn(b, backend.Wrap(x[:3]), backend.Wrap(spectra)), "dst has 3")
		testkit.Invalid(t, fft.PowerOn(b, backend.Wrap(make([]float64, 20)), backend.Wrap(spectra)), "precision")
		testkit.Invalid(t, fft.PowerOn(b, backend.Wrap(p.InPlace(spectra)[:20]), backend.Wrap(spectra)), "overlap")
	})
}

func TestNextFastReal(t *testing.T) {
	for n := -1; n < 2000; n++ {
		want := max(n, 2)
		for want%2 != 0 || fft.NextFast(want) != want {
			want++
		}
		if got := fft.NextFastReal(n); got != want {
			t.Fatalf("NextFastReal(%d) = %d, want %d", n, got, want)
		}
	}
	if got := fft.NextFastReal(math.MaxInt); got != math.MaxInt {
		t.Errorf("NextFastReal(MaxInt) = %d", got)
	}
}
