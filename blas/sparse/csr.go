package sparse

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// Float is the set of element types.
type Float interface{ ~float32 | ~float64 }

const (
	// MaxDim is the most rows, and the most columns, that a matrix may have.
	MaxDim = 1 << 28

	// MaxEntries is the most entries that a matrix may store.
	MaxEntries = math.MaxInt32
)

// A CSR is a matrix in compressed sparse rows. Row i has the value Values[k] in column ColIdx[k],
// for k from RowPtr[i] up to RowPtr[i+1].
//
// This package accepts a row's entries in any order and with duplicates, and returns them in
// rising order without.
type CSR[T Float] struct {
	_          struct{}
	Rows, Cols int
	RowPtr     []int32
	ColIdx     []int32
	Values     []T
}

// NewCSR checks the arrays of a matrix and returns a copy of them.
func NewCSR[T Float](rows, cols int, rowPtr, colIdx []int32, values []T) (_ *CSR[T], err error) {
	defer dev.Recover("sparse.NewCSR", &err)
	a := &CSR[T]{Rows: rows, Cols: cols, RowPtr: rowPtr, ColIdx: colIdx, Values: values}
	if err := a.check("sparse.NewCSR"); err != nil {
		return nil, err
	}
	return a.clone(), nil
}

// FromTriplets returns the matrix that has values[k] in row rowIdx[k] and column colIdx[k].
func FromTriplets[T Float](rows, cols int, rowIdx, colIdx []int32, values []T) (_ *CSR[T], err error) {
	defer dev.Recover("sparse.FromTriplets", &err)
	const op = "sparse.FromTriplets"
	if err := checkShape(op, rows, cols); err != nil {
		return nil, err
	}
	if len(rowIdx) != len(values) || len(colIdx) != len(values) {
		return nil, invalid(op, "rowIdx, colIdx and values have %d, %d and %d elements", len(rowIdx), len(colIdx), len(values))
	}
	if len(values) > MaxEntries {
		return nil, invalid(op, "values has %d elements, more than MaxEntries", len(values))
	}
	if err := cmp.Or(checkIndices(op, "rowIdx", rowIdx, rows), checkIndices(op, "colIdx", colIdx, cols)); err != nil {
		return nil, err
	}
	return assemble(rows, cols, rowIdx, colIdx, values), nil
}

// Transpose returns a new matrix whose rows are the columns of a. It fails only if a is not valid.
func (a *CSR[T]) Transpose() (_ *CSR[T], err error) {
	defer dev.Recover("sparse.CSR.Transpose", &err)
	if err := a.check("sparse.CSR.Transpose"); err != nil {
		return nil, err
	}
	return a.transpose(), nil
}

// Diagonal returns the min(Rows, Cols) elements of the main diagonal. It fails only if a is not valid.
func (a *CSR[T]) Diagonal() (_ []T, err error) {
	defer dev.Recover("sparse.CSR.Diagonal", &err)
	if err := a.check("sparse.CSR.Diagonal"); err != nil {
		return nil, err
	}
	diagonal := scratch.Slice[T](min(a.Rows, a.Cols))
	for i := range diagonal {
		columns, values := a.row(i)
		for k, j := range columns {
			if int(j) == i {
				diagonal[i] += values[k]
			}
		}
	}
	return diagonal, nil
}

func (a *CSR[T]) row(i int) (columns []int32, values []T) {
	lo, hi := a.RowPtr[i], a.RowPtr[i+1]
	return a.ColIdx[lo:hi], a.Values[lo:hi]
}

func (a *CSR[T]) rowLen(i int) int { return int(a.RowPtr[i+1] - a.RowPtr[i]) }

func invalid(op, format string, args ...any) error {
	return dev.Errorf(op, dev.ErrInvalid, format, args...)
}

func checkShape(op string, rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) > MaxDim {
		return invalid(op, "the matrix is %d×%d, want sizes from 0 to %d", rows, cols, MaxDim)
	}
	return nil
}

func checkIndices(op, name string, indices []int32, limit int) error {
	for k, index := range indices {
		if index < 0 || int(index) >= limit {
			return invalid(op, "%s[%d] is %d, want at least 0 and below %d", name, k, index, limit)
		}
	}
	return nil
}

func (a *CSR[T]) check(op string) error {
	if a == nil {
		return invalid(op, "the matrix is nil")
	}
	if err := checkShape(op, a.Rows, a.Cols); err != nil {
		return err
	}
	switch {
	case len(a.RowPtr) != a.Rows+1:
		return invalid(op, "RowPtr has %d elements, want %d for %d rows", len(a.RowPtr), a.Rows+1, a.Rows)
	case a.RowPtr[0] != 0:
		return invalid(op, "RowPtr[0] is %d, want 0", a.RowPtr[0])
	}
	for i, end := range a.RowPtr[1:] {
		if end < a.RowPtr[i] {
			return invalid(op, "RowPtr[%d] is %d, less than the %d before it", i+1, end, a.RowPtr[i])
		}
	}
	if n := int(a.RowPtr[a.Rows]); len(a.ColIdx) != n || len(a.Values) != n {
		return invalid(op, "RowPtr ends at %d, but ColIdx has %d elements and Values has %d", n, len(a.ColIdx), len(a.Values))
	}
	return checkIndices(op, "ColIdx", a.ColIdx, a.Cols)
}
