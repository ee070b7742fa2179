package sort_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/scratch"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

func TestBadArguments(t *testing.T) {
	testkit.Invalid(t, sort.Keys([]int{2, 1}, 2), "order is 2")
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		data := []int32{3, 2, 1}
		three, two := backend.Wrap(data), backend.Wrap(make([]int32, 2))
		testkit.Invalid(t, sort.KeysOn(b, three, -1), "sort.Keys", "order is -1")
		testkit.Invalid(t, sort.PairsOn(b, three, two, sort.Ascending), "keys has 3", "values has 2")
		testkit.Invalid(t, sort.PairsOn(b, three, three, sort.Ascending), "overlap")
		testkit.Invalid(t, sort.ArgsortOn(b, two, three, sort.Ascending), "perm has 2", "keys has 3")
		testkit.Invalid(t, sort.ArgsortOn(b, three, three, sort.Ascending), "overlap")
		testkit.Invalid(t, sort.ByOn[int32, int](b, data, nil, sort.Ascending), "key is nil")
		testkit.Invalid(t, sort.ByOn(b, data, func(x int32) int32 { return x }, 7), "sort.By", "order is 7")

		_, err := sort.NewTreeOn(b, backend.Wrap([]int32{1, 5, 4, 3}))
		testkit.Invalid(t, err, "element 2 is 4, after 5")
		_, err = sort.NewTreeOn(b, backend.Wrap([]float32{1, float32(math.NaN())}))
		testkit.Invalid(t, err, "element 1 is NaN")

		tree := newTree(t, b, two)
		testkit.Invalid(t, tree.LowerBoundsBuffer(three, two), "dst has 3", "queries has 2")
		testkit.Invalid(t, tree.FindAll(data, data), "overlap")
		testkit.Invalid(t, tree.Counts(data, make([]int32, 3), nil), "lo has 3", "hi has 0")
		if !slices.Equal(data, []int32{3, 2, 1}) {
			t.Errorf("a refused call left %v", data)
		}
	})
}

func TestTooManyForInt32(t *testing.T) {
	n := uint64(math.MaxInt32) + 1
	if n > math.MaxInt || testing.Short() || !scratch.Fits[[2]byte](int(n)) {
		t.Skip("needs 2 GiB of address space")
	}
	keys := testkit.Zeros(t, int(n)) // never touched, so it takes no memory
	testkit.Invalid(t, sort.Argsort(nil, keys, sort.Ascending), "2147483648", "int32")
	_, err := sort.NewTree(keys)
	testkit.Invalid(t, err, "2147483648", "int32")
}

func TestClosedTree(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, keys := range [][]int32{nil, {1, 2}} {
			tree := newTree(t, b, backend.Wrap(keys))
			testkit.Check(t, tree.Close())
			_, single := tree.Find(1)
			batch := tree.FindAll(make([]int32, 1), []int32{1})
			if !errors.Is(single, backend.ErrClosed) || !errors.Is(batch, backend.ErrClosed) {
				t.Errorf("got %v and %v, want ErrClosed", single, batch)
			}
		}
	})
}
