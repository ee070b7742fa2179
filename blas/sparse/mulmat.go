package sparse

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// MulMat sets C to alpha·A·B + beta·C. B and C are dense and row-major, with n columns, and their
// rows lie ldb and ldc elements apart. B has a row for each column of A.
func (m *Matrix[T]) MulMat(n int, alpha T, b []T, ldb int, beta T, c []T, ldc int) error {
	return m.MulMatBuffer(n, alpha, backend.Wrap(b), ldb, beta, backend.Wrap(c), ldc)
}

// MulMatBuffer is [Matrix.MulMat] on buffers of the matrix's backend.
func (m *Matrix[T]) MulMatBuffer(n int, alpha T, b backend.Buffer[T], ldb int, beta T, c backend.Buffer[T], ldc int) (err error) {
	const op = "sparse.MulMat"
	f := m.forward.Load()
	if f == nil {
		return closed(op)
	}
	call := dev.Begin(m.on, op)
	defer call.Recover(&err)
	if n < 0 || ldb < n || ldc < n {
		call.Invalid("n is %d, ldb %d and ldc %d, want n from 0 up to both", n, ldb, ldc)
	}
	bs := dev.InMatrix(&call, "b", dev.Span[T](b), m.cols, n, ldb)
	var cs dev.View[T]
	if beta == 0 {
		cs = dev.OutMatrix(&call, "c", dev.Span[T](c), m.rows, n, ldc)
	} else {
		cs = dev.InOutMatrix(&call, "c", dev.Span[T](c), m.rows, n, ldc)
	}
	switch {
	case !call.OK() || m.rows == 0 || n == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		mulMatOpenCL(&call, &f.device, n, alpha, bs, ldb, beta, cs, ldc)
	case alpha == 0 || m.cols == 0:
		for i := range m.rows {
			scale(beta, cs.Host[i*ldc:][:n])
		}
	case call.Kind == dev.Naive:
		mulMatNaive(f.csr, n, alpha, bs.Host, ldb, beta, cs.Host, ldc)
	case ldb == 1 && ldc == 1:
		mulVecCPU(&call, &f.cpu, alpha, bs.Host, beta, cs.Host)
	default:
		mulMatCPU(&call, f, n, alpha, bs.Host, ldb, beta, cs.Host, ldc)
	}
	return call.End()
}
