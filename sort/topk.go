package sort

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// TopK takes keys as len(index)/k rows, and sets each k elements of index to the first k that [Argsort] gives for
// that row. So [Descending] finds the greatest keys, the greatest first, and of equal keys the earlier wins. Positions
// count from the start of their row, which has from k to 2³¹-1 keys. A k of 0 needs an empty index, and does nothing.
func TopK[K Key](index []int32, keys []K, k int, o Order) error {
	return TopKOn(nil, backend.Wrap(index), backend.Wrap(keys), k, o)
}

// TopKOn is [TopK] on the given backend.
func TopKOn[K Key](be *backend.Backend, index backend.Buffer[int32], keys backend.Buffer[K], k int, o Order) (err error) {
	call := dev.Begin((*dev.Handle)(be), "sort.TopK")
	defer call.Recover(&err)
	out := dev.Out(&call, "index", dev.Span[int32](index))
	ks := dev.In(&call, "keys", dev.Span[K](keys))
	checkOrder(&call, o)
	cols := rowLength(&call, index.Len(), keys.Len(), k)
	switch {
	case !call.OK() || index.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		topKOpenCL(&call, out, ks, cols, k, stableCodec[K](o))
	case call.Kind == dev.Naive:
		topKNaive(out.Host, ks.Host, cols, k, o)
	default:
		topKCPU(call.CPU, out.Host, ks.Host, cols, k, o)
	}
	return call.End()
}

// rowLength checks the sizes of a TopK, and returns the number of keys in a row.
func rowLength(call *dev.Call, results, keys, k int) int {
	switch {
	case results == 0 && (k == 0 || k > 0 && keys == 0):
	case k <= 0 || results%k != 0:
		call.Invalid("k is %d, which does not cut the %d elements of index into rows", k, results)
	case results == 0 || keys%(results/k) != 0:
		call.Invalid("keys has %d elements, which is no multiple of the %d rows of index", keys, results/k)
	case keys < results:
		call.Invalid("k is %d, more than the %d keys of a row", k, keys/(results/k))
	default:
		checkIndexable(call, "a row of keys", keys/(results/k))
		return keys / (results / k)
	}
	return 0
}

// Kth returns the key that [Keys] would put at position k, counting from 0, in time that is linear in their number.
// It leaves keys as they are. The median is at len(keys)/2, and the 99th percentile at 99*(len(keys)-1)/100.
func Kth[K Key](keys []K, k int, o Order) (K, error) { return KthOn(nil, backend.Wrap(keys), k, o) }

// KthOn is [Kth] on the given backend.
func KthOn[K Key](be *backend.Backend, keys backend.Buffer[K], k int, o Order) (key K, err error) {
	call := dev.Begin((*dev.Handle)(be), "sort.Kth")
	defer call.Recover(&err)
	ks := dev.In(&call, "keys", dev.Span[K](keys))
	checkOrder(&call, o)
	if k < 0 || k >= keys.Len() {
		call.Invalid("k is %d, outside the %d keys", k, keys.Len())
	}
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		key = kthOpenCL(&call, ks, k, losslessCodec[K](o))
	case call.Kind == dev.Naive:
		key = kthNaive(ks.Host, k, o)
	default:
		key = kthCPU(call.CPU, ks.Host, k, o)
	}
	if err := call.End(); err != nil {
		return 0, err
	}
	return key, nil
}
