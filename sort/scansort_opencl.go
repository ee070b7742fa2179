package sort

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed sort.cl
var sortSource string

const (
	// wantItems is the preferred number of keys that a work-item ranks at once. More amortise the cost of a tile's
	// scans, and fewer leave registers and local memory for more groups.
	wantItems = 19

	// groupsPerUnit is several times the number of groups that a compute unit runs at once, so that no unit idles
	// long at the end of a launch.
	groupsPerUnit = 24
)

// A scanSort is the kernels and the grid for one sort by sort.cl, which runs on any device.
type scanSort[K Key, V any] struct {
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

func newScanSort[K Key, V any](call *dev.Call, n int, codec kernel.Codec) scanSort[K, V] {
	info := call.CL.Info()
	s := scanSort[K, V]{codec: codec, n: n, group: wantGroup}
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
	s.run = mem.CeilDiv(call.CL.PerLaunch(tiles, passCost[K, V](float64(tile), scatterOps)), busy) * tile
	s.groups = mem.CeilDiv(n, s.run)
	s.counts = dev.Temp[uint32](call, deviceDigits*(s.groups+1))
	return s
}

// build compiles the kernels, and returns the largest group up to s.group that they all allow.
func (s *scanSort[K, V]) build(call *dev.Call, items int) int {
	unit, size := valueOptions[V]()
	build := func(name string) *opencl.Kernel {
		return buildFor[K](call, call.CL.Join(codecSource, radixSource, sortSource), name,
			opencl.Define("GROUP", s.group), opencl.Define("ITEMS", items), unit, size)
	}
	s.count, s.scan, s.scatter = build("count"), build("scan"), build("scatter")
	return s.count.Group(s.scan.Group(s.scatter.Group(s.group)))
}

func (s *scanSort[K, V]) pass(call *dev.Call, byteIndex int, dst, src dev.View[K], dstValues, srcValues dev.View[V]) {
	grid, keys := opencl.Grid1(s.groups*s.group, s.group), float64(s.run/s.group)
	n, run, groups, shift := unsigned(s.n), unsigned(s.run), unsigned(s.groups), unsigned(8*byteIndex)
	launch[K](call, s.count, grid.Costing(passCost[K, V](keys, countOps)), s.codec, n, run, groups, shift, src.Arg(), s.counts.Arg())
	call.CL.Launch(s.scan, opencl.Grid1(deviceDigits*s.group, s.group), groups, s.counts.Arg())
	launch[K](call, s.scatter, grid.Costing(passCost[K, V](keys, scatterOps)), s.codec, n, run, groups, shift, s.counts.Arg(),
		dst.Arg(), src.Arg(), flag(dst.Len() > 0), dstValues.Arg(), srcValues.Arg(), flag(srcValues.Len() == 0))
}
