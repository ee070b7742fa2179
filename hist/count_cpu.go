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

	// runLen is the number of elements that are checked at once for being one repeated pixel. Data shorter than
	// leastRun is counted without that check.
	runLen, leastRun = 128 * kernel.Lanes, 128

	// shortLen is the most elements, and the most bins, of a call that skips the call scope.
	shortLen, shortBins = 2 << 10, 64 << 10

	// shortRow is the length below which a row is not worth a call of the kernel.
	shortRow = 3 * kernel.Lanes
)

// isShort reports whether a histogram's arguments are valid for [dev.ShortCall], and few enough.
func isShort[T Number](counts []uint64, data []T) bool {
	return uint(len(data)-1) < shortLen && uint(len(counts)-1) < shortBins && mem.Apart(counts, data)
}

func countShortCut[T Level](h *dev.Handle, counts []uint64, data []T) bool {
	if _, ok := dev.ShortCall(h); !ok || !isShort(counts, data) {
		return false
	}
	clear(counts)
	if len(data) < leastRun {
		increment(counts, data)
	} else {
		incrementRuns(counts, data)
	}
	return true
}

// incrementRuns is increment, but takes a run of equal values at once, since each increment would wait for the last.
func incrementRuns[T Level](counts []uint64, data []T) {
	for i := range mem.CeilDiv(len(data), runLen) {
		if run := piece(data, i, runLen); !repeats(run, 1) {
			increment(counts, run)
		} else if int(run[0]) < len(counts) {
			counts[run[0]] += uint64(len(run))
		}
	}
}

// repeats reports whether all the pixels of a run are the same.
func repeats[T Level](run []T, channels int) bool {
	return bytes.Equal(mem.Cast[byte](run[channels:]), mem.Cast[byte](run[:len(run)-channels]))
}

// increment counts the data that are below len(counts).
func increment[C uint32 | uint64, T Level | uint32](counts []C, data []T) {
	one := func(v T) {
		if int(v) < len(counts) {
			counts[v]++
		}
	}
	i := 0
	for ; i <= len(data)-8; i += 8 {
		v := (*[8]T)(data[i : i+8])
		a, b, c, d := v[0], v[1], v[2], v[3] // a load may have to wait for the stores before it
		one(a)
		one(b)
		one(c)
		one(d)
		a, b, c, d = v[4], v[5], v[6], v[7]
		one(a)
		one(b)
		one(c)
		one(d)
	}
	for _, v := range data[i:] {
		one(v)
	}
}

func countCPU[T Level](cpu dev.CPU, counts []uint64, data []T, l layout) {
	c := levelCounter[T]{isa: cpu.ISA, counts: counts, data: data, layout: l, lanes: kernel.Lanes, pitch: kernel.Pitch}
	if mem.SizeOf[T]() == 2 {
		// More lanes would not fit the cache. The entry after the last bin takes the outliers.
		c.lanes, c.pitch = max(l.channels, 2), min(len(counts)/l.channels+16, wordPitch)
	}
	n := l.rows * l.rowLen
	if n < 2*c.lanes*c.pitch { // clearing and merging the tables would take longer than they save
		if l.rows == 1 && l.channels == 1 {
			scratch.Clear(counts)
			incrementRuns(counts, data[:n])
		} else {
			countNaive(counts, data, l)
		}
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
	end := min(first+c.rowsPerTask, c.rows)
	if c.rowLen < shortRow {
		c.addColumns(table, first, end)
		return
	}
	for y := first; y < end; y++ {
		part := piece(c.data[y*c.stride:][:c.rowLen], task%c.tasksPerRow, taskLen)
		counted := 0
		for i := range mem.CeilDiv(len(part), runLen) {
			run := piece(part, i, runLen)
			if !repeats(run, c.channels) {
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

// addColumns counts short rows a column at a time, in strips that stay in the L1 cache.
func (c *levelCounter[T]) addColumns(table []uint32, first, end int) {
	const strip = 128
	stride, other := c.stride, (c.lanes/c.channels-1)*c.channels*c.pitch // the channel's last lane takes every other row
	for ; first < end; first += strip {
		rows := c.data[first*stride : (min(first+strip, end)-1)*stride+c.rowLen]
		for x := range c.rowLen {
			even := table[x%c.channels*c.pitch:]
			odd := even[other:][:c.pitch]
			even = even[:len(odd)]
			for i := x; i < len(rows); i += stride {
				even[min(int(rows[i]), len(even)-1)]++
				if i += stride; i >= len(rows) {
					break
				}
				odd[min(int(rows[i]), len(odd)-1)]++
			}
		}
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
	for channel := range c.channels {
		counts := c.counts[channel*bins:][:min(bins, c.pitch)]
		kernel.AddLanesAny(c.isa, counts, table[channel*c.pitch:], c.lanes/c.channels, c.channels*c.pitch)
	}
}

func countWords(table []uint32, data []uint16, lanes, pitch int) {
	if lanes == 2 {
		even, odd := table[:pitch], table[pitch:][:pitch]
		one := func(lane []uint32, v uint16) {
			if int(v) < len(lane) {
				lane[v]++
			}
		}
		for ; len(data) >= 4; data = data[4:] {
			a, b, c, d := data[0], data[1], data[2], data[3]
			one(even, a)
			one(odd, b)
			one(even, c)
			one(odd, d)
		}
	}
	outlier, start := uint16(min(pitch, 1<<16)-1), 0
	for _, v := range data {
		table[start+int(min(v, outlier))]++
		if start += pitch; start == lanes*pitch {
			start = 0
		}
	}
}
