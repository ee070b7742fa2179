package hist

import (
	"bytes"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/hist"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A table has several lanes, each a whole histogram, as kernel.Table explains.
const (
	wordPitch = 1<<16 + 16

	// runLen is the number of elements that are checked at once for being one repeated pixel.
	runLen = 128 * kernel.Lanes
)

func countCPU[T Level](cpu dev.CPU, counts []uint64, data []T, l layout) {
	c := levelCounter[T]{isa: cpu.ISA, counts: counts, data: data, layout: l, lanes: kernel.Lanes, pitch: kernel.Pitch}
	if mem.SizeOf[T]() == 2 {
		// More lanes would not fit the cache. The entry after the last bin takes the outliers.
		c.lanes, c.pitch = max(l.channels, 2), min(len(counts)/l.channels+16, wordPitch)
	}
	n := l.rows * l.rowLen
	if n < c.lanes*c.pitch {
		countNaive(counts, data, l) // clearing the tables would take longer
		return
	}
	c.rowsPerTask, c.tasksPerRow = max(taskLen/l.rowLen, 1), mem.CeilDiv(l.rowLen, taskLen)
	scratch.Clear(counts)
	accumulate(cpu, n, mem.CeilDiv(l.rows, c.rowsPerTask)*c.tasksPerRow, c.lanes*c.pitch, c)
}

// A levelCounter's task is a few short rows, or part of a long one.
type levelCounter[T Level] struct {
	isa    machine.ISA
	counts []uint64
	data   []T
	layout
	lanes, pitch             int
	rowsPerTask, tasksPerRow int
}

func (c levelCounter[T]) add(table []uint32, task int) {
	first := task / c.tasksPerRow * c.rowsPerTask
	for y := first; y < min(first+c.rowsPerTask, c.rows); y++ {
		part := piece(c.data[y*c.stride:][:c.rowLen], task%c.tasksPerRow, taskLen)
		counted := 0
		for i := range mem.CeilDiv(len(part), runLen) {
			run := piece(part, i, runLen)
			if !bytes.Equal(mem.Cast[byte](run[c.channels:]), mem.Cast[byte](run[:len(run)-c.channels])) {
				continue
			}
			if counted < i*runLen {
				c.addEach(table, part[counted:i*runLen])
			}
			for lane, v := range run[:c.channels] {
				table[lane*c.pitch+min(int(v), c.pitch-1)] += uint32(len(run) / c.channels)
			}
			counted = i*runLen + len(run)
		}
		c.addEach(table, part[counted:])
	}
}

// addEach counts whole pixels one by one.
func (c *levelCounter[T]) addEach(table []uint32, data []T) {
	switch {
	case mem.SizeOf[T]() == 2:
		countWords(table, mem.Cast[uint16](data), c.lanes, c.pitch)
	case c.channels == 1:
		kernel.Count(c.isa, (*kernel.Table)(unsafe.Pointer(&table[0])), mem.Cast[uint8](data))
	default:
		kernel.CountInLanes((*kernel.Table)(unsafe.Pointer(&table[0])), mem.Cast[uint8](data))
	}
}

func (c levelCounter[T]) merge(table []uint32) {
	bins := len(c.counts) / c.channels
	for lane := range c.lanes {
		counts := c.counts[lane%c.channels*bins:][:bins]
		for v, n := range table[lane*c.pitch:][:min(bins, c.pitch)] {
			counts[v] += uint64(n)
		}
	}
}

func countWords(table []uint32, data []uint16, lanes, pitch int) {
	outlier, start := uint16(min(pitch, 1<<16)-1), 0
	for _, v := range data {
		table[start+int(min(v, outlier))]++
		if start += pitch; start == lanes*pitch {
			start = 0
		}
	}
}
