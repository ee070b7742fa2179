package sort_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

var orders = []sort.Order{sort.Ascending, sort.Descending}

// A problem is some keys, and their stable order according to the standard library.
type problem[K sort.Key] struct {
	name   string
	keys   []K
	order  sort.Order
	perm   []int32
	sorted []K
}

func newProblem[K sort.Key](name string, keys []K, o sort.Order) problem[K] {
	perm, sign := indices(len(keys)), 1
	if o == sort.Descending {
		sign = -1
	}
	slices.SortFunc(perm, func(i, j int32) int {
		if order := cmp.Compare(keys[i], keys[j]); order != 0 {
			return sign * order
		}
		return int(i - j)
	})
	return problem[K]{name, keys, o, perm, permuted(keys, perm)}
}

func indices(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func permuted[T any](s []T, perm []int32) []T {
	out := make([]T, len(perm))
	for i, from := range perm {
		out[i] = s[from]
	}
	return out
}

// check runs Keys, Pairs and Argsort.
func (p problem[K]) check(t *testing.T, b *backend.Backend, at testkit.Placement) {
	t.Helper()
	same := func(what string, at int) {
		t.Helper()
		if at >= 0 {
			t.Fatalf("%s of %d %s keys, order %d: wrong at element %d", what, len(p.keys), p.name, p.order, at)
		}
	}

	keys := testkit.Place(t, b, at, p.keys)
	testkit.Check(t, sort.KeysOn(b, keys, p.order))
	got := testkit.Download(t, keys)
	for i := range got {
		if cmp.Compare(got[i], p.sorted[i]) != 0 {
			same("Keys", i)
		}
	}
	if bitSum(got) != bitSum(p.keys) {
		t.Fatalf("Keys of %d %s keys changed their bits", len(p.keys), p.name)
	}

	testkit.Check(t, keys.CopyFrom(p.keys))
	values := testkit.Place(t, b, at, make([]int32, len(p.keys)))
	testkit.Check(t, sort.ArgsortOn(b, values, keys, p.order))
	same("Argsort", testkit.FirstDifference(testkit.Download(t, values), p.perm))
	same("Argsort's input", testkit.FirstDifference(testkit.Download(t, keys), p.keys))

	testkit.Check(t, values.CopyFrom(indices(len(p.keys))))
	testkit.Check(t, sort.PairsOn(b, keys, values, p.order))
	same("Pairs' keys", testkit.FirstDifference(testkit.Download(t, keys), p.sorted))
	same("Pairs' values", testkit.FirstDifference(testkit.Download(t, values), p.perm))
}

// bitSum tells apart the zeros and NaNs that cmp.Compare does not.
func bitSum[K sort.Key](keys []K) (sum uint64) {
	for _, key := range keys {
		if key != key || key == 0 {
			sum += math.Float64bits(float64(key))>>29 | 1
		}
	}
	return sum
}

// awkward returns random bit patterns, half of them from the ends and the middle of K's range. For
// floats those are zeros, infinities and NaNs of both signs.
func awkward[K sort.Key](r *rand.Rand, n int) []K {
	edges := []uint64{0, 1 << 63, 1<<63 - 1, math.MaxUint64, 0x7f8 << 52, 0xff8 << 52, 0x7ff << 52, 0xfff << 52,
		0x7ff<<52 + 1, 0xfff<<52 + 1, 0x7f8<<52 + 1<<32, 0xff8<<52 + 1<<32, 1, 1 << 32}
	keys := make([]K, n)
	for i := range keys {
		keys[i] = keygen.FromBits[K](r.Uint64())
		if r.IntN(2) == 0 {
			keys[i] = keygen.FromBits[K](edges[r.IntN(len(edges))])
		}
	}
	return keys
}

// nested returns keys that crowd together at every scale, so that buckets must be split again.
func nested[K sort.Key](r *rand.Rand, n int) []K {
	keys := make([]K, n)
	for i := range keys {
		keys[i] = keygen.FromBits[K](1<<62 + r.Uint64()>>(2+12*r.IntN(5)))
	}
	return keys
}

func onDevice(b *backend.Backend) bool { return (*dev.Handle)(b).Kind() == dev.Device }

// skipSlowBuild leaves out, from short tests on a device, a case that compiles programs of its own.
func skipSlowBuild(t *testing.T, b *backend.Backend) {
	if testing.Short() && onDevice(b) {
		t.Skip("compiles more programs than a short test should")
	}
}
