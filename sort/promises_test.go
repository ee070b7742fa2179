package sort_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

// promiseLen is enough for two workers.
const promiseLen = 70_000

// everything returns a call that sorts in every way and searches.
func everything(t *testing.T) testkit.Call {
	input := keygen.Keys[float32](keygen.Uniform, promiseLen, 1)
	keys, perm, pointers := make([]float32, promiseLen), make([]int32, promiseLen), make([]*int, 1000)
	trees := map[*backend.Backend]*sort.Tree[float32]{}
	return func(b *backend.Backend) error {
		ks := backend.Wrap(keys)
		copy(keys, input)
		ranked := sort.ArgsortOn(b, backend.Wrap(perm), ks, sort.Descending)
		paired := sort.PairsOn(b, ks.Slice(0, len(pointers)), backend.Wrap(pointers), sort.Ascending)
		by := sort.ByOn(b, perm[:100], func(i int32) int32 { return i }, sort.Ascending)
		sorted := sort.KeysOn(b, ks, sort.Ascending)
		if trees[b] == nil {
			trees[b] = newTree(t, b, ks)
		}
		_, counted := trees[b].Count(0, 1)
		return errors.Join(ranked, paired, by, sorted, counted, trees[b].FindAll(perm, input))
	}
}

func TestNoAllocs(t *testing.T)     { testkit.NoAllocs(t, everything(t)) }
func TestNoGoroutines(t *testing.T) { testkit.NoGoroutines(t, everything(t)) }
func TestProfiled(t *testing.T)     { testkit.Profiled(t, everything(t)) }

func TestSameBits(t *testing.T) {
	input := awkward[float32](testkit.Rand(t), testkit.Size(600_000, promiseLen))
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) {
		keys := slices.Clone(input)
		return keys, sort.KeysOn(b, backend.Wrap(keys), sort.Ascending)
	})
}

func TestConcurrentUse(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		want := indices(testkit.Size(promiseLen, 200))
		tree := newTree(t, b, backend.Wrap(want))
		testkit.Concurrently(t, func(g int) error {
			keys, found := slices.Concat(want[g+1:], want[:g+1]), make([]int32, len(want))
			if err := errors.Join(sort.KeysOn(b, backend.Wrap(keys), sort.Ascending), tree.FindAll(found, keys)); err != nil {
				return err
			}
			if !slices.Equal(found, want) {
				return errors.New("wrong result")
			}
			return nil
		})
	})
}

func TestMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("needs keys that dwarf the fixed costs")
	}
	const n = 8 << 20
	b := testkit.CPU(t, backend.Best, 1)
	keys, perm := backend.Wrap(keygen.Keys[uint64](keygen.Uniform, n, 1)), backend.Wrap(make([]int32, n))
	within := func(what string, limit float64, call func() error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		testkit.Check(t, call())
		runtime.ReadMemStats(&after)
		if used := float64(after.TotalAlloc-before.TotalAlloc) / n; used > limit {
			t.Errorf("%s allocated %.2f bytes a key, want at most %.2f", what, used, limit)
		}
	}
	within("Argsort", 1.1*(8+4), func() error { return sort.ArgsortOn(b, perm, keys, sort.Ascending) })
	within("Keys", 1.1*8, func() error { return sort.KeysOn(b, keys, sort.Ascending) })
	within("NewTree", 1.1*8, func() error { return newTree(t, b, keys).Close() })
}
