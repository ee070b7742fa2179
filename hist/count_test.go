package hist_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/testkit"
)

// stale returns an output that must be overwritten.
func stale[T uint64 | float64](n int) []T { return slices.Repeat([]T{99}, n) }

func same[T uint64 | float64](t *testing.T, name string, got, want []T) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] && !(math.IsNaN(float64(got[i])) && math.IsNaN(float64(want[i]))) {
			t.Fatalf("%s: bin %d of %d is %v, want %v", name, i, len(want), got[i], want[i])
		}
	}
}

// levels returns stretches of noise and of one repeated pixel.
func levels[T hist.Level](tb testing.TB, n, channels int) []T {
	r, data := testkit.Rand(tb), make([]T, n)
	for i := range data {
		if data[i] = T(r.Uint32() >> r.IntN(24)); i/5000%2 == 1 {
			data[i] = data[i-channels]
		}
	}
	return data
}

func testCount[T hist.Level](t *testing.T, binCounts ...int) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for k, n := range []int{0, 1, 15, 37, 20011, testkit.Size(700001, 4099)} {
			data := levels[T](t, n, 1)
			for _, bins := range binCounts {
				want := make([]uint64, 1<<17)
				for _, v := range data {
					want[v]++
				}
				place := testkit.Placements[k%len(testkit.Placements)]
				counts := testkit.Place(t, b, place, stale[uint64](bins))
				testkit.Check(t, hist.CountOn(b, counts, testkit.Place(t, b, place, data)))
				same(t, place.String(), testkit.Download(t, counts), want[:bins])
			}
		}
	})
}

func TestCount(t *testing.T) {
	t.Run("uint8", func(t *testing.T) { testCount[uint8](t, 256, 7, 300) })
	t.Run("uint16", func(t *testing.T) { testCount[uint16](t, 1<<16, 1000, 1<<16+20) })
}

func TestShortRunsOfOneValue(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, n := range []int{128, 1537, 4000} {
			for value, want := range map[uint8][]uint64{2: {0, 1, uint64(n - 1)}, 3: {0, 1, 0}} {
				data, counts := slices.Repeat([]uint8{value}, n), stale[uint64](3)
				data[n-1] = 1
				testkit.Check(t, hist.CountOn(b, backend.Wrap(counts), backend.Wrap(data)))
				same(t, "run", counts, want)
			}
		}
	})
}

func testChannels[T hist.Level](t *testing.T, bins int, channelCounts ...int) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, channels := range channelCounts {
			for k, s := range [][3]int{{0, 2, 1}, {3, 900, 1}, {301, 17, 0}, {testkit.Size(50001, 2001), 3, 5}} {
				m := hist.Image[T]{Width: s[0], Height: s[1], Channels: channels, Stride: s[0]*channels + s[2]}
				m.Pix = levels[T](t, m.Height*m.Stride-s[2], channels)
				want := make([]uint64, channels*bins)
				for i, v := range m.Pix {
					if e := i % m.Stride; e < m.Width*channels && int(v) < bins {
						want[e%channels*bins+int(v)]++
					}
				}
				counts, in := stale[uint64](len(want)), m.Wrap()
				in.Pix = testkit.Place(t, b, testkit.Placements[k], m.Pix)
				testkit.Check(t, hist.CountChannelsOn(b, backend.Wrap(counts), in))
				same(t, "channels", counts, want)
			}
		}
	})
}

func TestCountChannels(t *testing.T) {
	t.Run("uint8", func(t *testing.T) { testChannels[uint8](t, 256, 1, 2, 3, 4) })
	t.Run("uint16", func(t *testing.T) { testChannels[uint16](t, 4096, 3, 4) })
}

// The zeros take no memory on the host, since nothing writes them.
func TestCountsPass32Bits(t *testing.T) {
	n := int64(1)<<32 + 5
	if testing.Short() || math.MaxInt < n {
		t.Skip("needs 4 GiB of addresses")
	}
	check := func(t *testing.T, b *backend.Backend, zeros backend.Buffer[uint8]) {
		counts := stale[uint64](2)
		testkit.Check(t, hist.CountOn(b, backend.Wrap(counts), zeros))
		same(t, "zeros", counts, []uint64{uint64(n), 0})
	}
	t.Run("cpu", func(t *testing.T) { check(t, testkit.CPU(t, backend.Best, 1), backend.Wrap(testkit.Zeros(t, int(n)))) })
	t.Run("opencl", func(t *testing.T) {
		b := testkit.OpenCL(t)
		zeros, err := backend.Alloc[uint8](b, int(n))
		if errors.Is(err, backend.ErrOutOfMemory) {
			t.Skip(err)
		}
		testkit.Check(t, err)
		defer zeros.Close()
		check(t, b, zeros)
	})
}

func TestInvalidArguments(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		out := stale[uint64](3)
		counts, data := backend.Wrap(out), backend.Wrap(make([]uint8, 7))
		image := func(channels, stride int) hist.ImageBuffer[uint8] {
			return hist.ImageBuffer[uint8]{Pix: data, Width: 2, Height: 2, Channels: channels, Stride: stride}
		}
		testkit.Invalid(t, hist.CountOn(b, counts.Slice(0, 0), data), "0 bins")
		testkit.Invalid(t, hist.CountChannelsOn(b, counts, image(0, 2)), "0 channels")
		testkit.Invalid(t, hist.CountChannelsOn(b, counts, image(1, 1)), "stride")
		testkit.Invalid(t, hist.CountChannelsOn(b, counts, image(3, 6)), "needs 12")
		testkit.Invalid(t, hist.CountChannelsOn(b, counts, hist.ImageBuffer[uint8]{Channels: 2}), "share equally")
		for _, hi := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			testkit.Invalid(t, hist.UniformOn(b, counts, data, 0, hi), "lo is 0")
		}
		testkit.Invalid(t, hist.UniformOn(b, counts, counts, 0, 1), "overlap")
		testkit.Invalid(t, hist.BetweenOn(b, counts, data, []float64{0, 2, 1, 3}), "edges[2] is 1")
		testkit.Invalid(t, hist.BetweenOn(b, counts, data, []float64{0, math.NaN(), 1, 3}), "edges[1] is NaN")
		testkit.Invalid(t, hist.BetweenOn(b, counts, data, []float64{0, 1}), "need 4")
		testkit.Invalid(t, hist.WeightedUniformOn(b, backend.Wrap([]float64{0}), data, backend.Wrap([]float32{1}), 0, 1), "weights has 1")
		same(t, "after refused calls", out, stale[uint64](3))
	})
}

func TestPromises(t *testing.T) {
	n := testkit.Size(600000, 20000)
	bytes, floats := levels[uint8](t, n, 1), testkit.Uniform[float32](testkit.Rand(t), n)
	counts, sums, edges := make([]uint64, 3), make([]float64, 9), []float64{-1, 0, 0.1, 1}
	call := func(b *backend.Backend) error {
		return errors.Join(
			hist.CountOn(b, backend.Wrap(counts), backend.Wrap(bytes)),
			hist.BetweenOn(b, backend.Wrap(counts), backend.Wrap(floats), edges),
			hist.WeightedUniformOn(b, backend.Wrap(sums), backend.Wrap(floats), backend.Wrap(floats), -1, 1))
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]float64, error) { return sums, call(b) })
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
	testkit.NoAllocs(t, call)
}
