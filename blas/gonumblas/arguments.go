package gonumblas

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/throughput/throughput/internal/scratch"
)

// reaches reports whether length elements hold a run of width after each of steps strides. It cannot overflow.
func reaches(length, steps, stride, width int) bool {
	high, low := bits.Mul(uint(steps), uint(stride))
	return high == 0 && width <= length && low <= uint(length-width)
}

// isVector reports whether x holds n > 0 elements that lie inc apart.
func isVector[T float](n int, x []T, inc int) bool {
	return n > 0 && inc != 0 && reaches(len(x), n-1, max(inc, -inc), 1)
}

// isMatrix reports whether a holds a matrix that is not empty.
func isMatrix[T float](rows, cols int, a []T, ld int) bool {
	return rows > 0 && cols > 0 && ld >= cols && reaches(len(a), rows-1, ld, cols)
}

func isTranspose(t blas.Transpose) bool {
	return t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans
}

func isUplo(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }

func isTriangle(ul blas.Uplo, t blas.Transpose, d blas.Diag) bool {
	return isUplo(ul) && isTranspose(t) && (d == blas.Unit || d == blas.NonUnit)
}

// A matrix is row-major data, seen through a possible transposition.
type matrix[T float] struct {
	data       []T
	ld         int
	transposed bool
}

func operand[T float](t blas.Transpose, data []T, ld int) matrix[T] {
	return matrix[T]{data, ld, t != blas.NoTrans}
}

// holds reports whether a has that many rows and columns, which are not 0.
func (a matrix[T]) holds(rows, cols int) bool {
	if a.transposed {
		rows, cols = cols, rows
	}
	return isMatrix(rows, cols, a.data, a.ld)
}

// steps returns how far apart the rows of a are, and its columns.
func (a matrix[T]) steps() (down, across int) {
	if a.transposed {
		return 1, a.ld
	}
	return a.ld, 1
}

// from returns the part of a that starts at row i and column j.
func (a matrix[T]) from(i, j int) matrix[T] {
	down, across := a.steps()
	return matrix[T]{a.data[i*down+j*across:], a.ld, a.transposed}
}

func (a matrix[T]) transpose() matrix[T] { return matrix[T]{a.data, a.ld, !a.transposed} }

// A packed vector has adjacent elements: the caller's own, or a copy in pooled memory.
type packed[T float] struct {
	s     []T
	block scratch.Block[T]
}

// firstIndex returns where a vector starts. With a negative increment that is at its far end.
func firstIndex(n, inc int) int { return max((1-n)*inc, 0) }

func pack[T float](n int, x []T, inc int) packed[T] {
	if inc == 1 {
		return packed[T]{s: x[:n]}
	}
	block, at := scratch.Get[T](n), firstIndex(n, inc)
	for i := range block.S {
		block.S[i] = x[at]
		at += inc
	}
	return packed[T]{block.S, block}
}

// release ends the use of an input.
func (p packed[T]) release() { p.block.Put() }

// unpack ends the use of an output, and returns its elements to where they came from.
func (p packed[T]) unpack(x []T, inc int) {
	if inc == 1 {
		return
	}
	at := firstIndex(len(p.s), inc)
	for _, v := range p.s {
		x[at] = v
		at += inc
	}
	p.release()
}

// scaleOutput multiplies y by beta, without reading it if beta is 0.
func scaleOutput[T float](beta T, y []T) {
	if beta == 0 {
		scratch.Clear(y)
	} else if beta != 1 {
		scale(beta, y)
	}
}
