package hist_test

import (
	"fmt"
	"math"
	"math/big"
	"runtime"
	"slices"
	"sort"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

var inf = math.Inf(1)

func isFloat[T hist.Number]() bool { return T(1)/2 != 0 }

// binOf returns the bin of x by exact comparisons, or -1.
func binOf[T hist.Number](x T, edges []float64) int {
	exact := new(big.Float)
	switch {
	case math.IsNaN(float64(x)):
		return -1
	case isFloat[T]():
		exact.SetFloat64(float64(x))
	case x < 0:
		exact.SetInt64(int64(x))
	default:
		exact.SetUint64(uint64(x))
	}
	bins := len(edges) - 1
	if exact.Cmp(big.NewFloat(edges[bins])) > 0 {
		return -1
	}
	return sort.Search(bins, func(i int) bool { return exact.Cmp(big.NewFloat(edges[i])) < 0 }) - 1
}

// around returns the values of T on and beside some of the edges, some between them, and some of any bits.
func around[T hist.Number](t *testing.T, edges []float64) []T {
	r := testkit.Rand(t)
	data := []T{0, T(inf), T(-inf), T(math.NaN()), T(math.Copysign(0, -1))}
	for k := range testkit.Size(300, 40) {
		i := (len(edges) - 1 + k*37) % len(edges)
		x, bits := T(edges[i]), r.Uint64()
		data = append(data, x, x-1, x+1, T((edges[i]+edges[max(i-1, 0)])/2), *(*T)(unsafe.Pointer(&bits)))
		for _, way := range []float64{-inf, inf} {
			data = append(data, T(math.Nextafter(float64(x), way)), T(math.Nextafter32(float32(x), float32(way))))
		}
	}
	return data
}

// A rule is even from lo to hi, or has its edges given.
type rule struct {
	bins   int
	lo, hi float64
	edges  []float64
}

var rules = []rule{
	{bins: 1, lo: 0, hi: 1},
	{bins: 10, lo: 0, hi: 1},
	{bins: 100, lo: -100, hi: 100},
	{bins: 333, lo: 0.1, hi: 70000.3},
	{bins: 50, lo: 1e7, hi: 1e7 + 3},
	{bins: 7, lo: 0, hi: 1e-43},
	{bins: 64, lo: 1 << 62, hi: 1<<62 + 1<<14},
	{bins: 4, lo: -math.MaxFloat64, hi: math.MaxFloat64},
	{bins: 3, lo: -9, hi: -3},
	{edges: []float64{-inf, -1, 0, 0, 0.5, 127, 255, 255.5, 1 << 31, 1 << 53, 1 << 63, 1 << 64, inf}},
	{edges: []float64{0.2, 0.4, 3, 3}},
}

func testBins[T hist.Number](t *testing.T, rules ...rule) {
	data, wants := make([][]T, len(rules)), make([][]uint64, len(rules))
	for k, r := range rules {
		edges := r.edges
		if edges == nil {
			var err error
			edges, err = hist.Edges(r.bins, r.lo, r.hi)
			testkit.Check(t, err)
		}
		data[k], wants[k] = around[T](t, edges), make([]uint64, len(edges)-1)
		for _, x := range data[k] {
			if bin := binOf(x, edges); bin >= 0 {
				wants[k][bin]++
			}
		}
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if unsafe.Sizeof(T(0)) == 8 {
			testkit.NeedType[float64](t, b)
		}
		for k, r := range rules {
			counts := stale[uint64](len(wants[k]))
			in := testkit.Place(t, b, testkit.Placements[k%len(testkit.Placements)], data[k])
			if r.edges == nil {
				testkit.Check(t, hist.UniformOn(b, backend.Wrap(counts), in, r.lo, r.hi))
			} else {
				testkit.Check(t, hist.BetweenOn(b, backend.Wrap(counts), in, r.edges))
			}
			same(t, fmt.Sprint(r), counts, wants[k])
			if r.edges == nil && (*dev.Handle)(b).Kind() == dev.Tuned {
				checkFewAndMany(t, b, r, data[k], wants[k])
			}
		}
	})
}

// checkFewAndMany counts the data in parts of one for each bin, and then many times over. The two take different paths.
func checkFewAndMany[T hist.Number](t *testing.T, b *backend.Backend, r rule, data []T, want []uint64) {
	counts, total := stale[uint64](r.bins), make([]uint64, r.bins)
	for part := range slices.Chunk(data, r.bins) {
		testkit.Check(t, hist.UniformOn(b, backend.Wrap(counts), backend.Wrap(part), r.lo, r.hi))
		for bin, n := range counts {
			total[bin] += n
		}
	}
	same(t, fmt.Sprint(r, " in parts"), total, want)
	times := 1 + 16*r.bins/len(data)
	testkit.Check(t, hist.UniformOn(b, backend.Wrap(counts), backend.Wrap(slices.Repeat(data, times)), r.lo, r.hi))
	for bin := range total {
		total[bin] *= uint64(times)
	}
	same(t, fmt.Sprint(r, " repeated"), counts, total)
}

type celsius float64

