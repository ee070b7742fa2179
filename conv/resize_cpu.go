package conv

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// chunkBytes is the size of the transposed pixels, before and after resampling, that stay in the L1 cache.
	chunkBytes = 16 << 10

	// longestWindow is the most taps in one assembly call, which float32 sums to 16 bits. Longer ones are cut up.
	longestWindow = 1 << 11
)

func resizeCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], across, down scaling) {
	j := resizeJob[T]{isa: cpu.ISA, dst: dst, src: src, lanes: kernel.ColumnRows[T](cpu.ISA)}
	j.across = newTable(cpu.Workers, across)
	defer j.across.free()
	j.down = newTable(cpu.Workers, down)
	defer j.down.free()

	cost := min(down.step()*(float64(j.across.pitch)+across.step())+float64(j.down.pitch), 1<<30)
	j.tiles = newTiling(cpu, dst.shape, floatStrip(2*(j.down.pitch+j.lanes)), int(float64(j.down.pitch+j.lanes/2)/down.step()), int(cost))

	// Whole vectors keep the stores aligned, and bound the share of the source that is transposed twice.
	j.chunk = 1
	if j.across.pitch <= longestWindow/8 {
		before := across.step() // the floats' worth of memory for each output
		if isByte[T]() && kernel.HasPairs(cpu.ISA) {
			j.fixed, before = newPairTable(&j.across, dst.channels), before/2
			defer j.fixed.free()
		}
		fit := float64(chunkBytes/(4*j.lanes*dst.channels)) / (1 + before)
		j.chunk = max(int(fit)/kernel.MaxColumnRows, 1) * kernel.MaxColumnRows
	} else if j.across.pitch <= longestWindow {
		j.chunk = 8
	}
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

// A resizeJob resamples groups of rows horizontally into a ring buffer, and then that vertically. A group is transposed,
// with one row in each lane, so that both directions weigh whole vectors, whatever the pixel's type and channels.
type resizeJob[T Pixel] struct {
	isa          machine.ISA
	dst, src     checkedImage[T]
	across, down table
	fixed        pairTable // in place of across, unless it has no pairs
	tiles        tiling
	lanes        int // the rows in a group
	chunk        int // the output pixels of a row that are made from one transposed piece
}

func (j resizeJob[T]) Run(_, task int) {
	t, channels := j.tiles.tile(task), j.dst.channels
	n, size := (t.x1-t.x0)*channels, min(j.down.pitch, longestWindow)+j.lanes
	rows := newRing[float32](size, n+j.lanes)
	defer rows.free()
	slots := scratch.Get[int64](2 * size) // the ring's rows twice over, so that any window is a slice
	defer slots.Put()
	copy(slots.S[copy(slots.S, rows.rows):], rows.rows)

	before := (min(j.across.spanBound(j.chunk), longestWindow*8)*channels + kernel.MinRowBytes + 2*j.fixed.pairs*channels) * j.lanes
	after := (j.chunk*channels + kernel.MaxColumnRows) * j.lanes
	temp := scratch.Get[float32](before + after + n)
	defer temp.Put()

	next := 0 // the ring holds the rows before it
	for y := t.y0; y < t.y1; y++ {
		first, end := j.down.span(y, y+1)
		if next < first || next-size > first {
			next = first
		}
		out, weights := j.dst.part(t, y), j.down.weights.S[y*j.down.pitch:]
		whole := end-first <= pieceTaps && n >= kernel.MinConvert
		sums := sumsFor(out, temp.S[before+after:])
		for from := first; from < end; from += pieceTaps {
			count := min(end-from, pieceTaps)
			for ; next < from+count; next += j.lanes {
				j.resampleGroup(rows.data, slots.S[next%size:][:j.lanes], next, t, temp.S[:before], temp.S[before:][:after])
			}
			if window := slots.S[from%size:][:count]; whole {
				kernel.ResampleRows(j.isa, out, rows.data, window, weights, j.dst.stride*mem.SizeOf[T]())
			} else {
				kernel.Correlate(j.isa, sums, rows.data, window, weights[from-first:], 1, 1, 0, min(from-first, 1))
			}
		}
		if !whole {
			finish(j.isa, out, sums)
		}
	}
}

// resampleGroup makes the tile's columns of the source rows from y on, at the given places in dst.
func (j *resizeJob[T]) resampleGroup(dst []float32, places []int64, y int, t tile, before, after []float32) {
	var starts [kernel.MaxColumnRows]int64
	rows, channels, across := starts[:j.lanes], j.src.channels, &j.across
	for i := range rows {
		rows[i] = int64(min(y+i, j.src.height-1) * j.src.stride)
	}
	for x := t.x0; x < t.x1; x += j.chunk {
		stop := min(x+j.chunk, t.x1)
		first, end := across.span(x, stop)
		if weights := across.weights.S[x*across.pitch:]; j.fixed.pairs > 0 {
			j.fixed.resample(j.isa, after, mem.Cast[int16](before), mem.Cast[uint8](j.src.Host), j.src.shape, rows, x, stop, end)
		} else if across.pitch <= longestWindow {
			kernel.ResampleColumns(j.isa, after, j.transpose(before, rows, first, end), across.windows.S[2*x:2*stop],
				weights, across.pitch, first, channels, limitOf[T](across.how))
		} else {
			j.resampleLong(after[:channels*j.lanes], before, rows, first, weights[:end-first])
		}
		kernel.FromColumns(j.isa, dst[(x-t.x0)*channels:], after, places, (stop-x)*channels)
	}
}

// transpose returns the pixels from first up to end of the given rows, as columns in temp.
func (j *resizeJob[T]) transpose(temp []float32, rows []int64, first, end int) []float32 {
	lo, hi, least, isa := first*j.src.channels, end*j.src.channels, kernel.MinRowBytes/mem.SizeOf[T](), j.isa
	if j.src.rowLen() < least {
		isa = machine.Portable
	} else if hi-lo < least {
		lo = max(hi-least, 0)
		hi = lo + least
	}
	kernel.ToColumns(isa, temp, j.src.Host[lo:], rows, hi-lo, resizeLead)
	return temp[(first*j.src.channels-lo)*j.lanes:]
}

// resizeLead is the bytes by which prefetches lead along each row of a group.
const resizeLead = 512

// resampleLong makes one pixel, from a window that is too long for float32.
func (j *resizeJob[T]) resampleLong(dst, temp []float32, rows []int64, first int, weights []float32) {
	var sums [maxChannels * kernel.MaxColumnRows]float64
	for k := 0; k < len(weights); k += longestWindow {
		count := min(longestWindow, len(weights)-k)
		window := [...]int64{0, int64(count)}
		kernel.ResampleColumns(j.isa, dst, j.transpose(temp, rows, first+k, first+k+count), window[:], weights[k:], 0, 0, j.src.channels, 0)
		for i, v := range dst {
			sums[i] += float64(v)
		}
	}
	for i := range dst {
		if dst[i] = float32(sums[i]); !isFloat[T]() {
			dst[i] = min(max(dst[i], 0), float32(white[T]()))
		}
	}
}
