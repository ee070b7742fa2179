package fft_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

// threaded holds shapes that use several workers and, between them, every inner loop.
var threaded = [][]int{{44100 * 3}, {33, 2048}, {67 * 500}, {99225}, {75, 1000}, {75, 500}, {20000, 3}, {67, 297}}

// roundTrips returns a call that runs a complex and a real plan in both directions, and its results.
func roundTrips(t *testing.T, shape []int) (testkit.Call, []complex64) {
	n := product(shape)
	x, results := convert[complex64](noise(testkit.Rand(t), n)), make([]complex64, n+n/shape[len(shape)-1]*(shape[len(shape)-1]/2+1))
	signal, back := testkit.Uniform[float32](testkit.Rand(t), n), make([]float32, n)
	plans, realPlans := map[*backend.Backend]*fft.Plan[complex64]{}, map[*backend.Backend]*fft.RealPlan[float32, complex64]{}
	return func(b *backend.Backend) error {
		if plans[b] == nil {
			plans[b], realPlans[b] = newPlan[complex64](t, b, shape, fft.Options{}), real32.plan(t, b, shape, fft.Options{})
		}
		return errors.Join(plans[b].Forward(results[:n], x), plans[b].Inverse(results[:n], results[:n]),
			realPlans[b].Forward(results[n:], signal), realPlans[b].Inverse(back, results[n:]))
	}, results
}

func TestPromises(t *testing.T) {
	for _, shape := range threaded[:testkit.Size(len(threaded), 1)] {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			call, results := roundTrips(t, shape)
			testkit.SameBits(t, func(b *backend.Backend) ([]complex64, error) {
				err := call(b)
				return slices.Clone(results), err
			})
			testkit.NoGoroutines(t, call)
			if !testing.Short() {
				testkit.NoAllocs(t, call)
				testkit.Profiled(t, call)
			}
		})
	}
}

func TestSharedPlan(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, n := range []int{12, 67, 512} {
			p := newPlan[complex64](t, b, []int{n}, fft.Options{})
			testkit.Concurrently(t, func(g int) error {
				for range testkit.Size(50, 2) {
					x := slices.Repeat([]complex64{complex(float32(g), 0)}, n)
					if err := p.Forward(x, x); err != nil {
						return err
					}
					if want := float64(g * n); !(math.Abs(float64(real(x[0]))-want) <= 1e-6*want) {
						return fmt.Errorf("bin 0 of %d is %v, want %v", n, x[0], want)
					}
				}
				return nil
			})
		}
	})
}

func TestNaNsLeaveNoTrace(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, n := range []int{6, 67, 17 * 19, 512} {
			p := newPlan[complex64](t, b, []int{n}, fft.Options{})
			x, want := line(n).solve()
			batch := forward(t, p, slices.Concat(scaled(x, math.NaN()), x))
			checkClose(t, "beside NaNs", batch[n:], want)
			checkClose(t, "after NaNs", forward(t, p, x), want)
		}
	})
}

func TestMemoryOfSmoothLengths(t *testing.T) {
	if testing.Short() {
		t.Skip("the lengths are long")
	}
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, n := range []int{1 << 14, 48000, 1 << 17} {
		b, x := testkit.CPU(t, backend.Best, 1), make([]complex64, n)
		live() // so that the pools are empty after the next collection
		before := live()
		p := newPlan[complex64](t, b, []int{n}, fft.Options{})
		testkit.Check(t, p.Forward(x, x))
		if used := live() - before; used > 2*8*n {
			t.Errorf("%d points keep %d bytes, more than twice their data", n, used)
		}
		runtime.KeepAlive(x)
	}
}

func TestBadArguments(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for phrase, c := range map[string]struct {
			shape []int
			o     fft.Options
		}{
			"empty":          {},
			"shape[1] is 0":  {shape: []int{4, 0}},
			"shape[0] is -1": {shape: []int{-1}},
			"overflows":      {shape: []int{math.MaxInt/2 + 1, 2}},
			"limit":          {shape: []int{1<<28 + 1}},
			"1 is repeated":  {[]int{4, 4}, fft.Options{Axes: []int{1, -1}}},
			"out of range":   {[]int{4, 4}, fft.Options{Axes: []int{2}}},
			"Norm is 3":      {[]int{4}, fft.Options{Norm: 3}},
		} {
			_, err := fft.NewPlanOn[complex64](b, c.shape, c.o)
			testkit.Invalid(t, err, phrase)
			_, err = fft.NewRealPlan32On(b, c.shape, c.o)
			testkit.Invalid(t, err, phrase)
		}

		p, x := newPlan[complex64](t, b, []int{256}, fft.Options{}), make([]complex64, 1024)
		testkit.Invalid(t, p.Forward(x[:300], x[:300]), "300", "multiple")
		testkit.Invalid(t, p.Forward(x[:256], x[512:]), "256", "512")
		testkit.Invalid(t, p.Inverse(x[:256], x[255:511]), "overlap")
		testkit.Check(t, p.Forward(nil, nil))
		r := real32.plan(t, b, []int{8}, fft.Options{})
		testkit.Invalid(t, r.Forward(x[:4], make([]float32, 8)), "dst has 4", "need 5")
		testkit.Invalid(t, r.Inverse(make([]float32, 8), x[:4]), "multiple")
		testkit.Invalid(t, r.Forward(x[:5], r.InPlace(x[1:6])), "overlap")
		testkit.Invalid(t, fft.MultiplyOn(b, backend.Wrap(x), backend.Wrap(x), backend.Wrap(x[:0])), "multiple")

		testkit.Check(t, errors.Join(p.Close(), r.Close()))
		for _, err := range []error{p.Forward(x[:256], x[:256]), r.Forward(nil, nil), new(fft.Plan[complex64]).Inverse(x, x)} {
			if !errors.Is(err, backend.ErrClosed) {
				t.Errorf("got %v, want ErrClosed", err)
			}
		}
	})
}

func TestClosingNilDoesNothing(t *testing.T) {
	testkit.Check(t, (*fft.Plan[complex64])(nil).Close())
	testkit.Check(t, (*fft.RealPlan[float32, complex64])(nil).Close())
}
