package sort

import (
	_ "embed"
	"math"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed radix.cl
var radixSource string

const (
	deviceDigits = 256 // DIGITS in radix.cl

	// These estimate the instructions for each key in a pass, local memory accesses included.
	countOps, scatterOps = 40, 120
)

// A deviceSort is a radix sort of one array, from the lowest byte up.
type deviceSort[K Key, V any] struct {
	onesweep onesweep[K, V]
	scanSort scanSort[K, V] // if the device cannot run the other
}

// pass sorts by one byte. It drops the keys if dst is empty, and numbers the values if srcValues is.
func (s *deviceSort[K, V]) pass(call *dev.Call, byteIndex int, dst, src dev.View[K], dstValues, srcValues dev.View[V]) {
	if s.onesweep.sweep != nil {
		s.onesweep.pass(call, byteIndex, dst, src, dstValues, srcValues)
	} else {
		s.scanSort.pass(call, byteIndex, dst, src, dstValues, srcValues)
	}
}

func newDeviceSort[K Key, V any](call *dev.Call, keys dev.View[K], codec kernel.Codec) deviceSort[K, V] {
	if keys.Len() > math.MaxInt32 {
		call.Unsupported("keys has %d elements, and a device sorts at most %d", keys.Len(), math.MaxInt32)
	}
	if s, ok := newOnesweep[K, V](call, keys, codec); ok {
		return deviceSort[K, V]{onesweep: s}
	}
	return deviceSort[K, V]{scanSort: newScanSort[K, V](call, keys.Len(), codec)}
}

// valueOptions returns the macros by which radix.cl knows V.
func valueOptions[V any]() (unit, size opencl.Option) {
	var value V
	unit = opencl.DefineType[uint32]("VALUE_UNIT")
	if mem.SizeOf[V]() > 0 && unsafe.Alignof(value) < 4 {
		unit = opencl.DefineType[uint8]("VALUE_UNIT")
	}
	return unit, opencl.Define("VALUE_BYTES", mem.SizeOf[V]())
}

// passCost returns the cost of one launch over so many keys.
func passCost[K Key, V any](keys, ops float64) opencl.Cost {
	return opencl.Cost{Ops: keys * ops, Bytes: 2 * keys * float64(mem.SizeOf[K]()+mem.SizeOf[V]())}
}

func pairsOpenCL[K Key, V any](call *dev.Call, keys dev.View[K], values dev.View[V], codec kernel.Codec) {
	if !dev.OpenCL {
		return // Unlike the callers' case, this spares the compiler the device's sorts for each K and V.
	}
	n, s := keys.Len(), newDeviceSort[K, V](call, keys, codec)
	ks := [2]dev.View[K]{keys, dev.Temp[K](call, n)}
	var vs [2]dev.View[V]
	if mem.SizeOf[V]() > 0 {
		vs = [2]dev.View[V]{values, dev.Temp[V](call, n)}
	}
	for i := range mem.SizeOf[K]() {
		s.pass(call, i, ks[1-i%2], ks[i%2], vs[1-i%2], vs[i%2])
	}
	if mem.SizeOf[K]() == 1 { // an odd number of passes ends in the copies
		dev.Copy(call, ks[0], ks[1])
		dev.Copy(call, vs[0], vs[1])
	}
}

func argsortOpenCL[K Key](call *dev.Call, perm dev.View[int32], keys dev.View[K], codec kernel.Codec) {
	if !dev.OpenCL {
		return // as in pairsOpenCL
	}
	n, s := keys.Len(), newDeviceSort[K, int32](call, keys, codec)
	last := mem.SizeOf[K]() - 1
	var ks [2]dev.View[K]
	for i := range min(last, len(ks)) {
		ks[i] = dev.Temp[K](call, n)
	}
	perms := [2]dev.View[int32]{perm}
	if last > 0 {
		perms[1] = dev.Temp[int32](call, n)
	}
	var indices dev.View[int32]
	for i := range last {
		s.pass(call, i, ks[i%2], keys, perms[(last-i)%2], indices)
		keys, indices = ks[i%2], perms[(last-i)%2]
	}
	s.pass(call, last, dev.View[K]{}, keys, perm, indices)
}
