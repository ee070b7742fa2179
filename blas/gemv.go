package blas

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Gemv sets y to alpha·op(A)·x + beta·y, where A is stored m×n with its rows lda elements apart.
// So x has n elements and y has m, or the reverse if t is [Trans].
func Gemv[T Float](t Transpose, m, n int, alpha T, a []T, lda int, x []T, beta T, y []T) error {
	if gemvShortCut(nil, t, m, n, alpha, a, lda, x, beta, y) {
		return nil
	}
	return gemvInScope(nil, t, m, n, alpha, backend.Wrap(a), lda, backend.Wrap(x), beta, backend.Wrap(y))
}

// GemvOn is [Gemv] on the given backend.
func GemvOn[T Float](be *backend.Backend, t Transpose, m, n int,
	alpha T, a backend.Buffer[T], lda int, x backend.Buffer[T], beta T, y backend.Buffer[T]) error {
	if gemvShortCut((*dev.Handle)(be), t, m, n, alpha, dev.Span[T](a).Wrapped(), lda, dev.Span[T](x).Wrapped(), beta, dev.Span[T](y).Wrapped()) {
		return nil
	}
	return gemvInScope(be, t, m, n, alpha, a, lda, x, beta, y)
}

func gemvInScope[T Float](be *backend.Backend, t Transpose, m, n int,
	alpha T, a backend.Buffer[T], lda int, x backend.Buffer[T], beta T, y backend.Buffer[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Gemv")
	defer call.Recover(&err)
	checkTranspose(&call, "t", t)
	checkSize(&call, "m", m)
	checkSize(&call, "n", n)
	checkLeading(&call, "lda", lda, n)
	as := dev.InMatrix(&call, "a", dev.Span[T](a), m, n, lda)
	xs := dev.In(&call, "x", dev.Span[T](x))
	ys := output(&call, "y", dev.Span[T](y), beta)
	rows, cols := t.dims(m, n)
	if x.Len() != cols {
		call.Invalid("x has %d elements, but op(A) has %d columns", x.Len(), cols)
	}
	if y.Len() != rows {
		call.Invalid("y has %d elements, but op(A) has %d rows", y.Len(), rows)
	}
	lda = (&layout{rows: m, cols: n, ld: lda}).usedLD()
	if cols == 0 {
		alpha = 0
	}

	switch {
	case !call.OK() || rows == 0:
	case dev.OpenCL && call.Kind == dev.Device && alpha == 0:
		scalOpenCL(&call, beta, ys)
	case dev.OpenCL && call.Kind == dev.Device:
		gemvOpenCL(&call, t, m, n, alpha, whole(as), lda, whole(xs), beta, whole(ys))
	case call.Kind == dev.Naive:
		gemvNaive(t, alpha, as.Host, lda, xs.Host, beta, ys.Host)
	case alpha == 0:
		scalCPU(call.CPU, beta, ys.Host)
	default:
		gemvCPU(call.CPU, t, m, n, alpha, as.Host, lda, xs.Host, beta, ys.Host)
	}
	return call.End()
}
