package fft_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

func newConvolver[F fft.Float](tb testing.TB, b *backend.Backend, taps []F) *fft.Convolver[F] {
	tb.Helper()
	v, err := fft.NewConvolverOn(b, taps)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, v.Close()) })
	return v
}

// clicks returns a signal that is silent but for some samples, so that its convolution is cheap to write out.
func clicks[F fft.Float](r *rand.Rand, taps []F, n int) (x []F, want []complex128) {
	x, want = make([]F, n), make([]complex128, n)
	for range min(4*n, 2+12*n/len(taps)) {
		x[r.IntN(n)] = F(2*r.Float64() - 1)
	}
	for i, v := range x {
		for k := 0; v != 0 && k < min(len(taps), n-i); k++ {
			want[i+k] += complex(float64(v)*float64(taps[k]), 0)
		}
	}
	return x, want
}

func TestConvolverInAnyBlocks(t *testing.T) {
	inBoth(t, testConvolver[float32, complex64], testConvolver[float64, complex128])
}

func testConvolver[F fft.Float, C fft.Complex](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	lengths := []int{1, 65, 1025, 2, 7, 64, 200, 682, 683, 1024, 8193, 70000}[:testkit.Size(12, 3)]
	for _, length := range lengths {
		if b == backend.Naive() && length > 1025 {
			continue
		}
		taps := testkit.Uniform[F](r, length)
		v := newConvolver(t, b, taps)
		x, want := clicks(r, taps, 5*length+testkit.Size(9000, 2500))
		longest := math.Log(float64(len(x)))
		for i, size := range []func() int{
			func() int { return len(x) },
			func() int { return int(math.Exp(r.Float64()*longest)) - 1 },
			func() int { return 64 << r.IntN(4+length/2000%8) },
			func() int { return max(480, length/10) },
		} {
			place := testkit.Placements[(i+length)%len(testkit.Placements)]
			src := testkit.Place(t, b, place, x)
			dst := src
			if (i+length/2)%2 == 0 {
				dst = testkit.Place(t, b, place, make([]F, len(x)))
			}
			for lo, hi := 0, 0; lo < len(x); lo = hi {
				hi = min(lo+size(), len(x))
				testkit.Check(t, v.ProcessBuffer(dst.Slice(lo, hi), src.Slice(lo, hi)))
			}
			checkClose(t, fmt.Sprintf("%d taps in blocks of kind %d", length, i), widen[C](testkit.Download(t, dst)), want)
			testkit.Check(t, v.Reset())
		}
	}
}

// A device takes so long a call in several batches, and the CPU gives each worker several frames.
func TestConvolverDelaysALongCallInPlace(t *testing.T) {
	const delay = 500
	taps := append(make([]float32, delay), 1)
	x := testkit.Uniform[float32](testkit.Rand(t), testkit.Size(7_000_000, 20_000))
	check := func(t *testing.T, b *backend.Backend) {
		y := slices.Clone(x)
		testkit.Check(t, newConvolver(t, b, taps).Process(y, y))
		for i, got := range y[delay:] {
			if !(math.Abs(float64(got-x[i])) < 2e-6) {
				t.Fatalf("sample %d is %v, want %v", delay+i, got, x[i])
			}
		}
	}
	t.Run("cpu", func(t *testing.T) { check(t, testkit.CPU(t, backend.Best, 5)) })
	t.Run("opencl", func(t *testing.T) { check(t, testkit.OpenCL(t)) })
}

func TestConvolverRecoversFromANaN(t *testing.T) {
	const length, at, n = 130, 6000, 12000
	taps := slices.Repeat([]float32{1}, length)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, size := range []int{100, 512, n} {
			v, x := newConvolver(t, b, taps), make([]float32, n)
			x[at] = float32(math.NaN())
			for block := range slices.Chunk(x, size) {
				testkit.Check(t, v.Process(block, block))
			}
			for i, y := range x {
				reached, far := i >= at && i < at+length, max(i-at, at-i) > 6*length+2048 || i < at/size*size
				if reached && y == y || far && y != 0 {
					t.Fatalf("in blocks of %d, sample %d is %v", size, i, y)
				}
			}
		}
	})
}

func TestConvolverPromises(t *testing.T) {
	r := testkit.Rand(t)
	for _, length := range []int{20, testkit.Size(20000, 1100)} {
		taps, x := testkit.Uniform[float32](r, length), testkit.Uniform[float32](r, testkit.Size(300_000, 70_000))
		y, convolvers := make([]float32, len(x)), map[*backend.Backend]*fft.Convolver[float32]{}
		call := func(b *backend.Backend) error {
			if convolvers[b] == nil {
				convolvers[b] = newConvolver(t, b, taps)
			}
			v, half := convolvers[b], len(x)/8
			copy(y, x)
			return errors.Join(v.Reset(), v.Process(y[:half], x[:half]), v.Process(y[half:half+600], x[half:half+600]), v.Process(y[half+600:], y[half+600:]))
		}
		testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) {
			err := call(b)
			return slices.Clone(y), err
		})
		if !testing.Short() {
			testkit.NoAllocs(t, call)
			testkit.Profiled(t, call)
		}
	}
}

func TestInvalidConvolutions(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		_, err := fft.NewConvolverOn[float32](b, nil)
		testkit.Invalid(t, err, "taps has 0")
		_, err = fft.NewConvolverOn(b, []float32{1, float32(math.Inf(-1))})
		testkit.Invalid(t, err, "taps[1] is -Inf")

		v, x := newConvolver(t, b, []float32{1, 2}), []float32{1, 1, 1}
		testkit.Check(t, v.Process(x[:1], x[:1]))
		testkit.Invalid(t, v.Process(x[:1], x[1:]), "dst has 1", "src has 2")
		testkit.Invalid(t, v.Process(x[:2], x[1:]), "overlap")
		if testkit.Check(t, v.Process(x[1:], x[1:])); !slices.Equal(x, []float32{1, 3, 3}) {
			t.Errorf("after the errors the stream is %v", x)
		}
		testkit.Check(t, errors.Join(v.Close(), (*fft.Convolver[float32])(nil).Close()))
		for _, err := range []error{v.Process(x, x), v.Reset(), new(fft.Convolver[float32]).Process(x, x)} {
			if !errors.Is(err, backend.ErrClosed) {
				t.Errorf("got %v, want ErrClosed", err)
			}
		}
	})
}

func BenchmarkConvolver(b *testing.B) {
	for _, length := range []int{32, 512, 48000} {
		for _, block := range []int{1, 64, 480, 4096, 30000, 1 << 21} {
			b.Run(fmt.Sprintf("taps=%d/block=%d", length, block), func(b *testing.B) {
				r := testkit.Rand(b)
				v, x, y := newConvolver(b, nil, testkit.Uniform[float32](r, length)), testkit.Uniform[float32](r, block), make([]float32, block)
				for b.Loop() {
					testkit.Check(b, v.Process(y, x))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*block), "ns/sample")
			})
		}
	}
}
