package sort

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed onesweep.cl
var onesweepSource string

// A onesweep is the state of one sort by onesweep.cl.
type onesweep[K Key, V any] struct {
	codec    kernel.Codec
	sweep    *opencl.Kernel
	n, tiles int
	sweepTile
	totals   dev.View[uint32]
	statuses dev.View[uint32] // two sets, which the passes use in turn
}

// A sweepTile is the work-items of a group, and the keys of each.
type sweepTile struct{ group, items int }

// sweepTileFor returns a device's tile. On an H200 no other is more than 3% faster, for any type or length.
func sweepTileFor(info *opencl.Info) sweepTile {
	if info.MaxGroup < 256 {
		return sweepTile{64, 5}
	}
	return sweepTile{256, 16}
}

// newOnesweep starts a sort by counting the keys' digits. It reports false if the device cannot run onesweep.cl.
func newOnesweep[K Key, V any](call *dev.Call, keys dev.View[K], codec kernel.Codec) (s onesweep[K, V], ok bool) {
	info := call.CL.Info()
	if !info.ForwardProgress {
		return s, false
	}
	t := sweepTileFor(info)
	unit, size := valueOptions[V]()
	build := func(name string) *opencl.Kernel {
		return tryFor[K](call, call.CL.Join(codecSource, radixSource, onesweepSource), name, t.group, opencl.Define("ITEMS", t.items), unit, size)
	}
	count, sweep := build("count_all"), build("sweep")
	if count == nil || sweep == nil {
		return s, false
	}
	tile := t.group * t.items
	s = onesweep[K, V]{codec: codec, sweep: sweep, n: keys.Len(), tiles: mem.CeilDiv(keys.Len(), tile), sweepTile: t}
	s.totals = dev.Temp[uint32](call, mem.SizeOf[K]()*(deviceDigits+1))
	s.statuses = dev.Temp[uint32](call, 2*s.tiles*deviceDigits)
	dev.Fill(call, s.totals, 0)

	each := mem.CeilDiv(call.CL.PerLaunch(s.tiles, passCost[K, V](float64(tile), countOps)), countsPerUnit*info.ComputeUnits)
	grid := opencl.Grid1(mem.CeilDiv(s.tiles, each)*t.group, t.group).Costing(passCost[K, V](float64(each*t.items), countOps))
	launch[K](call, count, grid, codec, unsigned(s.n), unsigned(each*tile), keys.Arg(), s.totals.Arg(), s.statuses.Arg())
	return s, true
}

// countsPerUnit is the number of groups for each compute unit that count digits. Each adds its histograms to the totals.
const countsPerUnit = 8

func (s *onesweep[K, V]) pass(call *dev.Call, byteIndex int, dst, src dev.View[K], dstValues, srcValues dev.View[V]) {
	set := s.tiles * deviceDigits
	launch[K](call, s.sweep, opencl.Grid1(s.tiles*s.group, s.group).Costing(passCost[K, V](float64(s.items), scatterOps)), s.codec,
		unsigned(s.n), unsigned(byteIndex), s.totals.Arg(), s.statuses.ArgAt(byteIndex%2*set), s.statuses.ArgAt((1-byteIndex%2)*set),
		dst.Arg(), src.Arg(), flag(dst.Len() > 0), dstValues.Arg(), srcValues.Arg(), flag(srcValues.Len() == 0))
}
