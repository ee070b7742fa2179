package sort_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

type celsius float32

// twoSmallTiles is a length that spans two work-groups on a device with 8 KB of local memory.
const twoSmallTiles = 900

func checkAll[K sort.Key](t *testing.T, problems []problem[K], always bool) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if !always {
			skipSlowBuild(t, b)
		}
		for i, p := range problems {
			simulated := testkit.Simulated(b) // where each sort takes seconds
			if simulated && len(p.keys) != twoSmallTiles {
				continue
			}
			p.check(t, b, testkit.Placements[i%len(testkit.Placements)])
			if simulated {
				return
			}
		}
	})
}

// testType sorts every kind of input. The largest length is split, even by one worker.
func testType[K sort.Key](always bool, lengths ...int) func(*testing.T) {
	return func(t *testing.T) {
		t.Parallel()
		r := testkit.Rand(t)
		var problems []problem[K]
		for _, n := range lengths {
			add := func(name string, keys []K) { problems = append(problems, newProblem(name, keys, orders[r.IntN(2)])) }
			for _, d := range keygen.Distributions {
				add(string(d), keygen.Keys[K](d, n, r.Uint64()))
			}
			add("awkward", awkward[K](r, n))
			add("nested", nested[K](r, n))
		}
		checkAll(t, problems, always)
	}
}

func TestTypes(t *testing.T) {
	t.Parallel()
	large := testkit.Size(70_001, 2001)
	t.Run("uint32", testType[uint32](true, 13, twoSmallTiles, 9000, large))
	t.Run("float32", testType[celsius](false, 13, twoSmallTiles, 9000, large))
	t.Run("float64", testType[float64](false, 13, twoSmallTiles, large))
	t.Run("int64", testType[int64](false, 13, twoSmallTiles, large))
	t.Run("int16", testType[int16](false, 13, twoSmallTiles, large))
	t.Run("uint8", testType[uint8](false, 13, 31, twoSmallTiles, large))
	t.Run("int8", testType[int8](false, 511, 512, twoSmallTiles))
	t.Run("uint16", testType[uint16](false, 8192, testkit.Size(1<<17, 100)))
	t.Run("int32", testType[int32](true, twoSmallTiles))
	t.Run("uint64", testType[uint64](false, twoSmallTiles))
	t.Run("int", testType[int](false, twoSmallTiles))
	t.Run("uint", testType[uint](false, twoSmallTiles))
	t.Run("uintptr", testType[uintptr](false, twoSmallTiles))
}

// Every length up to beyond the widest window, and those around the sizes of tiles, leaves and stripes.
func TestLengths(t *testing.T) {
	t.Parallel()
	var lengths []int
	for n := range 132 {
		lengths = append(lengths, n)
	}
	for _, edge := range []int{256, 512, 2048, 4096, 4864, 32 << 10, 64 << 10, 128 << 10} {
		if edge <= testkit.Size(math.MaxInt, 4864) {
			lengths = append(lengths, edge-1, edge, edge+1)
		}
	}
	var narrow []problem[uint32]
	var wide []problem[int64]
	for i, n := range lengths {
		narrow = append(narrow, newProblem("uniform", keygen.Keys[uint32](keygen.Uniform, n, 1), orders[i%2]))
		if n < 64<<10 {
			wide = append(wide, newProblem("uniform", keygen.Keys[int64](keygen.Uniform, n, 2), orders[i%2]))
		}
	}
	checkAll(t, narrow, true)
	checkAll(t, wide, false)
}

// testNetworks has lengths on both sides of each network's size. Floats go to a network only without NaNs.
func testNetworks[K sort.Key](t *testing.T) {
	r := testkit.Rand(t)
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		for _, n := range []int{7, 8, 15, 16, 17, 33, 64, 65, 100, 256, 257, 512} {
			for _, o := range orders {
				numbers := slices.DeleteFunc(awkward[K](r, 4*n+64), func(key K) bool { return key != key })[:n]
				newProblem("awkward", awkward[K](r, n), o).check(t, b, testkit.Misaligned)
				newProblem("ordered awkward", numbers, o).check(t, b, testkit.Misaligned)
			}
		}
	})
}

func TestNetworks(t *testing.T) {
	t.Run("float32", testNetworks[celsius])
	t.Run("float64", testNetworks[float64])
	t.Run("int32", testNetworks[int32])
	t.Run("uint64", testNetworks[uint64])
	t.Run("int8", testNetworks[int8])
	t.Run("uint16", testNetworks[uint16])
}

