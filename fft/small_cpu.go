package fft

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// smallLines transforms a short power of two in one call of the kernel, and out of place needs no work memory.
type smallLines[T Float] struct {
	isa        machine.ISA
	rows, cols int
	twiddles   []T
}

// isSmall reports whether smallLines serves n points.
func isSmall[T Float](isa machine.ISA, n int) bool {
	width := kernel.SmallWidth[T](isa)
	return isa != machine.Portable && n&(n-1) == 0 && max(kernel.SmallMin, width*width) <= n && n <= kernel.SmallMax
}

func newSmallLines[T Float](isa machine.ISA, n int) *smallLines[T] {
	cols := 1 << (bits.TrailingZeros(uint(n)) / 2) // the shorter side: its pass needs registers for twiddles too
	rows, width, roots := n/cols, kernel.SmallWidth[T](isa), newRootTable(n)
	twiddles := scratch.Make[T](4 * rows * (cols - 1))
	for k := range rows {
		for j := 1; j < cols; j++ {
			putTwiddle(twiddles[4*width*(k/width*(cols-1)+j-1):], width, k%width, roots.at(j*k))
		}
	}
	return &smallLines[T]{isa, rows, cols, twiddles}
}

// putTwiddle stores one of the twiddles of a vector that holds so many numbers.
func putTwiddle[T Float](vectors []T, width, number int, w complex128) {
	t := vectors[2*number:]
	t[0], t[1], t[2*width], t[2*width+1] = T(real(w)), T(real(w)), T(-imag(w)), T(imag(w))
}

// A smallReal transforms a short real line forward in one call of the kernel.
type smallReal[T Float] struct {
	smallLines[T]
	untangling []T
}

func newSmallReal[T Float](pairs *smallLines[T]) *smallReal[T] {
	points, width := pairs.rows*pairs.cols, kernel.SmallWidth[T](pairs.isa)
	l := &smallReal[T]{*pairs, scratch.Make[T](2 * points)}
	for k, w := range untangleTwiddles[complex128](2 * points)[:points/2] {
		putTwiddle(l.untangling[k/width*4*width:], width, k%width, w)
	}
	return l
}

func (l *smallReal[T]) forward(bins, signal []T, scale T) {
	kernel.SmallReal(l.isa, bins, signal, l.rows, l.cols, l.twiddles, l.untangling, scale)
}

func (l *smallLines[T]) transform(_ int, dst, src []T, g scaling[T]) {
	line := 2 * l.rows * l.cols
	var temp scratch.Block[T]
	if mem.SameStart(dst, src) {
		temp = scratch.Get[T](line)
	}
	for i := 0; i < len(src); i += line {
		work := temp.S
		if work == nil {
			work = dst[i:]
		}
		kernel.Small(l.isa, dst[i:], src[i:], work, l.rows, l.cols, l.twiddles, g.sign, g.re, g.im)
	}
	temp.Put()
}
