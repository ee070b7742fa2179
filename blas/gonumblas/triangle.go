package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/throughput/throughput/backend"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/gonumblas"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// Triangular multiplication (trmm) and solution (trsm) share one recursive algorithm, and visit the rows in opposite
// orders. Both halve the triangle, so that nearly all the work is in GEMM. A small triangle is applied to panels of
// the operand, which are independent and each stay in one core's cache.

const (
	panelOrder = 64  // the largest triangle that is not halved before the work is shared out
	panelWidth = 128 // the vectors in a panel
	rowsOrder  = 16  // the largest triangle that is applied row by row
)

// A triangleOp says whether a triangular matrix multiplies its operand or is solved against it.
type triangleOp bool

const (
	times triangleOp = false
	solve triangleOp = true
)

// A triangle is a triangular matrix of order n, after any transposition, and the operation to do with it.
type triangle[T float] struct {
	matrix[T]
	n           int
	upper, unit bool
	triangleOp  triangleOp
}

func newTriangle[T float](do triangleOp, ul blas.Uplo, t blas.Transpose, d blas.Diag, n int, a []T, lda int) triangle[T] {
	return triangle[T]{operand(t, a, lda), n, (ul == blas.Upper) == (t == blas.NoTrans), d == blas.Unit, do}
}

func (t *triangle[T]) diagonal(i int) T {
	if t.unit {
		return 1
	}
	return t.data[i*t.ld+i]
}

// row returns the row to visit at the given step. A solve needs the other rows that it reads to be
// finished, and a product needs them untouched.
func (t *triangle[T]) row(step int) int {
	if t.upper == (t.triangleOp == solve) {
		return t.n - 1 - step
	}
	return step
}

// triangleMatrix is trmm and trsm.
func triangleMatrix[T float](do triangleOp, s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	order, count := m, n
	if s == blas.Right {
		order, count = n, m
	}
	if alpha == 0 || s != blas.Left && s != blas.Right || !isTriangle(ul, tA, d) ||
		!isMatrix(order, order, a, lda) || !isMatrix(m, n, b, ldb) {
		return false
	}
	if alpha != 1 {
		for i := range m {
			scale(alpha, b[i*ldb:][:n])
		}
	}
	t := newTriangle(do, ul, tA, d, order, a, lda)
	if s == blas.Right { // B·A is the transpose of Aᵀ·Bᵀ
		t.matrix, t.upper = t.transpose(), !t.upper
	}
	t.apply(count, matrix[T]{b, ldb, s == blas.Right})
	return true
}

// apply acts from the left on count columns of b.
func (t *triangle[T]) apply(count int, b matrix[T]) {
	switch {
	case t.n > panelOrder:
		h := t.halve(panelOrder, b)
		h.first.apply(count, h.firstRows)
		h.applyOffDiagonal(cpu.threaded, count)
		h.second.apply(count, h.secondRows)
	case count <= panelWidth:
		t.applyPanel(count, b)
	default:
		workers := workersFor(int64(t.n*t.n/4) * int64(count))
		parallel.For(workers, mem.CeilDiv(count, panelWidth), panelJob[T]{*t, count, b})
	}
}

type panelJob[T float] struct {
	t     triangle[T]
	count int
	b     matrix[T]
}

func (j panelJob[T]) Run(_, task int) {
	left := task * panelWidth
	j.t.applyPanel(min(panelWidth, j.count-left), j.b.from(0, left))
}

func (t *triangle[T]) applyPanel(count int, b matrix[T]) {
	switch {
	case b.transposed:
		packedB := scratch.Get[T](t.n * count)
		vector.Transpose(cpu.isa, count, t.n, packedB.S, count, b.data, b.ld)
		t.applyPanel(count, matrix[T]{data: packedB.S, ld: count})
		vector.Transpose(cpu.isa, t.n, count, b.data, b.ld, packedB.S, count)
		packedB.Put()
	case t.n > rowsOrder:
		h := t.halve(rowsOrder, b)
		h.first.applyPanel(count, h.firstRows)
		h.applyOffDiagonal(cpu.serial, count)
		h.second.applyPanel(count, h.secondRows)
	default:
		t.applyRows(count, b.data, b.ld)
	}
}

func (t *triangle[T]) applyRows(count int, b []T, ldb int) {
	down, across := t.steps()
	for step := range t.n {
		i := t.row(step)
		lo, hi := offDiagonal(t.upper, i, t.n)
		var weights, others []T
		if lo < hi {
			weights, others = t.data[i*down+lo*across:], b[lo*ldb:]
		}
		if out := b[i*ldb:][:count]; t.triangleOp == solve {
			kernel.Combine(cpu.isa, hi-lo, -1, weights, across, others, ldb, 1, t.diagonal(i), out)
		} else {
			kernel.Combine(cpu.isa, hi-lo, 1, weights, across, others, ldb, t.diagonal(i), 1, out)
		}
	}
}

// A halves is a triangle split in two. It holds the two triangles on the diagonal in the order in which they are
// applied, the rows of the operand that each acts on, and the off-diagonal block.
type halves[T float] struct {
	first, second         triangle[T]
	firstRows, secondRows matrix[T]
	rectangle             matrix[T]
}

func (t *triangle[T]) halve(unit int, b matrix[T]) halves[T] {
	cut := half(t.n, unit)
	h := halves[T]{*t, *t, b, b.from(cut, 0), t.from(cut, 0)}
	h.first.n, h.second.n, h.second.matrix = cut, t.n-cut, t.from(cut, cut)
	if t.upper {
		h.rectangle = t.from(0, cut)
	}
	if t.row(0) != 0 {
		h.first, h.second, h.firstRows, h.secondRows = h.second, h.first, h.secondRows, h.firstRows
	}
	return h
}

// applyOffDiagonal multiplies by the off-diagonal block. A solve subtracts the solved first rows from the second,
// and a product adds the unchanged second rows to the first.
func (h *halves[T]) applyOffDiagonal(on *backend.Backend, count int) {
	sign, to, from, m, k := T(1), h.firstRows, h.secondRows, h.first.n, h.second.n
	if h.first.triangleOp == solve {
		sign, to, from, m, k = -1, from, to, k, m
	}
	if to.transposed {
		multiply(on, count, m, k, sign, from.transpose(), h.rectangle.transpose(), 1, to.data, to.ld)
	} else {
		multiply(on, m, count, k, sign, h.rectangle, from, 1, to.data, to.ld)
	}
}
