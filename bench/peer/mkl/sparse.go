package mkl

/*
// From mkl_spblas.h.
enum { no_transpose = 10, general = 20 };
typedef struct { int type, mode, diag; } description;

static int hint(unsigned long f, void *matrix, int calls) {
	return ((int (*)(void *, int, description, int))f)(matrix, no_transpose, (description){general}, calls);
}

static int multiply(unsigned long f, int times, void *matrix, double *x, double *y) {
	typedef int mv(int, double, void *, description, double *, double, double *);
	int status = 0;
	while (times-- && !status)
		status = ((mv *)f)(no_transpose, 1, matrix, (description){general}, x, 0, y);
	return status;
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/blas/sparse"
)

// expectedCalls is so many that MKL spares no effort in choosing its layout.
const expectedCalls = 1_000_000

// A Matrix is a handle of the inspector-executor interface.
type Matrix struct {
	Optimized bool // false if the library lacks mkl_sparse_optimize

	csr      *sparse.CSR[float64] // which the handle refers to
	handle   unsafe.Pointer
	multiply uintptr
	destroy  func(handle unsafe.Pointer) int32
}

// NewMatrix makes a handle, and has MKL optimise it for many products.
func NewMatrix(l native.Library, a *sparse.CSR[float64]) (*Matrix, error) {
	var (
		create   func(handle *unsafe.Pointer, base, rows, cols int32, starts, ends, columns []int32, values []float64) int32
		optimize func(handle unsafe.Pointer) int32
	)
	multiply, err := l.Symbol("mkl_sparse_d_mv")
	m := &Matrix{csr: a, multiply: multiply}
	if err := errors.Join(err, native.Bind(l, &create, "mkl_sparse_d_create_csr"), native.Bind(l, &m.destroy, "mkl_sparse_destroy")); err != nil {
		return nil, err
	}
	status := create(&m.handle, 0, int32(a.Rows), int32(a.Cols), a.RowPtr, a.RowPtr[1:], a.ColIdx, a.Values)
	if err := check("mkl_sparse_d_create_csr", int(status)); err != nil {
		return nil, err
	}
	hint, err := l.Symbol("mkl_sparse_set_mv_hint")
	if m.Optimized = err == nil && native.Bind(l, &optimize, "mkl_sparse_optimize") == nil; !m.Optimized {
		return m, nil
	}
	err = errors.Join(check("mkl_sparse_set_mv_hint", int(C.hint(C.ulong(hint), m.handle, expectedCalls))),
		check("mkl_sparse_optimize", int(optimize(m.handle))))
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// MulVec sets y to the product with x, the given number of times.
func (m *Matrix) MulVec(times int, x, y []float64) error {
	return check("mkl_sparse_d_mv", int(C.multiply(C.ulong(m.multiply), C.int(times), m.handle, (*C.double)(&x[0]), (*C.double)(&y[0]))))
}

// Close frees the handle.
func (m *Matrix) Close() error { return check("mkl_sparse_destroy", int(m.destroy(m.handle))) }
