package sort_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

var benchLengths = []int{4 << 10, 256 << 10, 16 << 20}

// benchSort times a sort, along with the copy that restores its keys.
func benchSort[K sort.Key](b *testing.B, run func(*backend.Backend, backend.Buffer[K], backend.Buffer[int32]) error) {
	for _, n := range benchLengths {
		b.Run(fmt.Sprintf("key=%T/n=%d", K(0), n), func(b *testing.B) {
			data := keygen.Keys[K](keygen.Uniform, n, 1)
			testkit.Bench(b, testkit.Work{Amount: float64(n), Unit: "Gkeys/s"}, func(b *testing.B, be *backend.Backend) func() error {
				input, keys, values := testkit.Upload(b, be, data), testkit.Upload(b, be, data), testkit.Upload(b, be, indices(n))
				return func() error { return errors.Join(backend.Copy(be, keys, input), run(be, keys, values)) }
			})
		})
	}
}

func benchKeys[K sort.Key](b *testing.B) {
	benchSort(b, func(be *backend.Backend, keys backend.Buffer[K], _ backend.Buffer[int32]) error {
		return sort.KeysOn(be, keys, sort.Ascending)
	})
}

func BenchmarkKeys(b *testing.B) {
	benchKeys[uint32](b)
	benchKeys[float32](b)
	benchKeys[uint64](b)
}

func BenchmarkPairs(b *testing.B) {
	benchSort(b, func(be *backend.Backend, keys backend.Buffer[uint32], values backend.Buffer[int32]) error {
		return sort.PairsOn(be, keys, values, sort.Ascending)
	})
}

func BenchmarkLowerBounds(b *testing.B) {
	queries := keygen.Keys[uint32](keygen.Uniform, 1<<20, 2)
	for _, n := range benchLengths {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			keys := keygen.Keys[uint32](keygen.Uniform, n, 1)
			testkit.Check(b, sort.Keys(keys, sort.Ascending))
			testkit.Bench(b, testkit.Work{Amount: float64(len(queries)), Unit: "Gqueries/s"}, func(b *testing.B, be *backend.Backend) func() error {
				tree := newTree(b, be, backend.Wrap(keys))
				dst, qs := testkit.Upload(b, be, make([]int32, len(queries))), testkit.Upload(b, be, queries)
				return func() error { return tree.LowerBoundsBuffer(dst, qs) }
			})
		})
	}
}
