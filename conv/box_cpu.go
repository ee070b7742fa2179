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
	// boxBand is the least height of a band. Each begins by summing a window's rows afresh.
	boxBand = 64

	// boxCost is the cost of one element, in multiply-adds.
	boxCost = 32

	// slideLen is the most elements in one assembly call.
	slideLen = 1 << 16
)

// boxCPU sums the window's columns, and then sums along them. For integers both are running sums, which are exact.
// The bands do not depend on the workers, since the order in which floats are added depends on where a band starts.
func boxCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], radius int, border Border) {
	j := boxJob[T]{cpu.ISA, dst, src, radius, max(boxBand, radius), border}
	workers := parallel.Workers(cpu.Workers, int64(src.rowLen())*int64(src.height)*boxCost, workGrain)
	parallel.For(workers, mem.CeilDiv(src.height, j.band), j)
}

type boxJob[T Pixel] struct {
	isa          machine.ISA
	dst, src     checkedImage[T]
	radius, band int
	border       Border
}

func (j boxJob[T]) Run(_, task int) {
	zeros := scratch.Get[T](j.src.rowLen())
	defer zeros.Put()
	clear(zeros.S)
	row := func(y int) []T {
		if y = j.border.locate(y, j.src.height); y < 0 {
			return zeros.S
		}
		return j.src.row(y)
	}
	y0 := task * j.band
	y1 := y0 + min(j.band, j.src.height-y0)
	if isFloat[T]() {
		j.floats(y0, y1, row)
	} else {
		j.integers(y0, y1, row, zeros.S)
	}
}

func (j *boxJob[T]) integers(y0, y1 int, row func(y int) []T, zeros []T) {
	r, channels := j.radius, j.src.channels
	line := scratch.Get[int32](j.src.rowLen() + 2*r*channels)
	prefixes := scratch.Get[int32](len(line.S) + channels)
	defer line.Put()
	defer prefixes.Put()
	columns := line.S[r*channels:][:j.src.rowLen()]
	clear(columns)
	for y := y0 - r; y < y0+r; y++ {
		slideIntegers(j.isa, columns, row(y), zeros)
	}
	leaving := zeros
	for y := y0; y < y1; y++ {
		slideIntegers(j.isa, columns, row(y+r), leaving)
		leaving = row(y - r)
		extend(line.S, j.src.shape, r, j.border)
		if size := 2*r + 1; float64(size*size)*white[T]() <= math.MaxInt32 {
			prefixMeans(j.isa, j.dst.row(y), line.S, prefixes.S, size, channels)
		} else {
			for c := range channels {
				integerMeans(j.dst.row(y)[c:], line.S[c:], size, channels)
			}
		}
	}
}

func slideIntegers[T Pixel](isa machine.ISA, sums []int32, entering, leaving []T) {
	for len(sums) > 0 {
		n := min(len(sums), slideLen)
		if n > kernel.MinConvert {
			n -= n % kernel.MinConvert
		}
		if isByte[T]() {
			kernel.Slide(converter(isa, n), sums[:n], mem.Cast[uint8](entering), mem.Cast[uint8](leaving))
		} else {
			kernel.Slide(converter(isa, n), sums[:n], mem.Cast[uint16](entering), mem.Cast[uint16](leaving))
		}
		sums, entering, leaving = sums[n:], entering[n:], leaving[n:]
	}
}

// prefixMeans sets dst to the means of squares whose sums fit an int32, given the sums of their columns.
// The prefix sums may wrap around, and their differences are still right.
func prefixMeans[T Pixel](isa machine.ISA, dst []T, columns, prefixes []int32, size, step int) {
	clear(prefixes[:step])
	for c := range step {
		prefixSums(prefixes[step+c:], columns[c:], uint(step))
	}
	for x := 0; x < len(dst); x += slideLen {
		part, scale := dst[x:min(x+slideLen, len(dst))], 1/float32(size*size)
		if isByte[T]() {
			kernel.ScaleDifference(converter(isa, len(part)), mem.Cast[uint8](part), prefixes[x:], size*step, scale)
		} else {
			kernel.ScaleDifference(converter(isa, len(part)), mem.Cast[uint16](part), prefixes[x:], size*step, scale)
		}
	}
}

// prefixSums sets every step-th element of sums to the sum of those of values up to it. It is not inlined, because
// its loop would then spill registers.
//
//go:noinline
func prefixSums(sums, values []int32, step uint) {
	sums = sums[:len(values)]
	var sum int32
	for i := uint(0); i < uint(len(values)); i += step {
		sum += values[i]
		sums[i] = sum
	}
}

// integerMeans, for sums of any size, sets every step-th element of dst to the mean of a square, given the sums of its columns.
func integerMeans[T Pixel](dst []T, columns []int32, size, step int) {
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

// extend fills the radius pixels at either end of line from the row between them.
func extend[A int32 | float64](line []A, s shape, radius int, border Border) {
	for _, first := range [...]int{-radius, s.width} {
		for x := first; x < first+radius; x++ {
			pixel, at := line[(x+radius)*s.channels:][:s.channels], border.beyond(x, s.width)
			for c := range pixel {
				pixel[c] = 0
				if at >= 0 {
					pixel[c] = line[(at+radius)*s.channels+c]
				}
			}
		}
	}
}
