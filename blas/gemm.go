package blas

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Gemm sets C to alpha·op(A)·op(B) + beta·C, where op(A) is m×k, op(B) is k×n and C is m×n.
//
// A is stored m×k, or k×m if tA is [Trans], with its rows lda elements apart. Likewise B is
// stored k×n or n×k with ldb, and C with ldc.
func Gemm[T Float](tA, tB Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) error {
	shape := &gemmShape{tA, tB, m, n, k, lda, ldb, ldc}
	if gemmShortCut(nil, shape, alpha, a, b, beta, c) {
		return nil
	}
	return gemmInScope(nil, shape, alpha, dev.Wrap(a), dev.Wrap(b), beta, dev.Wrap(c))
}

// GemmOn is [Gemm] on the given backend.
func GemmOn[T Float](be *backend.Backend, tA, tB Transpose, m, n, k int,
	alpha T, a backend.Buffer[T], lda int, b backend.Buffer[T], ldb int,
	beta T, c backend.Buffer[T], ldc int) error {
	shape, as, bs, cs := &gemmShape{tA, tB, m, n, k, lda, ldb, ldc}, dev.Span[T](a), dev.Span[T](b), dev.Span[T](c)
	if gemmShortCut((*dev.Handle)(be), shape, alpha, as.Wrapped(), bs.Wrapped(), beta, cs.Wrapped()) {
		return nil
	}
	return gemmInScope(be, shape, alpha, as, bs, beta, cs)
}

func gemmInScope[T Float](be *backend.Backend, shape *gemmShape, alpha T, a, b dev.Span[T], beta T, c dev.Span[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Gemm")
	defer call.Recover(&err)
	gemm(&call, shape, gemmBatch{count: 1}, alpha, a, b, beta, c)
	return call.End()
}

// GemmBatch does count products of one shape, far faster than a loop over [Gemm] when they are
// small. Product i uses the matrices that start at a[i*strideA], b[i*strideB] and c[i*strideC].
//
// The inputs' strides may be anything from 0, which shares one matrix among all products. The
// matrices of C must follow one another, or lie side by side as column blocks of a wider matrix.
// Do not keep A or B in the gaps of C, or the reverse: that may be refused as an overlap.
func GemmBatch[T Float](tA, tB Transpose, m, n, k int,
	alpha T, a []T, lda, strideA int, b []T, ldb, strideB int,
	beta T, c []T, ldc, strideC, count int) error {
	return GemmBatchOn(nil, tA, tB, m, n, k,
		alpha, backend.Wrap(a), lda, strideA, backend.Wrap(b), ldb, strideB,
		beta, backend.Wrap(c), ldc, strideC, count)
}

// GemmBatchOn is [GemmBatch] on the given backend.
func GemmBatchOn[T Float](be *backend.Backend, tA, tB Transpose, m, n, k int,
	alpha T, a backend.Buffer[T], lda, strideA int, b backend.Buffer[T], ldb, strideB int,
	beta T, c backend.Buffer[T], ldc, strideC, count int) error {
	shape, as, bs, cs := &gemmShape{tA, tB, m, n, k, lda, ldb, ldc}, dev.Span[T](a), dev.Span[T](b), dev.Span[T](c)
	if count == 1 && strideA|strideB|strideC >= 0 && gemmShortCut((*dev.Handle)(be), shape, alpha, as.Wrapped(), bs.Wrapped(), beta, cs.Wrapped()) {
		return nil
	}
	return gemmBatchInScope(be, shape, gemmBatch{count, strideA, strideB, strideC}, alpha, as, bs, beta, cs)
}

func gemmBatchInScope[T Float](be *backend.Backend, shape *gemmShape, batch gemmBatch, alpha T, a, b dev.Span[T], beta T, c dev.Span[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.GemmBatch")
	defer call.Recover(&err)
	checkSize(&call, "strideA", batch.strideA)
	checkSize(&call, "strideB", batch.strideB)
	checkSize(&call, "strideC", batch.strideC)
	checkSize(&call, "count", batch.count)
	gemm(&call, shape, batch, alpha, a, b, beta, c)
	return call.End()
}

// A gemmShape describes one product.
type gemmShape struct {
	tA, tB        Transpose
	m, n, k       int
	lda, ldb, ldc int
}

// A gemmBatch repeats a product. Gemm is a batch of one.
type gemmBatch struct{ count, strideA, strideB, strideC int }

// layouts says where the three operands lie in their buffers.
func (s *gemmShape) layouts(batch gemmBatch, a, b, c *layout) {
	a.set(s.tA, s.m, s.k, s.lda, batch.count, batch.strideA)
	b.set(s.tB, s.k, s.n, s.ldb, batch.count, batch.strideB)
	c.set(NoTrans, s.m, s.n, s.ldc, batch.count, batch.strideC)
}

func gemm[T Float](call *dev.Call, s *gemmShape, batch gemmBatch, alpha T, a, b dev.Span[T], beta T, c dev.Span[T]) {
	aLayout, bLayout, cLayout := new(layout), new(layout), new(layout)
	s.layouts(batch, aLayout, bLayout, cLayout)
	checkTranspose(call, "tA", s.tA)
	checkTranspose(call, "tB", s.tB)
	checkSize(call, "m", s.m)
	checkSize(call, "n", s.n)
	checkSize(call, "k", s.k)
	checkLeading(call, "lda", s.lda, aLayout.cols)
	checkLeading(call, "ldb", s.ldb, bLayout.cols)
	checkLeading(call, "ldc", s.ldc, cLayout.cols)
	as := inputMatrices(call, "a", a, aLayout)
	bs := inputMatrices(call, "b", b, bLayout)
	cs := outputMatrices(call, "c", c, cLayout, beta)

	// An unused leading dimension or stride may have any value. Replace it, so that no backend overflows on it.
	s.lda, s.ldb, s.ldc = aLayout.usedLD(), bLayout.usedLD(), cLayout.usedLD()
	if batch.count == 1 {
		batch = gemmBatch{count: 1}
	}

	switch {
	case !call.OK() || cLayout.empty():
	case dev.OpenCL && call.Kind == dev.Device:
		gemmOpenCL(call, *s, batch, alpha, whole(as), whole(bs), beta, whole(cs))
	case call.Kind == dev.Naive:
		gemmNaive(*s, batch, alpha, as.Host, bs.Host, beta, cs.Host)
	default:
		gemmCPU(call.CPU, s, batch, alpha, as.Host, bs.Host, beta, cs.Host)
	}
}
