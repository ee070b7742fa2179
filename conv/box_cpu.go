package conv

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// boxCost is the cost of one element, in multiply-adds.
	boxCost = 8

	// callLen is the most elements in one assembly call of a filter with few taps.
	callLen = 1 << 16

	// boxStrip is the size of a line of sums, in bytes. Five of them stay in the L2 cache, and shorter ones suit the
	// prefetcher less.
	boxStrip = 64 << 10
)

func boxCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], radius int, border Border) {
	switch size := 2*radius + 1; {
	case isFloat[T]():
		boxFloatsCPU(cpu, asFloats(dst), asFloats(src), size, border)
	case isByte[T]() && size*size*math.MaxUint8 <= math.MaxUint16:
		boxIntegersCPU[int16](cpu, dst, src, size, border)
	default:
		boxIntegersCPU[int32](cpu, dst, src, size, border)
	}
}

type boxSum interface{ int16 | int32 }

func boxIntegersCPU[A boxSum, T Pixel](cpu dev.CPU, dst, src checkedImage[T], size int, border Border) {
	// The rows before a band are only added, which costs a quarter as much as the rest.
	tiles := lineTiling(cpu, src.shape, border, boxStrip/mem.SizeOf[A](), size, size/4, boxCost)
	parallel.For(tiles.workers, tiles.tasks(), boxJob[A, T]{cpu.ISA, tiles, dst, src, size, border})
}

// A boxJob keeps running sums of the window's columns, and takes differences of the prefix sums along those. The sums
// are of type A and may wrap around, but each square's is exact.
type boxJob[A boxSum, T Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	dst, src checkedImage[T]
	size     int
	border   Border
}

func (j boxJob[A, T]) Run(_, task int) {
	t, r, channels := j.tiles.tile(task), j.size/2, j.src.channels
	layout := newLineLayout(j.src.shape, t, j.size, j.border)
	defer layout.free()
	rows := newRowSource(j.src, &layout, j.border)
	defer rows.free()

	// Each line follows a pixel of zeros, which is the first prefix sum. Its inside starts on a cache line.
	align := scratch.Align / mem.SizeOf[A]()
	lead := roundUp(layout.at+channels, align) - layout.at
	pitch := roundUp(lead+layout.len+align, align) | align
	block := scratch.Get[A]((kernel.ScanRows + 1) * pitch)
	defer block.Put()
	scratch.Clear(block.S)
	line := func(i int) []A { return block.S[i*pitch+lead:] }
	columns := func(i int) []A { return line(i)[layout.at:][:layout.inside()] }

	sums, spare := columns(kernel.ScanRows), columns(0)
	for y := t.y0 - r; y < t.y0+r; y++ { // an even number of rows, so sums ends where it began
		slide(j.isa, spare, sums, rows.row(y), rows.zeros.S, rows.row(y+1))
		sums, spare = spare, sums
	}
	leaving := rows.zeros.S
	for y := t.y0; y < t.y1; y += kernel.ScanRows {
		count, above := min(kernel.ScanRows, t.y1-y), sums
		for i := range count {
			slide(j.isa, columns(i), above, rows.row(y+i+r), leaving, rows.row(y+i+r+1))
			extend(line(i), &layout)
			above, leaving = columns(i), rows.row(y+i-r)
		}
		mem.Copy(sums, above)
		if float64(j.size*j.size)*white[T]() > math.MaxInt32 {
			for i := range count * channels {
				longMeans(j.dst.part(t, y+i/channels)[i%channels:], mem.Cast[int32](line(i / channels))[i%channels:], j.size, channels)
			}
			continue
		}
		if !j.isSmall() {
			kernel.Scan(j.isa, line(0), pitch, layout.len, channels)
		}
		for i := range count {
			j.means(j.dst.part(t, y+i), block.S[i*pitch+lead-channels:])
		}
	}
}

func slide[A boxSum, T Pixel](isa machine.ISA, dst, sums []A, entering, leaving, ahead []T) {
	for x := 0; x < len(dst); x += callLen {
		part := dst[x:min(x+callLen, len(dst))]
		switch isa := converter(isa, len(part)); {
		case mem.SizeOf[A]() == 2:
			kernel.SlideBytes(isa, mem.Cast[int16](part), mem.Cast[int16](sums[x:]), mem.Cast[uint8](entering[x:]), mem.Cast[uint8](leaving[x:]), mem.Cast[uint8](ahead[x:]))
		case isByte[T]():
			kernel.Slide(isa, mem.Cast[int32](part), mem.Cast[int32](sums[x:]), mem.Cast[uint8](entering[x:]), mem.Cast[uint8](leaving[x:]), mem.Cast[uint8](ahead[x:]))
		default:
			kernel.Slide(isa, mem.Cast[int32](part), mem.Cast[int32](sums[x:]), mem.Cast[uint16](entering[x:]), mem.Cast[uint16](leaving[x:]), mem.Cast[uint16](ahead[x:]))
		}
	}
}

// isSmall reports whether adding up a square's columns is quicker than prefix sums.
func (j *boxJob[A, T]) isSmall() bool { return isByte[T]() && j.size/2 <= kernel.MaxSmallRadius }

// means fills dst from a line and the pixel before it, and prefetches the row below.
func (j *boxJob[A, T]) means(dst []T, prefixes []A) {
	gap, scale := j.size*j.dst.channels, 1/float32(j.size*j.size)
	for x := 0; x < len(dst); x += callLen {
		part := dst[x:min(x+callLen, len(dst))]
		switch isa := converter(j.isa, len(part)); {
		case j.isSmall():
			kernel.SmallMeans(isa, mem.Cast[uint8](part), mem.Cast[int16](prefixes[x+j.dst.channels:]), j.dst.channels, j.size/2, j.dst.stride)
		case mem.SizeOf[A]() == 2:
			kernel.ScaleDifferenceBytes(isa, mem.Cast[uint8](part), mem.Cast[int16](prefixes[x:]), gap, scale, j.dst.stride)
		case isByte[T]():
			kernel.ScaleDifference(isa, mem.Cast[uint8](part), mem.Cast[int32](prefixes[x:]), gap, scale, j.dst.stride)
		default:
			kernel.ScaleDifference(isa, mem.Cast[uint16](part), mem.Cast[int32](prefixes[x:]), gap, scale, j.dst.stride)
		}
	}
}

// longMeans is for squares whose sums overflow an int32. It sets every step-th element of dst, given the sums of columns.
func longMeans[T Pixel](dst []T, columns []int32, size, step int) {
	const point = 47 // leaves 16 bits for the mean and one for its rounding
	area := int64(size * size)
	reciprocal := (1<<point + area/2) / area
	var sum int64
	for i := range size - 1 {
		sum += int64(columns[i*step])
	}
	entering, leaving := columns[(size-1)*step:][:len(dst)], columns[:len(dst)]
	for i := uint(0); i < uint(len(dst)); i += uint(step) {
		mean := (sum + int64(entering[i])) * reciprocal
		dst[i] = T((mean + 1<<(point-1)) >> point)
		sum += int64(entering[i] - leaving[i])
	}
}
