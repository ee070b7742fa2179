package sparse

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// MulVec sets y to alpha·A·x + beta·y. x has an element for each column, and y for each row.
func (m *Matrix[T]) MulVec(alpha T, x []T, beta T, y []T) error {
	if m.forward.Load().shortCut(m.on, alpha, x, beta, y) {
		return nil
	}
	return m.forward.Load().mulVec(m.on, "sparse.MulVec", alpha, dev.Wrap(x), beta, dev.Wrap(y))
}

// MulVecBuffer is [Matrix.MulVec] on buffers of the matrix's backend.
func (m *Matrix[T]) MulVecBuffer(alpha T, x backend.Buffer[T], beta T, y backend.Buffer[T]) error {
	if m.forward.Load().shortCut(m.on, alpha, dev.Span[T](x).Wrapped(), beta, dev.Span[T](y).Wrapped()) {
		return nil
	}
	return m.forward.Load().mulVec(m.on, "sparse.MulVec", alpha, dev.Span[T](x), beta, dev.Span[T](y))
}

// MulVecTrans sets y to alpha·Aᵀ·x + beta·y. The first call arranges a transposed copy of the
// matrix, which makes later ones as fast as MulVec.
func (m *Matrix[T]) MulVecTrans(alpha T, x []T, beta T, y []T) error {
	return m.MulVecTransBuffer(alpha, backend.Wrap(x), beta, backend.Wrap(y))
}

// MulVecTransBuffer is [Matrix.MulVecTrans] on buffers of the matrix's backend.
func (m *Matrix[T]) MulVecTransBuffer(alpha T, x backend.Buffer[T], beta T, y backend.Buffer[T]) error {
	const op = "sparse.MulVecTrans"
	f, err := m.transpose(op)
	if err != nil {
		return err
	}
	return f.mulVec(m.on, op, alpha, dev.Span[T](x), beta, dev.Span[T](y))
}

func (f *form[T]) mulVec(on *dev.Handle, op string, alpha T, x dev.Span[T], beta T, y dev.Span[T]) (err error) {
	if f == nil {
		return closed(op)
	}
	c := dev.Begin(on, op)
	defer c.Recover(&err)
	xs := dev.In(&c, "x", x)
	var ys dev.View[T]
	if beta == 0 {
		ys = dev.Out(&c, "y", y)
	} else {
		ys = dev.InOut(&c, "y", y)
	}
	if x.Len() != f.csr.Cols {
		c.Invalid("x has %d elements, want %d", x.Len(), f.csr.Cols)
	}
	if y.Len() != f.csr.Rows {
		c.Invalid("y has %d elements, want %d", y.Len(), f.csr.Rows)
	}
	switch {
	case !c.OK() || y.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		mulVecOpenCL(&c, &f.device, alpha, xs, beta, ys)
	case alpha == 0:
		scale(beta, ys.Host)
	case c.Kind == dev.Naive:
		mulVecNaive(f.csr, alpha, xs.Host, beta, ys.Host)
	default:
		mulVecCPU(&c, &f.cpu, alpha, xs.Host, beta, ys.Host)
	}
	return c.End()
}

func scale[T Float](beta T, y []T) {
	if beta == 0 {
		scratch.Clear(y)
		return
	}
	for i := range y {
		y[i] *= beta
	}
}

// plusScaled returns sum + beta·old, where old may be anything if beta is 0.
func plusScaled[T Float](sum, beta, old T) T {
	if beta == 0 {
		return sum
	}
	return sum + beta*old
}
