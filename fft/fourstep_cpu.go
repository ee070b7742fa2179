package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// fourStep sees a line as a matrix. It transforms the columns, multiplies by twiddles, transposes,
// and transforms the columns again (Bailey, 1990). The first three steps happen while a strip is in
// cache, so the data crosses memory twice, and the workers share the strips.
type fourStep[T Float] struct {
	*columns[T]
	cut     cut
	twister twister[T]
	second  *columnAxis[T]
	pacer   pacer
}

func newFourStep[T Float](isa machine.ISA, rows, cols int) *fourStep[T] {
	first := newColumns[T](isa, rows, false)
	lanes := first.lanes()
	firstColumn := func(i int) int { return min(i*lanes, cols-lanes) }
	return &fourStep[T]{
		columns: first,
		cut:     first.cut(2 * cols),
		twister: newTwister(first, rows*cols, rows, mem.CeilDiv(cols, lanes), 1, firstColumn),
		second:  newColumnAxis[T](isa, axis{cols, rows}),
	}
}

func (f *fourStep[T]) transform(workers int, dst, src []T, g gains[T]) {
	line := f.n * f.cut.width
	paced := workers > 1 && bytesOf[T](line) <= int64(machine.Caches().L3/4)

	// Workers that finished in place would take each other's cache lines twice rather than once.
	var spare scratch.Block[T]
	if mem.SameStart(dst, src) || paced {
		spare = scratch.Get[T](line)
	}
	for i := 0; i < len(src); i += line {
		team, middle := workers, dst[i:i+line]
		var start machine.Instant
		if paced {
			team, start = f.pacer.team(workers), machine.Now()
		}
		if mem.SameStart(dst, src) || paced && team > 1 {
			middle = spare.S
		}
		f.firstSteps(team, middle, src[i:], g.sign)
		f.second.transform(team, dst[i:i+line], middle, gains[T]{1, g.re, g.im})
		if paced {
			f.pacer.record(team, machine.Since(start))
		}
	}
	spare.Put()
}

// firstSteps transforms the columns of src, and writes them as the rows of dst, times the twiddles.
func (f *fourStep[T]) firstSteps(workers int, dst, src []T, sign T) {
	workers = min(workers, f.cut.strips)
	work := scratch.Get[T](workers * f.workLen(f.cut.widest()))
	parallel.For(workers, f.cut.strips, twistJob[T]{f, dst, src, work.S, sign})
	work.Put()
}

type twistJob[T Float] struct {
	*fourStep[T]
	dst, src, work []T
	sign           T
}

func (j twistJob[T]) Run(worker, strip int) {
	lo, hi := j.cut.strip(strip)
	work := j.work[worker*j.workLen(j.cut.widest()):]
	j.load(work, j.src[lo:], j.cut.width, hi-lo, j.sign)
	for at := lo; at < hi; at += j.block {
		column := min(at, hi-j.block) / 2
		j.twister.twist(j.dst[column*2*j.n:], 2*j.n, work[(at-lo)*j.n:], at/j.block)
	}
}

// A twister multiplies row k of column c by root k·c, and transposes. It splits each root into three
// factors, whose tables together are far smaller than the data.
type twister[T Float] struct {
	isa                   machine.ISA
	rows                  int
	fine, coarse, factors []T
	fineLen, factorsLen   int // for one column of blocks
}

// newTwister serves the first rows of a matrix of n points. In column of blocks i, lane l holds the
// matrix's column first(i) + l·step.
func newTwister[T Float](c *columns[T], n, rows, blocks, step int, first func(i int) int) twister[T] {
	roots, lanes := newCircle(n), c.lanes()
	squares := mem.CeilDiv(rows, lanes)
	firstRow := func(square int) int { return min(square*lanes, rows-lanes) }
	return twister[T]{
		isa: c.isa, rows: rows, fineLen: lanes * c.block, factorsLen: 2 * squares,
		fine: c.blockTable(blocks*lanes, func(i, lane int) complex128 {
			return roots.at(i % lanes * (first(i/lanes) + lane*step))
		}),
		coarse:  c.blockTable(squares, func(square, lane int) complex128 { return roots.at(firstRow(square) * lane * step) }),
		factors: table[T](blocks, squares, func(i, square int) complex128 { return roots.at(firstRow(square) * first(i)) }),
	}
}

// twist writes the lanes of column of blocks i as rows of dst.
func (t *twister[T]) twist(dst []T, stride int, work []T, i int) {
	kernel.Twist(t.isa, dst, stride, work, t.rows, t.fine[i*t.fineLen:], t.coarse, t.factors[i*t.factorsLen:])
}
