package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// fourStep is the four-step FFT (Bailey, 1990), which treats a line as a matrix. It transforms the columns,
// multiplies by twiddles, transposes, and transforms the columns again. The first three steps happen while a strip
// is in the cache, so the data crosses memory twice. The workers share the strips.
type fourStep[T Float] struct {
	*columns[T]
	layout  stripLayout
	twiddle twiddleTranspose[T]
	second  *columnAxis[T]
}

func newFourStep[T Float](isa machine.ISA, rows, cols int) *fourStep[T] {
	first := newColumns[T](isa, rows, false)
	lanes := first.lanes()
	firstColumn := func(i int) int { return min(i*lanes, cols-lanes) }
	return &fourStep[T]{
		columns: first,
		layout:  first.chooseStrips(2 * cols),
		twiddle: newTwiddleTranspose(first, rows*cols, rows, mem.CeilDiv(cols, lanes), 1, firstColumn),
		second:  newColumnAxis[T](isa, axis{cols, rows}),
	}
}

func (f *fourStep[T]) transform(workers int, dst, src []T, g scaling[T]) {
	line := f.n * f.layout.width
	var temp scratch.Block[T]
	if mem.SameStart(dst, src) {
		temp = scratch.Get[T](line)
	}
	for i := 0; i < len(src); i += line {
		middle := temp.S
		if middle == nil {
			middle = dst[i : i+line]
		}
		f.firstSteps(workers, middle, src[i:], g.sign)
		f.second.transform(workers, dst[i:i+line], middle, scaling[T]{1, g.re, g.im})
	}
	temp.Put()
}

// firstSteps transforms the columns of src, and writes them as the rows of dst, times the twiddles.
func (f *fourStep[T]) firstSteps(workers int, dst, src []T, sign T) {
	layout := f.shareStrips(f.layout, 1, workers)
	workers = min(workers, layout.strips)
	work := scratch.Get[T](workers * f.workLen(layout.widest()))
	parallel.For(workers, layout.strips, firstStepsJob[T]{f, layout, dst, src, work.S, sign})
	work.Put()
}

type firstStepsJob[T Float] struct {
	*fourStep[T]
	layout         stripLayout // in place of the plan's
	dst, src, work []T
	sign           T
}

func (j firstStepsJob[T]) Run(worker, strip int) {
	lo, hi := j.layout.strip(strip)
	work := j.work[worker*j.workLen(j.layout.widest()):]
	j.load(work, j.src[lo:], j.layout.width, hi-lo, j.sign)
	for at := lo; at < hi; at += j.block {
		column := min(at, hi-j.block) / 2
		j.twiddle.apply(j.dst[column*2*j.n:], 2*j.n, work[(at-lo)*j.n:], at/j.block)
	}
}

// A twiddleTranspose multiplies row k of column c by root k·c, and transposes. It splits each root into three
// factors, whose tables together are far smaller than the data.
type twiddleTranspose[T Float] struct {
	isa                   machine.ISA
	rows                  int
	fine, coarse, factors []T
	fineLen, factorsLen   int // for one column of blocks
}

// newTwiddleTranspose builds the tables for the first rows of a matrix of n points. In column of blocks i, lane l
// holds the matrix's column first(i) + l·step.
func newTwiddleTranspose[T Float](c *columns[T], n, rows, blocks, step int, first func(i int) int) twiddleTranspose[T] {
	roots, lanes := newRootTable(n), c.lanes()
	squares := mem.CeilDiv(rows, lanes)
	firstRow := func(square int) int { return min(square*lanes, rows-lanes) }
	return twiddleTranspose[T]{
		isa: c.isa, rows: rows, fineLen: lanes * c.block, factorsLen: 2 * squares,
		fine: c.blockTable(blocks*lanes, func(i, lane int) complex128 {
			return roots.at(i % lanes * (first(i/lanes) + lane*step))
		}),
		coarse:  c.blockTable(squares, func(square, lane int) complex128 { return roots.at(firstRow(square) * lane * step) }),
		factors: table[T](blocks, squares, func(i, square int) complex128 { return roots.at(firstRow(square) * first(i)) }),
	}
}

// apply multiplies column of blocks i by its twiddles, and writes its lanes as rows of dst.
func (t *twiddleTranspose[T]) apply(dst []T, stride int, work []T, i int) {
	kernel.Twist(t.isa, dst, stride, work, t.rows, t.fine[i*t.fineLen:], t.coarse, t.factors[i*t.factorsLen:])
}
