package blas

import (
	"errors"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// PackOptions says how [Pack] stores a matrix. The zero value keeps it exactly.
type PackOptions struct {
	_ struct{}

	// BFloat16 rounds each element of a float32 matrix to 8 significant bits, and stores it in half the bytes. That
	// nearly halves the time of a product with few rows. The arithmetic stays in float32.
	BFloat16 bool
}

// A Packed is a k×n matrix B that is stored for many products A·B, such as a layer's weights. It is safe for
// concurrent use.
type Packed[T Float] struct {
	handle *dev.Handle
	k, n   int

	// The matrix is a series of panels, each k rows of width elements, with zeros beyond the last column.
	width    int
	bfloat16 bool
	exact    dev.Span[T]      // empty with bfloat16
	rounded  dev.Span[uint16] // empty without

	// host points to exact while it is an open, plain matrix on the CPU. Small products read it without a call scope.
	host atomic.Pointer[[]T]
}

// A panels is what a call has of a Packed.
type panels[T Float] struct {
	k, n, width int
	bfloat16    bool
	exact       dev.View[T]
	rounded     dev.View[uint16]
}

// plain reports whether the CPU leaves the matrix to Gemm, as it is or transposed.
func (p *panels[T]) plain() bool {
	return p.width == 1 || p.width == p.n && staysPlain[T](p.k, p.n, p.bfloat16)
}

// Pack copies the k×n matrix op(B), in the order in which products read it. B is stored k×n, or n×k if t is [Trans],
// with its rows ldb elements apart.
func Pack[T Float](t Transpose, k, n int, b []T, ldb int, o PackOptions) (*Packed[T], error) {
	return PackOn(nil, t, k, n, backend.Wrap(b), ldb, o)
}

// PackOn is [Pack] on the given backend, where the products then run.
func PackOn[T Float](be *backend.Backend, t Transpose, k, n int, b backend.Buffer[T], ldb int, o PackOptions) (_ *Packed[T], err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Pack")
	defer call.Recover(&err)
	var l layout
	l.set(t, k, n, ldb, 1, 0)
	checkTranspose(&call, "t", t)
	checkSize(&call, "k", k)
	checkSize(&call, "n", n)
	checkLeading(&call, "ldb", ldb, l.cols)
	if o.BFloat16 && mem.SizeOf[T]() != 4 {
		call.Invalid("BFloat16 is for a matrix of float32, not of float64")
	}
	source := inputMatrices(&call, "b", dev.Span[T](b), &l)
	if !call.OK() {
		return nil, call.End()
	}

	p := &Packed[T]{handle: call.Handle(), k: k, n: n, width: panelWidth[T](&call, k, n, o), bfloat16: o.BFloat16}
	if size := call.Size("the packed matrix", k, mem.CeilDiv(n, p.width), p.width); o.BFloat16 {
		p.exact, p.rounded = dev.New[T](&call, 0), dev.New[uint16](&call, size)
	} else {
		p.exact = dev.New[T](&call, size)
	}
	to := panels[T]{k, n, p.width, p.bfloat16, dev.Out(&call, "the packed matrix", p.exact), dev.Out(&call, "the packed matrix", p.rounded)}
	switch {
	case !call.OK() || l.empty():
	case dev.OpenCL && call.Kind == dev.Device:
		packOpenCL(&call, &to, t, source, l.usedLD())
	case call.Kind == dev.Naive || to.plain():
		packPlainly(&to, t, source.Host, l.usedLD())
		if call.Kind == dev.Tuned && !p.bfloat16 {
			p.host.Store(new(to.exact.Host))
		}
	default:
		packCPU(call.CPU, &to, operand[T]{source.Host, l.usedLD(), t == Trans})
	}
	if err := call.End(); err != nil {
		return nil, err
	}
	return p, nil
}

// panelWidth chooses the layout. One panel is a row-major matrix, and panels of one column are its transpose.
func panelWidth[T Float](call *dev.Call, k, n int, o PackOptions) int {
	switch {
	case k == 0 || n == 0:
		return 1
	case dev.OpenCL && call.Kind == dev.Device:
		return mem.CeilDiv(n, packedColumns) * packedColumns
	case call.Kind == dev.Naive:
		return n
	}
	return panelWidthCPU[T](call.CPU.ISA, k, n, o.BFloat16)
}

// Close frees the matrix. It may be repeated.
func (p *Packed[T]) Close() error {
	if p == nil {
		return nil
	}
	p.host.Store(nil)
	return errors.Join(p.exact.Close(), p.rounded.Close())
}

// Mul sets C to alpha·A·B + beta·C, where A is m×k and C is m×n, with their rows lda and ldc elements apart.
func (p *Packed[T]) Mul(m int, alpha T, a []T, lda int, beta T, c []T, ldc int) error {
	if p.shortCut(m, alpha, a, lda, beta, c, ldc) {
		return nil
	}
	return p.mulInScope(m, alpha, backend.Wrap(a), lda, beta, backend.Wrap(c), ldc)
}

// MulBuffer is [Packed.Mul] for buffers.
func (p *Packed[T]) MulBuffer(m int, alpha T, a backend.Buffer[T], lda int, beta T, c backend.Buffer[T], ldc int) error {
	if p.shortCut(m, alpha, dev.Span[T](a).Wrapped(), lda, beta, dev.Span[T](c).Wrapped(), ldc) {
		return nil
	}
	return p.mulInScope(m, alpha, a, lda, beta, c, ldc)
}

// shortCut is [gemmShortCut] for a matrix that is stored plainly.
func (p *Packed[T]) shortCut(m int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	if p == nil {
		return false
	}
	b := p.host.Load()
	if b == nil {
		return false
	}
	var s gemmShape
	p.setShape(&s, m, lda, ldc)
	return gemmShortCut(p.handle, &s, alpha, a, *b, beta, c)
}

// setShape describes a product with B as a plain matrix, for the layouts that are one.
func (p *Packed[T]) setShape(s *gemmShape, m, lda, ldc int) {
	s.tA, s.tB, s.m, s.n, s.k, s.lda, s.ldb, s.ldc = NoTrans, NoTrans, m, p.n, p.k, lda, p.width, ldc
	if p.width == 1 {
		s.tB, s.ldb = Trans, p.k
	}
}

func (p *Packed[T]) mulInScope(m int, alpha T, a backend.Buffer[T], lda int, beta T, c backend.Buffer[T], ldc int) (err error) {
	const op = "blas.Packed.Mul"
	if p == nil || p.handle == nil {
		return dev.Errorf(op, dev.ErrInvalid, "the matrix did not come from Pack")
	}
	call := dev.Begin(p.handle, op)
	defer call.Recover(&err)
	var aLayout, cLayout layout
	aLayout.set(NoTrans, m, p.k, lda, 1, 0)
	cLayout.set(NoTrans, m, p.n, ldc, 1, 0)
	checkSize(&call, "m", m)
	checkLeading(&call, "lda", lda, p.k)
	checkLeading(&call, "ldc", ldc, p.n)
	b := panels[T]{p.k, p.n, p.width, p.bfloat16, dev.In(&call, "the packed matrix", p.exact), dev.In(&call, "the packed matrix", p.rounded)}
	as := inputMatrices(&call, "a", dev.Span[T](a), &aLayout)
	cs := outputMatrices(&call, "c", dev.Span[T](c), &cLayout, beta)

	var s gemmShape
	p.setShape(&s, m, aLayout.usedLD(), cLayout.usedLD())
	switch {
	case !call.OK() || cLayout.empty():
	case dev.OpenCL && call.Kind == dev.Device:
		mulPackedOpenCL(&call, s, alpha, as, &b, beta, cs)
	case call.Kind == dev.Naive || b.plain() || alpha == 0:
		mulPlainly(&call, s, alpha, as.Host, &b, beta, cs.Host)
	default:
		mulPackedCPU(call.CPU, s, alpha, as.Host, &b, beta, cs.Host)
	}
	return call.End()
}
