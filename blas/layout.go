package blas

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// A layout describes a batch of matrices in a buffer. It is passed by pointer, since a copy would slow a tiny
// product.
type layout struct {
	rows, cols, ld int // of each matrix, as stored
	count, stride  int
}

// set describes matrices X for which op(X) is rows×cols.
func (l *layout) set(op Transpose, rows, cols, ld, count, stride int) {
	l.rows, l.cols = op.dims(rows, cols)
	l.ld, l.count, l.stride = ld, count, stride
}

func (l *layout) empty() bool { return l.rows == 0 || l.cols == 0 || l.count == 0 }

// usedLD returns ld, or the least valid leading dimension if there is no second row and ld is never used.
func (l *layout) usedLD() int {
	if l.rows <= 1 || l.cols == 0 {
		return l.cols
	}
	return l.ld
}

// A bounding is a single strided matrix that contains a whole batch. A call declares it for its overlap checks.
type bounding struct {
	rows, cols, ld int
	fit
}

// A fit says how a batch lies in its bounding matrix.
type fit struct {
	exact    bool // the bounding matrix holds nothing else
	disjoint bool // the batch's matrices are known to share no element
}

// bounding returns the smallest bounding matrix of the batch. It fails the call if the sizes overflow.
func (l *layout) bounding(call *dev.Call, name string) bounding {
	if l.count == 1 {
		return bounding{l.rows, l.cols, l.ld, fit{true, true}}
	}
	if l.empty() || !call.OK() {
		return bounding{fit: fit{true, true}}
	}
	one, oneFits := mem.Extent(l.rows, l.cols, l.ld)
	all, allFit := mem.Extent(l.count, one, l.stride)
	if !oneFits || !allFit {
		call.Invalid("%s is too large: %d matrices %d apart, of %d rows %d apart, overflow an int",
			name, l.count, l.stride, l.rows, l.ld)
		return bounding{}
	}
	width := (l.count-1)*l.stride + l.cols
	switch {
	case l.stride >= one: // one after another
		return bounding{l.count, one, l.stride, fit{one == l.rows*l.cols, true}}
	case width <= l.ld: // side by side, or shared
		return bounding{l.rows, width, l.ld, fit{l.stride <= l.cols, l.stride >= l.cols}}
	}
	return bounding{rows: 1, cols: all, ld: all}
}

// inputMatrices declares a batch that the call reads.
func inputMatrices[T Float](call *dev.Call, name string, s dev.Span[T], l *layout) dev.View[T] {
	if l.count == 1 {
		return dev.InMatrix(call, name, s, l.rows, l.cols, l.ld)
	}
	c := l.bounding(call, name)
	return dev.InMatrix(call, name, s, c.rows, c.cols, c.ld)
}

// outputMatrices declares a batch that the call scales by beta and adds to.
func outputMatrices[T Float](call *dev.Call, name string, s dev.Span[T], l *layout, beta T) dev.View[T] {
	c := l.bounding(call, name)
	if !c.disjoint {
		call.Invalid("strideC is %d, so the %d×%d matrices of %s neither follow one another nor lie side by side",
			l.stride, l.rows, l.cols, name)
	}
	if beta == 0 && c.exact {
		return dev.OutMatrix(call, name, s, c.rows, c.cols, c.ld)
	}
	return dev.InOutMatrix(call, name, s, c.rows, c.cols, c.ld)
}
