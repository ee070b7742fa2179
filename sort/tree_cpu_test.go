package sort

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
)

// testPipeline gives small trees the stages that only trees beyond the cache get otherwise. Signed keys are their own words.
func testPipeline[K int32 | int64, W wideWord](t *testing.T) {
	for _, n := range []int{1, 16, 17, 273, 5000} {
		keys := keygen.Keys[K](keygen.Sorted, n, 1)
		tree, err := NewTreeOn(testkit.CPU(t, backend.Best, 1), backend.Wrap(keys))
		testkit.Check(t, err)
		x := indexOf[W](tree, *tree.host.Load())
		for _, count := range []int{7, 8, 40, 203} {
			queries, words := keygen.Keys[K](keygen.Uniform, count, 2), testkit.Guard(t, make([]W, count))
			copy(queries, keys[n-min(n, 4):])
			want := make([]int32, count)
			for i, query := range queries {
				at, _ := slices.BinarySearch(keys, query)
				want[i], words[i] = int32(at), W(query)
			}
			for _, isa := range machine.Available() {
				for cached := range x.shape.layers + 1 {
					got := testkit.Guard(t, make([]int32, count))
					if kernel.LocateAllAny(isa, got, words, x.nodes, x.shape.starts[:x.shape.layers], cached); !slices.Equal(got, want) {
						t.Fatalf("%v, %d keys, %d cached layers: got %v, want %v", isa, n, cached, got, want)
					}
				}
			}
		}
		testkit.Check(t, tree.Close())
	}
}

func TestSearchPipeline(t *testing.T) {
	t.Run("int32", testPipeline[int32, uint32])
	t.Run("int64", testPipeline[int64, uint64])
}