// The plain form takes a short cut for short slices.
func TestPlainKeys(t *testing.T) {
	if testkit.Simulated(backend.Default()) {
		t.Skip("too many sorts for a simulator")
	}
	for _, n := range []int{0, 1, 2, 3, 4, 5, 12, 13, 16, 17, 256, 257} {
		for i, d := range keygen.Distributions {
			p := newProblem(string(d), keygen.Keys[float32](d, n, 1), orders[(n+i)%2])
			testkit.Check(t, sort.Keys(p.keys, p.order))
			if !slices.Equal(p.keys, p.sorted) {
				t.Errorf("%d %s keys: got %v, want %v", n, d, p.keys, p.sorted)
			}
		}
	}
}

// Buckets too large for a cache are split again, and so are theirs.
func TestRepeatedSplits(t *testing.T) {
	t.Parallel()
	r, n := testkit.Rand(t), testkit.Size(600_000, 70_000)
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = 1<<30 + r.Uint32()>>[]int{2, 14, 14, 26, 32}[r.IntN(5)]
	}
	checkAll(t, []problem[uint32]{newProblem("crowded", keys, sort.Descending)}, true)
}

// With many workers a long input goes to the radix sort, where with few it would go to the quicksort. With AVX-512 that
// takes more keys than these, so the test also calls the radix sort itself.
func TestManyWorkers(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("needs keys that outgrow the caches")
	}
	t.Run("float32", testManyWorkers[float32](2<<20+3))
	t.Run("int64", testManyWorkers[int64](1<<20+3))
	t.Run("int16", testManyWorkers[int16](400_003)) // three workers count these, and eight write them
}

func testManyWorkers[K sort.Key](n int) func(*testing.T) {
	return func(t *testing.T) {
		r, b := testkit.Rand(t), testkit.CPU(t, backend.Best, 8)
		for _, input := range [][]K{awkward[K](r, n), nested[K](r, n), keygen.Keys[K](keygen.FewDistinct, n, 1)} {
			keys, byRadix := slices.Clone(input), slices.Clone(input)
			testkit.Check(t, sort.KeysOn(b, backend.Wrap(keys), sort.Ascending))
			sort.RadixSortKeys(8, byRadix)
			slices.Sort(input)
			for name, got := range map[string][]K{"KeysOn": keys, "the radix sort": byRadix} {
				if slices.Compare(got, input) != 0 || bitSum(got) != bitSum(input) {
					t.Errorf("the keys from %s are wrong", name)
				}
			}
		}
	}
}

// One key out of place, anywhere, must not pass for sorted or reversed input.
func TestNearlySorted(t *testing.T) {
	t.Parallel()
	testNearlySorted(t, 600)
	testNearlySorted(t, testkit.Size(100_000, 300))
}

func testNearlySorted(t *testing.T, n int) {
	var problems []problem[int32]
	for i, at := range []int{1, min(32<<10, n/2), n - 1, 1, n * 2 / 3, n - 1} {
		keys := indices(n)
		keys[at] = keys[at-1] - int32(1-i/3) // a descent, or a tie that a reversal would swap
		problems = append(problems, newProblem("nearly sorted", keys, orders[i/3]))
	}
	checkAll(t, problems, true)
}

func TestNaNsAndZeros(t *testing.T) {
	nan, minusZero := math.NaN(), math.Copysign(0, -1)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, c := range []struct {
			keys []float32
			want []int32
		}{
			{[]float32{float32(nan), float32(math.Inf(1)), 1, float32(math.Copysign(nan, -1))}, []int32{0, 3, 2, 1}},
			{[]float32{0, float32(minusZero), 0}, []int32{0, 1, 2}},
		} {
			values := indices(len(c.keys))
			testkit.Check(t, sort.PairsOn(b, backend.Wrap(c.keys), backend.Wrap(values), sort.Ascending))
			if !slices.Equal(values, c.want) {
				t.Errorf("got %v, want %v", values, c.want)
			}
		}
	})
}

func testValues[V comparable](p problem[uint32], value func(i int) V) func(*testing.T) {
	return func(t *testing.T) {
		values := make([]V, len(p.keys))
		for i := range values {
			values[i] = value(i)
		}
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			skipSlowBuild(t, b)
			keys, got := slices.Clone(p.keys), slices.Clone(values)
			testkit.Check(t, sort.PairsOn(b, backend.Wrap(keys), backend.Wrap(got), p.order))
			if !slices.Equal(keys, p.sorted) || !slices.Equal(got, permuted(values, p.perm)) {
				t.Error("the pairs are out of order")
			}
		})
	}
}

func TestValueSizes(t *testing.T) {
	p := newProblem("Zipf", keygen.Keys[uint32](keygen.Zipf, testkit.Size(100_000, 500), 1), sort.Ascending)
	t.Run("0", testValues(p, func(int) struct{} { return struct{}{} }))
	t.Run("3", testValues(p, func(i int) [3]byte { return [3]byte{byte(i), byte(i >> 8), byte(i >> 16)} }))
	t.Run("8", testValues(p, func(i int) float64 { return float64(i) }))
	t.Run("20", testValues(p, func(i int) [5]int32 { return [5]int32{0: int32(i), 4: int32(-i)} }))
}

