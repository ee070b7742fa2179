package sort_test

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

// A selection is rows of keys, and the stable order of each.
type selection[K sort.Key] struct {
	keys []K
	rows []problem[K]
}

func newSelection[K sort.Key](name string, keys []K, cols int, o sort.Order) selection[K] {
	s := selection[K]{keys: keys}
	for row := range slices.Chunk(keys, cols) {
		s.rows = append(s.rows, newProblem(name, row, o))
	}
	return s
}

func (s selection[K]) check(t *testing.T, b *backend.Backend, at testkit.Placement) {
	t.Helper()
	first, keys := s.rows[0], testkit.Place(t, b, at, s.keys)
	cols := len(first.keys)
	for _, k := range []int{1, 2, 10, 16, 17, 100, 256, 700, cols/2 + 1, cols} {
		if k > cols || k > 700 && cols > 5000 {
			continue
		}
		index := testkit.Place(t, b, at, make([]int32, k*len(s.rows)))
		testkit.Check(t, sort.TopKOn(b, index, keys, k, first.order))
		got := testkit.Download(t, index)
		for r, row := range s.rows {
			if i := testkit.FirstDifference(got[r*k:][:k], row.perm[:k]); i >= 0 {
				t.Fatalf("%d of %d %s %T, row %d: result %d is %d, want %d", k, cols, row.name, row.keys, r, i, got[r*k+i], row.perm[i])
			}
		}
	}
	for _, k := range []int{0, cols / 100, cols / 2, cols - 1} {
		got, err := sort.KthOn(b, keys.Slice(0, cols), k, first.order)
		if err != nil || cmp.Compare(got, first.sorted[k]) != 0 {
			t.Fatalf("key %d of %d %s %T is %v, %v; want %v", k, cols, first.name, first.keys, got, err, first.sorted[k])
		}
	}
	if testkit.FirstDifference(testkit.Download(t, keys), s.keys) >= 0 {
		t.Fatal("the keys changed")
	}
}

func testSelection[K sort.Key](t *testing.T, long int, onDevice bool) {
	var all []selection[K]
	for i, shape := range [][2]int{{1, 1}, {40, 7}, {9, 64}, {33, 17}, {9, 128}, {150, 131}, {3, 1025}, {2, 4999}, {1, long}} {
		all = append(all, newSelection("awkward", awkward[K](testkit.Rand(t), shape[0]*shape[1]), shape[1], orders[i%2]))
	}
	for i, d := range keygen.Distributions {
		all = append(all, newSelection(string(d), keygen.Keys[K](d, long/20, 1), long/20, orders[i/2%2]))
	}
	periodic := keygen.Keys[K](keygen.FewDistinct, long/10, 1)
	for i := range periodic {
		periodic[i] = periodic[i%32]
	}
	all = append(all, newSelection("periodic", periodic, len(periodic), sort.Descending))

	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if !onDevice && (*dev.Handle)(b).Kind() == dev.Device {
			t.Skip("each type of key takes programs of its own")
		}
		for i, s := range all {
			s.check(t, b, testkit.Placements[i%len(testkit.Placements)])
		}
	})
}

// The last key of an order has the greatest word, which also marks the keys of a short row that are taken.
func TestTopKOfTheLastKeys(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		newSelection("zeros", []uint8{0, 3, 0, 0, 9, 0, 0, 0, 0, 0}, 5, sort.Descending).check(t, b, testkit.Placements[0])
		newSelection("greatest", []uint64{math.MaxUint64, 1, math.MaxUint64, 0}, 4, sort.Ascending).check(t, b, testkit.Placements[0])
	})
}

func TestTopKAndKth(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testSelection[float32](t, testkit.Size(200_003, 20_003), true) })
	t.Run("int64", func(t *testing.T) { testSelection[int64](t, testkit.Size(40_003, 3003), !testing.Short()) })
	if !testing.Short() {
		t.Run("float64", func(t *testing.T) { testSelection[float64](t, 20_003, true) })
		t.Run("uint8", func(t *testing.T) { testSelection[uint8](t, 20_003, true) })
		t.Run("int16", func(t *testing.T) { testSelection[int16](t, 20_003, true) })
	}
}

// The keys that the CPU samples are all greater than the rest, or only the least and the greatest.
func TestKthWhenTheSampleMisleads(t *testing.T) {
	const n = 27_000
	for _, sampled := range [][2]float32{{5, 5}, {-5, 5}} {
		keys := keygen.Keys[float32](keygen.Uniform, n, 1)
		for i := range uint64(900) {
			at, _ := bits.Mul64(i*0x9e3779b97f4a7c15, n)
			keys[at] = sampled[i%2]
		}
		testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
			got, err := sort.KthOn(b, backend.Wrap(keys), n/2, sort.Ascending)
			if want := slices.Sorted(slices.Values(keys))[n/2]; got != want || err != nil {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		})
	}
}

func TestTopKArguments(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		index, keys := make([]int32, 6), backend.Wrap([]float32{5, 7, 7, 5})
		topK := func(results, k int) error {
			return sort.TopKOn(b, backend.Wrap(index[:results]), keys, k, sort.Descending)
		}
		testkit.Check(t, errors.Join(topK(0, 0), topK(3, 3), sort.TopKOn(b, backend.Buffer[int32]{}, keys.Slice(0, 0), 3, sort.Ascending)))
		testkit.Invalid(t, topK(5, 5), "k is 5, more than the 4 keys")
		testkit.Invalid(t, topK(6, 3), "k is 3, more than the 2 keys")
		testkit.Invalid(t, topK(3, 1), "no multiple of the 3 rows")
		testkit.Invalid(t, topK(0, 1), "no multiple of the 0 rows")
		for _, k := range []int{0, -1, 2, math.MaxInt} {
			testkit.Invalid(t, topK(3, k), "does not cut")
		}
		testkit.Invalid(t, sort.TopKOn(b, backend.Wrap(index[:1]), keys, 1, 2), "order")
		testkit.Invalid(t, sort.TopKOn(b, backend.Wrap(index[:1]), backend.Wrap(index), 1, sort.Ascending), "overlaps")
		if !slices.Equal(index, []int32{1, 2, 0, 0, 0, 0}) {
			t.Errorf("index is %v", index)
		}
		for _, k := range []int{-1, 4} {
			_, err := sort.KthOn(b, keys, k, sort.Ascending)
			testkit.Invalid(t, err, "outside the 4 keys")
		}
	})
}

func TestSelectionPromises(t *testing.T) {
	keys, index := backend.Wrap(keygen.Keys[float32](keygen.Uniform, 140_000, 1)), backend.Wrap(make([]int32, 100))
	call := func(b *backend.Backend) error {
		_, err := sort.KthOn(b, keys, 70_000, sort.Ascending)
		return errors.Join(err, sort.TopKOn(b, index, keys, 100, sort.Descending), sort.TopKOn(b, index, keys, 5, sort.Ascending))
	}
	testkit.NoAllocs(t, call)
	testkit.Profiled(t, call)
}
