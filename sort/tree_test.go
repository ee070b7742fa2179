package sort_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

// answers holds the standard library's answers to some queries.
type answers[K sort.Key] struct {
	keys, queries, ends         []K // a range runs from a query to its end
	lower, upper, found, counts []int32
}

func newAnswers[K sort.Key](keys, queries []K) answers[K] {
	slices.Sort(keys)
	upperBound := func(query K) int {
		at, _ := slices.BinarySearchFunc(keys, query, func(key, query K) int { return cmp.Or(cmp.Compare(key, query), -1) })
		return at
	}
	a := answers[K]{keys: keys, queries: queries, ends: slices.Clone(queries)}
	slices.Reverse(a.ends[len(queries)/4:])
	for i, query := range queries {
		at, found := slices.BinarySearch(keys, query)
		a.lower, a.upper = append(a.lower, int32(at)), append(a.upper, int32(upperBound(query)))
		a.counts = append(a.counts, int32(max(upperBound(a.ends[i])-at, 0)))
		if !found {
			at = -1
		}
		a.found = append(a.found, int32(at))
	}
	return a
}

func newTree[K sort.Key](tb testing.TB, b *backend.Backend, keys backend.Buffer[K]) *sort.Tree[K] {
	tb.Helper()
	tree, err := sort.NewTreeOn(b, keys)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, tree.Close()) })
	return tree
}

func (a answers[K]) check(t *testing.T, b *backend.Backend, at testkit.Placement) {
	tree := newTree(t, b, testkit.Place(t, b, at, a.keys))
	if tree.Len() != len(a.keys) {
		t.Fatalf("Len is %d, want %d", tree.Len(), len(a.keys))
	}
	queries, ends := testkit.Place(t, b, at, a.queries), testkit.Place(t, b, at, a.ends)
	dst := testkit.Place(t, b, at, make([]int32, len(a.queries)))
	compare := func(name string, want []int32, err error, single func(i int) (int, error)) {
		testkit.Check(t, err)
		got := testkit.Download(t, dst)
		if i := testkit.FirstDifference(got, want); i >= 0 {
			t.Fatalf("batched %s of %v in %d keys: got %d, want %d", name, a.queries[i], len(a.keys), got[i], want[i])
		}
		for i := 0; i < len(want); i += len(want)/8 + 1 {
			if got, err := single(i); err != nil || got != int(want[i]) {
				t.Fatalf("%s of %v in %d keys: got %d and %v, want %d", name, a.queries[i], len(a.keys), got, err, want[i])
			}
		}
	}
	compare("LowerBound", a.lower, tree.LowerBoundsBuffer(dst, queries), func(i int) (int, error) { return tree.LowerBound(a.queries[i]) })
	compare("UpperBound", a.upper, tree.UpperBoundsBuffer(dst, queries), func(i int) (int, error) { return tree.UpperBound(a.queries[i]) })
	compare("Find", a.found, tree.FindAllBuffer(dst, queries), func(i int) (int, error) { return tree.Find(a.queries[i]) })
	compare("Count", a.counts, tree.CountsBuffer(dst, queries, ends), func(i int) (int, error) { return tree.Count(a.queries[i], a.ends[i]) })
}

// testTree takes lengths around those at which the tree gains a layer.
func testTree[K sort.Key](always bool) func(*testing.T) {
	return func(t *testing.T) {
		r := testkit.Rand(t)
		var cases []answers[K]
		add := func(keys []K, present int) {
			queries := awkward[K](r, 41)
			for range min(present, 2*len(keys)) {
				queries = append(queries, keys[r.IntN(len(keys))]+K(r.IntN(2)))
			}
			cases = append(cases, newAnswers(keys, queries))
		}
		for _, n := range []int{0, 1, 15, 16, 17, 271, 272, 273, 4624, 4625} {
			add(awkward[K](r, n), 150)
			add(keygen.Keys[K](keygen.Uniform, n, r.Uint64()), 150)
		}
		for _, d := range keygen.Distributions {
			add(keygen.Keys[K](d, 1000, r.Uint64()), 150)
		}
		add(keygen.Keys[K](keygen.Uniform, testkit.Size(78_609, 5000), 1), testkit.Size(25_000, 300))
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			if !always {
				skipSlowBuild(t, b)
			}
			for i, a := range cases {
				if !testkit.Simulated(b) || len(a.keys) < 300 {
					a.check(t, b, testkit.Placements[i%len(testkit.Placements)])
				}
			}
		})
	}
}

func TestTree(t *testing.T) {
	t.Run("uint32", testTree[uint32](true))
	t.Run("int32", testTree[int32](true))
	t.Run("float32", testTree[celsius](true))
	t.Run("uint64", testTree[uint64](false))
	t.Run("int", testTree[int](false))
	t.Run("float64", testTree[float64](false))
	t.Run("int16", testTree[int16](false))
	t.Run("uint8", testTree[uint8](false))
}

func TestQueryBeyondEveryKey(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		keys := []int32{10, 20, 30}
		tree := newTree(t, b, backend.Wrap(keys))
		keys[2] = 40 // the tree has its own copy
		if at, err := tree.LowerBound(31); at != 3 || err != nil {
			t.Errorf("got %d and %v, want 3", at, err)
		}
	})
}
