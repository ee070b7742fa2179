package vec

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Gather sets dst[i] to src[index[i]]. The length of dst is that of index, and it overlaps neither input. To gather
// the rows of a table, let V be an array; [backend.Cast] gives a buffer that type.
//
// An index outside src is an error that names the first such, and nothing is written.
func Gather[V any](dst, src []V, index []int32) error {
	if isa, ok := dev.ShortCall[*dev.Handle](nil); ok && gatherShortCut(isa, dst, src, index) {
		return nil
	}
	return GatherOn(nil, backend.Wrap(dst), backend.Wrap(src), backend.Wrap(index))
}

// GatherOn is [Gather] on the given backend. On a device V holds no pointers. If the indices are in the device's
// memory, the call waits for their check; a wrapped slice is checked on the host.
func GatherOn[V any](be *backend.Backend, dst, src backend.Buffer[V], index backend.Buffer[int32]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.Gather")
	defer call.Recover(&err)
	from := dev.In(&call, "src", dev.Span[V](src))
	indices := dev.In(&call, "index", dev.Span[int32](index))
	out := dev.Out(&call, "dst", dev.Span[V](dst))
	checkLengths(&call, "dst", dst.Len(), "index", index.Len())
	switch {
	case !call.OK() || index.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		if host := dev.Span[int32](index).Wrapped(); host != nil {
			checkIndices(&call, host, 0, src.Len())
		} else {
			checkIndicesOpenCL(&call, indices, src.Len())
		}
		gatherOpenCL(&call, out, from, indices)
	case call.Kind == dev.Naive:
		if checkIndices(&call, indices.Host, 0, src.Len()) {
			gatherNaive(out.Host, from.Host, indices.Host)
		}
	default:
		if indicesWithin(call.CPU, indices.Host, src.Len()) || checkIndices(&call, indices.Host, 0, src.Len()) {
			gatherCPU(call.CPU, out.Host, from.Host, indices.Host)
		}
	}
	return call.End()
}

// checkIndices reports whether a run of indices, which starts at position first, is within n elements. If not, it
// fails the call.
func checkIndices(call *dev.Call, index []int32, first, n int) bool {
	for i, from := range index {
		if from < 0 || int(from) >= n {
			call.Invalid("index[%d] is %d, outside the %d elements of src", first+i, from, n)
			return false
		}
	}
	return true
}
