package vec_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

func TestGather(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		testGather[int32](t, b, 300_000)
		testGather[[3]byte](t, b, 1000)
		testGather[[12]float32](t, b, 100)
		if !testing.Short() || !onDevice(b) {
			testGather[uint64](t, b, 150_000)
			testGather[uint16](t, b, 1)
			testGather[[2]int32](t, b, 50)
		}
	})
}

func testGather[V comparable](t *testing.T, b *backend.Backend, tableLen int) {
	r, src := testkit.Rand(t), make([]V, tableLen)
	for i := range mem.Cast[byte](src) {
		mem.Cast[byte](src)[i] = byte(r.IntN(100))
	}
	for i, n := range []int{0, 1, 71, 72, 1000, 2049, 9, testkit.Size(70_001, 5001)} {
		index := make([]int32, n)
		for j := range index {
			index[j] = int32(r.IntN(tableLen))
		}
		p := placement(i)
		dst := testkit.Place(t, b, p, make([]V, n))
		testkit.Check(t, vec.GatherOn(b, dst, testkit.Place(t, b, p, src), testkit.Place(t, b, p, index)))
		for j, got := range testkit.Download(t, dst) {
			if got != src[index[j]] {
				t.Fatalf("element %d of %d is %v, want %v", j, n, got, src[index[j]])
			}
		}
	}
}

func TestGatherOfPointers(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		dst := make([]string, 3)
		err := vec.GatherOn(b, backend.Wrap(dst), backend.Wrap([]string{"a", "b"}), backend.Wrap([]int32{1, 0, 1}))
		if onDevice(b) {
			testkit.Invalid(t, err, "pointers")
		} else if err != nil || !slices.Equal(dst, []string{"b", "a", "b"}) {
			t.Errorf("got %v, %v", dst, err)
		}
	})
}

func TestGatherNamesTheFirstBadIndex(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		const n = 70_000
		for i, bad := range []int32{-1, 5, math.MinInt32, 5, math.MaxInt32, 6, -1, -7} {
			index, at, p := make([]int32, n), []int{0, n - 1, 40_001}[i%3], placement(i)
			index[n-1], index[at] = 99, bad
			dst := testkit.Place(t, b, p, make([]int32, n))
			err := vec.GatherOn(b, dst, testkit.Place(t, b, p, []int32{1, 2, 3, 4, 5}), testkit.Place(t, b, p, index))
			testkit.Invalid(t, err, fmt.Sprintf("index[%d] is %d,", at, bad))
			if slices.Max(testkit.Download(t, dst)) != 0 {
				t.Error("dst was written")
			}
		}
		testkit.Invalid(t, vec.GatherOn(b, backend.Wrap([]int32{0}), backend.Buffer[int32]{}, testkit.Upload(t, b, []int32{0})), "index[0]")
	})
}