func TestValuesOnAndBesideEdges(t *testing.T) {
	many := rule{bins: 20000, lo: -1, hi: 3}
	t.Run("float32", func(t *testing.T) { testBins[float32](t, append(rules, many)...) })
	t.Run("named float64", func(t *testing.T) { testBins[celsius](t, rules...) })
	t.Run("int8", func(t *testing.T) { testBins[int8](t, rules...) })
	t.Run("uint16", func(t *testing.T) { testBins[uint16](t, rules...) })
	t.Run("int32", func(t *testing.T) { testBins[int32](t, rules...) })
	t.Run("int64", func(t *testing.T) { testBins[int64](t, rules...) })
	t.Run("uint64", func(t *testing.T) { testBins[uint64](t, rules...) })
}

func TestLongRunOfSmallIntegers(t *testing.T) {
	data := make([]int16, 17<<16)
	for i := range data {
		data[i] = int16(i)
	}
	if testing.Short() {
		t.Skip("long")
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		counts := stale[uint64](2)
		testkit.Check(t, hist.UniformOn(b, backend.Wrap(counts), backend.Wrap(data), -1000, 3000))
		same(t, "int16", counts, []uint64{17 * 2000, 17 * 2001})
	})
}

func testWeights[W hist.Float](t *testing.T, n, bins int) {
	r := testkit.Rand(t)
	edges, err := hist.Edges(bins, -0.9, 0.9)
	testkit.Check(t, err)
	data, weights := testkit.Uniform[float32](r, n), testkit.Uniform[W](r, n)
	exact := make([]big.Float, bins)
	for i, x := range data {
		if bits := r.Uint64() &^ (1<<52 | 1<<23); x > 0 { // any finite weight, and often its opposite next
			if weights[i] = *(*W)(unsafe.Pointer(&bits)); i%2 == 1 && data[i-1] > 0 {
				data[i], weights[i] = data[i-1], -weights[i-1]
			}
		}
		if bin := binOf(data[i], edges); bin >= 0 {
			exact[bin].SetPrec(2200).Add(&exact[bin], big.NewFloat(float64(weights[i])))
		}
	}
	want := make([]float64, bins)
	for bin := range want {
		want[bin], _ = exact[bin].Float64()
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		sums := testkit.Upload(t, b, stale[float64](bins))
		xs, ws := testkit.Place(t, b, testkit.Misaligned, data), testkit.Place(t, b, testkit.BeforeGuard, weights)
		testkit.Check(t, hist.WeightedUniformOn(b, sums, xs, ws, -0.9, 0.9))
		same(t, "even", testkit.Download(t, sums), want)
		testkit.Check(t, hist.WeightedBetweenOn(b, sums, xs, ws, edges))
		same(t, "between", testkit.Download(t, sums), want)
	})
}

func TestWeightsAreSummedExactly(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testWeights[float32](t, testkit.Size(60000, 2000), 6) })
	t.Run("float64", func(t *testing.T) { testWeights[float64](t, testkit.Size(60000, 2000), testkit.Size(300, 50)) })
	t.Run("float32, few to a bin", func(t *testing.T) { testWeights[float32](t, 1000, 300) })
	t.Run("float64, few to a bin", func(t *testing.T) { testWeights[float64](t, 1000, 300) })
}

func TestFewWeightsInManyBinsTakeLittleMemory(t *testing.T) {
	const bins = 1 << 18
	b, data, sums := testkit.CPU(t, backend.Best, 1), testkit.Uniform[float64](testkit.Rand(t), 1000), make([]float64, bins)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testkit.Check(t, hist.WeightedUniformOn(b, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(data), -1, 1))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 64*bins {
		t.Errorf("%d bytes for each bin", (after.TotalAlloc-before.TotalAlloc)/bins)
	}
}

func TestExtremeWeights(t *testing.T) {
	const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64
	byBin := [][]float64{
		{inf, 1}, {-inf, 1}, {inf, -inf}, {math.NaN()}, {huge, huge}, {huge, huge, tiny, -huge, -huge},
		{1, 0x1p-53}, {1, 0x1p-53, tiny}, {-1, -0x1p-52, -0x1p-53}, {},
		slices.Repeat([]float64{0x1p53 - 1}, 1024), // each digit passes 2³²
		{-tiny, math.Copysign(0, -1)},
	}
	want := []float64{inf, -inf, math.NaN(), math.NaN(), inf, tiny, 1, 1 + 0x1p-52, -1 - 0x1p-51, 0, 0x1p63 - 1024, -tiny}
	var data []float32
	for bin, weights := range byBin {
		data = append(data, slices.Repeat([]float32{float32(bin)}, len(weights))...)
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		sums := stale[float64](len(want))
		testkit.Check(t, hist.WeightedUniformOn(b, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(slices.Concat(byBin...)), 0, 12))
		same(t, "extremes", sums, want)
		sums = stale[float64](100) // few weights to a bin take another path
		testkit.Check(t, hist.WeightedUniformOn(b, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(slices.Concat(byBin...)), 0, 100))
		same(t, "extremes in many bins", sums[:len(want)], want)
	})
}
