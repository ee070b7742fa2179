package sort

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed topk.cl
var topKSource string

const (
	selectLoads = 8 // the loads that a work-item has in flight

	// A work-item of first_of_parts takes between these many candidates: enough for a pass to make progress, and
	// few enough for its launch to be short.
	minCandidates, maxCandidates = 4, 256

	// maxEntryBytes bounds the local memory of a group, so that several fit a compute unit.
	maxEntryBytes = 24 << 10

	selectOps = 16 // about the instructions for each key
)

func buildSelection[K Key](call *dev.Call, name string) *opencl.Kernel {
	return buildFor[K](call, call.CL.Join(codecSource, topKSource), name, opencl.Define("LOADS", selectLoads))
}

// topKOpenCL keeps the first k of each part of a row, and then of each part of what is left, until that is one part.
func topKOpenCL[K Key](call *dev.Call, index dev.View[int32], keys dev.View[K], cols, k int, codec kernel.Codec) {
	rows, info := index.Len()/k, call.CL.Info()
	first := buildSelection[K](call, "first_of_parts")
	entryBytes := 2 * max(mem.SizeOf[K](), 4)
	room := min(info.LocalMemory-first.LocalMemory-entryBytes, maxEntryBytes)/entryBytes - k
	perItem := min(room/k, maxCandidates)
	if k > first.Group(wantGroup) || perItem < minCandidates {
		topKBySorting(call, index, keys, cols, k, codec)
		return
	}

	var from dev.View[int32]
	for n := cols; call.OK(); {
		// Ranking costs each work-item as many steps as the group has items, so a group is small if k allows it.
		group := first.Group(min(max(4*k, 2*opencl.Warp), wantGroup))
		if rows >= info.ComputeUnits || n <= group*selectLoads {
			group = min(group, first.Group(max(2*k, opencl.Warp, n/maxCandidates)))
		} else if n <= first.Group(wantGroup)*2*selectLoads {
			group = first.Group(wantGroup) // one launch then finishes
		}
		toFill := mem.CeilDiv(n, group) / mem.CeilDiv(8*max(info.ComputeUnits, 1), rows)
		each := min(max(toFill, 2*selectLoads), perItem)
		parts, to := mem.CeilDiv(n, group*each), index
		if parts > 1 {
			to = dev.Temp[int32](call, rows*parts*k)
		}
		each = mem.CeilDiv(mem.CeilDiv(n, parts), group)
		grid := opencl.Grid1(call.Size("the grid", rows, parts, group), group).Costing(opencl.Cost{Ops: selectOps * float64(each+group), Bytes: float64(each * entryBytes)})
		launch[K](call, first, grid, codec, opencl.Index(cols), unsigned(n), unsigned(parts), unsigned(k), flag(n < cols),
			to.Arg(), from.Arg(), keys.Arg(), opencl.Local[byte](max(k*each, group)*entryBytes), opencl.Local[byte](k*entryBytes))
		if parts == 1 {
			return
		}
		from, n = to, parts*k
	}
}

func topKBySorting[K Key](call *dev.Call, index dev.View[int32], keys dev.View[K], cols, k int, codec kernel.Codec) {
	each := func(name string, n int, args ...opencl.Arg) {
		built := buildSelection[K](call, name)
		call.CL.Launch(built, opencl.Grid1(n, built.Group(wantGroup)).Costing(opencl.Cost{Ops: selectOps, Bytes: 8}), args...)
	}
	n := keys.Len()
	perm := dev.Temp[int32](call, n)
	argsortOpenCL(call, perm, keys, codec)
	if n > cols {
		rows := dev.Temp[uint32](call, n)
		each("row_numbers", n, unsigned(n), unsigned(cols), rows.Arg(), perm.Arg())
		pairsOpenCL(call, rows, perm, kernel.Codec{})
	}
	each("first_of_rows", index.Len(), unsigned(index.Len()), unsigned(cols), unsigned(k), index.Arg(), perm.Arg())
}

// kthOpenCL is a radix selection: it finds the k-th word a byte at a time, from a histogram of the words that begin as it does.
func kthOpenCL[K Key](call *dev.Call, keys dev.View[K], k int, codec kernel.Codec) K {
	n := keys.Len()
	if n > math.MaxInt32 {
		call.Unsupported("keys has %d elements, and a device selects among at most %d", n, math.MaxInt32)
	}
	const digits, perItem = 256, 4 * selectLoads
	count := buildSelection[K](call, "count_digit")
	group := count.Group(wantGroup)
	grid := opencl.Grid1(mem.CeilDiv(n, group*perItem)*group, group).Costing(opencl.Cost{Ops: perItem * selectOps, Bytes: float64(perItem * mem.SizeOf[K]())})
	counts, host := dev.Temp[uint32](call, digits), make([]uint32, digits)
	word := func(w uint64) opencl.Arg { return opencl.Value(keyOf[K](&kernel.Codec{}, w)) }

	var mask, prefix uint64
	for shift := 8 * (mem.SizeOf[K]() - 1); shift >= 0; shift -= 8 {
		clear(host)
		dev.Write(call, counts, 0, host)
		launch[K](call, count, grid, codec, unsigned(n), unsigned(group*perItem), unsigned(shift), word(mask), word(prefix), counts.Arg(), keys.Arg())
		dev.Read(call, host, counts, 0)
		digit := 0
		for ; digit < digits-1 && k >= int(host[digit]); digit++ {
			k -= int(host[digit])
		}
		mask, prefix = mask|(digits-1)<<shift, prefix|uint64(digit)<<shift
	}
	return keyOf[K](&codec, prefix)
}
