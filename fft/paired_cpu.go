package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// pairedLines is cachedLines for a batch of lines that fill only half blocks, as 1000 points do with 16 lanes. It
// takes two at a time. A last, odd line is paired with itself, so that no result depends on a line's place.
type pairedLines[T Float] struct {
	*columns[T]
	fine []T // the twiddles of kernel.FinishPair
}

// suitsPairs reports whether pairedLines is the fastest method for a batch of lines of n points.
func suitsPairs[T Float](isa machine.ISA, n int) bool {
	const maxBytes = 12 << 10 // of a line; the four-step FFT is as fast once a pair leaves the L1 cache
	lanes := kernel.Lanes[T](isa)
	return lanes >= 8 && n%lanes == lanes/2 && n >= lanes*lanes/2 && bytesOf[T](2*n) <= maxBytes && isSmooth(n)
}

func newPairedLines[T Float](isa machine.ISA, n int) *pairedLines[T] {
	half, roots := kernel.Lanes[T](isa)/2, newRootTable(n)
	l := &pairedLines[T]{columns: newColumns[T](isa, n/half, false)}
	l.fine = l.blockTable(mem.CeilDiv(l.n, l.lanes())*(half-1), func(i, row int) complex128 {
		square, j := i/(half-1), i%(half-1)
		return roots.at((j + 1) * (l.firstRow(square) + row))
	})
	return l
}

func (l *pairedLines[T]) transform(_ int, dst, src []T, g scaling[T]) {
	line := l.n * l.lanes()
	work := scratch.Get[T](l.workLen(l.block))
	for i := 0; i < len(src); i += 2 * line {
		apart := min(line, len(src)-line-i)
		kernel.LoadPair(l.isa, l.first, work.S, src[i:], apart, l.positions, g.sign)
		l.merge(work.S, l.block)
		kernel.FinishPair(l.isa, dst[i:], apart, work.S, l.n, l.fine, g.re, g.im)
	}
	work.Put()
}