// The values' only references are in the slice being sorted, while the collector runs.
func TestPointersSurviveCollection(t *testing.T) {
	p := newProblem("uniform", keygen.Keys[uint32](keygen.Uniform, testkit.Size(100_000, 500), 1), sort.Ascending)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		values := make([]*string, len(p.keys))
		for i := range values {
			values[i] = new(strconv.Itoa(i))
		}
		done := make(chan error, 1)
		go func() { done <- sort.PairsOn(b, backend.Wrap(slices.Clone(p.keys)), backend.Wrap(values), p.order) }()
		for len(done) == 0 {
			runtime.GC()
		}
		err := <-done
		if onDevice(b) {
			testkit.Invalid(t, err, "pointers")
			return
		}
		testkit.Check(t, err)
		for i, value := range values {
			if *value != strconv.Itoa(int(p.perm[i])) {
				t.Fatalf("value %d is %q, want %d", i, *value, p.perm[i])
			}
		}
	})
}

func TestBy(t *testing.T) {
	type row struct {
		name string
		key  uint32
	}
	for _, o := range orders {
		p := newProblem("Zipf", keygen.Keys[uint32](keygen.Zipf, testkit.Size(70_000, 500), 1), o)
		rows := make([]row, len(p.keys))
		for i := range rows {
			rows[i] = row{fmt.Sprint("row ", i), p.keys[i]}
		}
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			got := slices.Clone(rows)
			testkit.Check(t, sort.ByOn(b, got, func(r row) uint32 { return r.key }, o))
			if !slices.Equal(got, permuted(rows, p.perm)) {
				t.Error("the rows are out of order")
			}
		})
	}
}

// A device like the Adreno 330 has little local memory, small groups and no 64-bit integers.
func TestSmallDevice(t *testing.T) {
	b := testkit.OpenCL(t)
	if testkit.Simulated(b) {
		t.Skip("Oclgrind takes its limits from the environment")
	}
	info := *(*dev.Handle)(b).Info()
	info.LocalMemory, info.MaxGroup, info.ComputeUnits, info.Int64 = 8<<10, 64, 1, false
	h, err := dev.OpenInfo(info)
	testkit.Check(t, err)
	small := (*backend.Backend)(h)
	t.Cleanup(func() { testkit.Check(t, small.Close()) })
	newProblem("awkward", awkward[float32](testkit.Rand(t), 50_000), sort.Descending).check(t, small, testkit.Misaligned)
	if err := sort.KeysOn(small, backend.Wrap([]int64{2, 1}), sort.Ascending); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("64-bit keys: got %v, want ErrUnsupported", err)
	}
}

// A device with forward progress sorts by onesweep.cl, and any other by sort.cl. A driver for the CPU runs a group to
// its end, so it can stand in for the first kind.
func TestEachDeviceSort(t *testing.T) {
	for kernel, progress := range map[string]bool{"sweep": true, "scatter": false} {
		t.Run(kernel, func(t *testing.T) {
			b := testkit.OpenAs(t, func(info *opencl.Info) {
				if progress && info.GPU && !info.ForwardProgress {
					t.Skip("this device's groups must not wait for one another")
				}
				info.ForwardProgress = progress
			})
			r := testkit.Rand(t)
			for _, n := range []int{100, 4096, testkit.Size(3_000_001, 30_001)} {
				newProblem("awkward", awkward[float32](r, n), sort.Descending).check(t, b, testkit.Misaligned)
			}
			if !testing.Short() {
				p := newProblem("Zipf", keygen.Keys[uint64](keygen.Zipf, 100_000, 1), sort.Ascending)
				p.check(t, b, testkit.Misaligned)
			}
			if !slices.ContainsFunc((*dev.Handle)(b).Device().Programs(), func(p opencl.Program) bool { return slices.Contains(p.Kernels, kernel) }) {
				t.Errorf("%s did not run", kernel)
			}
		})
	}
}

// From a few keys out of place, which are sorted apart, to so many that the scan gives up midway.
func TestFewKeysOutOfOrder(t *testing.T) {
	r := testkit.Rand(t)
	var problems []problem[float32]
	for i, swaps := range []int{1, 2, 30, 100, 200, 400} {
		o, n := orders[i%2], 5000
		keys := newProblem("awkward", awkward[float32](r, n), o).sorted
		for range swaps {
			a, b := r.IntN(n), r.IntN(n)
			keys[a], keys[b] = keys[b], keys[a]
		}
		problems = append(problems, newProblem("swapped", keys, o), newProblem("appended", slices.Concat(keys, awkward[float32](r, 3*swaps)), o))
	}
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		for _, p := range problems {
			p.check(t, b, testkit.BeforeGuard)
		}
	})
}
