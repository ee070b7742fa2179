package hist

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// binLanes is the number of counters for each bin. Consecutive elements use different ones, so that equal values
	// do not stall on each other's increments.
	binLanes = 4

	// maxLanedBins is the most bins for which so many counters fit a cache. Beyond it, cache misses cost more than
	// the stalls.
	maxLanedBins = 1 << 14
)

func binsCPU[T Number](cpu dev.CPU, counts []uint64, data []T, rule binning) {
	scratch.Clear(counts)
	c := binCounter[T]{counts: counts, data: data, locator: newLocator[T](cpu.ISA, rule), lanes: 1}
	defer c.free()
	if len(counts) <= maxLanedBins {
		c.lanes = binLanes
	}
	switch {
	case len(c.cuts) == 0:
	case mem.SizeOf[T]() == 1:
		binLevels(cpu, counts, mem.Cast[uint8](data), c.typedEdges)
	case mem.SizeOf[T]() == 2 && len(data) >= 16<<16:
		binLevels(cpu, counts, mem.Cast[uint16](data), c.typedEdges)
	default:
		accumulate(cpu, len(data), mem.CeilDiv(len(data), taskLen), c.slots()*c.lanes, c)
	}
}

// binLevels counts each value of a small integer type, given as its bits, and then bins those counts.
func binLevels[T Number, L Level](cpu dev.CPU, counts []uint64, data []L, r typedEdges[T]) {
	levels := scratch.Get[uint64](1 << (8 * mem.SizeOf[L]()))
	defer levels.Put()
	countCPU(cpu, levels.S, data, layout{rows: 1, rowLen: len(data), channels: 1})
	bin := 0
	for v := int(r.cuts[0]); v <= int(r.top); v++ {
		for bin+1 < len(r.cuts) && int(r.cuts[bin+1]) <= v {
			bin++
		}
		counts[bin] += levels.S[L(v)]
	}
}

type binCounter[T Number] struct {
	counts []uint64
	data   []T
	locator[T]
	lanes int
}

func (c binCounter[T]) add(table []uint32, task int) {
	var b batch
	data := piece(c.data, task, taskLen)
	for i := range mem.CeilDiv(len(data), batchLen) {
		bins := c.locate(&b, piece(data, i, batchLen))
		for laned := c.lanes == binLanes; laned && len(bins) >= binLanes; bins = bins[binLanes:] {
			b0, b1, b2, b3 := int(bins[0]), int(bins[1]), int(bins[2]), int(bins[3])
			table[b0*binLanes]++
			table[b1*binLanes+1]++
			table[b2*binLanes+2]++
			table[b3*binLanes+3]++
		}
		for _, bin := range bins {
			table[int(bin)*c.lanes]++
		}
	}
}

func (c binCounter[T]) merge(table []uint32) {
	for bin := range c.slots() - 1 {
		for _, n := range table[bin*c.lanes:][:c.lanes] {
			c.counts[bin] += uint64(n)
		}
	}
}
