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

//go:embed sort.cl
var sortSource string

const (
	deviceDigits = 256 // DIGITS in sort.cl

	// wantItems is the preferred number of keys that a work-item ranks at once. More amortise the cost of a tile's
	// scans, and fewer leave registers and local memory for more groups.
	wantItems = 19

	// groupsPerUnit is several times the number of groups that a compute unit runs at once, so that no unit idles
	// long at the end of a launch.
	groupsPerUnit = 24

	// These estimate the instructions for each key in a pass, local memory accesses included.
	countOps, scatterOps = 40, 120
)

// A deviceSort is the kernels and the grid for one sort.
type deviceSort[K Key, V any] struct {
	codec                kernel.Codec
	count, scan, scatter *opencl.Kernel
	n, group, groups     int
	run                  int // keys for each group
	counts               dev.View[uint32]
}

// localBytes returns an upper bound on the local memory that scatter declares.
func localBytes[K Key](group, items int) int {
	const counters, scanScratch = 9, 2 // uints for each work-item
	return group*(items*mem.SizeOf[K]()+4*(max(items, counters)+scanScratch)) + 4*deviceDigits + 64
}

func newDeviceSort[K Key, V any](call *dev.Call, n int, codec kernel.Codec) deviceSort[K, V] {
	if n > math.MaxInt32 {
		call.Unsupported("keys has %d elements, and a device sorts at most %d", n, math.MaxInt32)
	}
	info := call.CL.Info()
	s := deviceSort[K, V]{codec: codec, n: n, group: wantGroup}
	for s.group > 1 && (s.group > min(info.MaxGroup, info.MaxGroupDims[0]) || localBytes[K](s.group, 7) > info.LocalMemory) {
		s.group /= 2
	}
	items := wantItems
	for items > 1 && localBytes[K](s.group, items) > info.LocalMemory {
		items -= 2
	}
	for allowed := s.build(call, items); allowed < s.group; allowed = s.build(call, items) {
		s.group = allowed
	}

	tile := s.group * items
	tiles, busy := mem.CeilDiv(n, tile), groupsPerUnit*max(info.ComputeUnits, 1)
	s.run = mem.CeilDiv(call.CL.PerLaunch(tiles, s.cost(float64(tile), scatterOps)), busy) * tile
	s.groups = mem.CeilDiv(n, s.run)
	s.counts = dev.Temp[uint32](call, deviceDigits*(s.groups+1))
	return s
}

// cost returns the cost of one launch over so many keys.
func (s *deviceSort[K, V]) cost(keys, ops float64) opencl.Cost {
	return opencl.Cost{Ops: keys * ops, Bytes: 2 * keys * float64(mem.SizeOf[K]()+mem.SizeOf[V]())}
}

// build compiles the kernels, and returns the largest group up to s.group that they all allow.
func (s *deviceSort[K, V]) build(call *dev.Call, items int) int {
	var value V
	unit, unitSize := opencl.DefineType[uint32]("VALUE_UNIT"), 4
	if mem.SizeOf[V]() > 0 && unsafe.Alignof(value) < 4 {
		unit, unitSize = opencl.DefineType[uint8]("VALUE_UNIT"), 1
	}
	build := func(name string) *opencl.Kernel {
		return buildFor[K](call, call.CL.Join(codecSource, sortSource), name,
			opencl.Define("GROUP", s.group), opencl.Define("ITEMS", items), unit, opencl.Define("VALUE_UNITS", mem.SizeOf[V]()/unitSize))
	}
	s.count, s.scan, s.scatter = build("count"), build("scan"), build("scatter")
	return s.count.Group(s.scan.Group(s.scatter.Group(s.group)))
}

// pass sorts by one byte. It drops the keys if dst is empty, and numbers the values if srcValues is.
func (s *deviceSort[K, V]) pass(call *dev.Call, byteIndex int, dst, src dev.View[K], dstValues, srcValues dev.View[V]) {
	grid, keys := opencl.Grid1(s.groups*s.group, s.group), float64(s.run/s.group)
	n, run, groups, shift := unsigned(s.n), unsigned(s.run), unsigned(s.groups), unsigned(8*byteIndex)
	launch[K](call, s.count, grid.Costing(s.cost(keys, countOps)), s.codec, n, run, groups, shift, src.Arg(), s.counts.Arg())
	call.CL.Launch(s.scan, opencl.Grid1(deviceDigits*s.group, s.group), groups, s.counts.Arg())
	launch[K](call, s.scatter, grid.Costing(s.cost(keys, scatterOps)), s.codec, n, run, groups, shift, s.counts.Arg(),
		dst.Arg(), src.Arg(), flag(dst.Len() > 0), dstValues.Arg(), srcValues.Arg(), flag(srcValues.Len() == 0))
}

func pairsOpenCL[K Key, V any](call *dev.Call, keys dev.View[K], values dev.View[V], codec kernel.Codec) {
	s := newDeviceSort[K, V](call, keys.Len(), codec)
	ks := [2]dev.View[K]{keys, dev.Temp[K](call, s.n)}
	var vs [2]dev.View[V]
	if mem.SizeOf[V]() > 0 {
		vs = [2]dev.View[V]{values, dev.Temp[V](call, s.n)}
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
	s := newDeviceSort[K, int32](call, keys.Len(), codec)
	last := mem.SizeOf[K]() - 1
	var ks [2]dev.View[K]
	for i := range min(last, len(ks)) {
		ks[i] = dev.Temp[K](call, s.n)
	}
	perms := [2]dev.View[int32]{perm}
	if last > 0 {
		perms[1] = dev.Temp[int32](call, s.n)
	}
	var indices dev.View[int32]
	for i := range last {
		s.pass(call, i, ks[i%2], keys, perms[(last-i)%2], indices)
		keys, indices = ks[i%2], perms[(last-i)%2]
	}
	s.pass(call, last, dev.View[K]{}, keys, perm, indices)
}
