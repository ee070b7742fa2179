package blas

import "github.com/throughput/throughput/internal/dev"

// gemvCPU is a product with one row, for which gemmCPU has methods that read A once, in place.
func gemvCPU[T Float](cpu dev.CPU, t Transpose, m, n int, alpha T, a []T, lda int, x []T, beta T, y []T) {
	s := gemvShape(t, m, n, lda)
	gemmCPU(cpu, &s, gemmBatch{count: 1}, alpha, x, a, beta, y)
}

// gemvShape describes yᵀ = xᵀ·op(A)ᵀ.
func gemvShape(t Transpose, m, n, lda int) gemmShape {
	rows, cols := t.dims(m, n)
	return gemmShape{tA: NoTrans, tB: Trans - t, m: 1, n: rows, k: cols, lda: cols, ldb: lda, ldc: rows}
}

// gemvShortCut is [gemmShortCut] for Gemv.
func gemvShortCut[T Float](h *dev.Handle, t Transpose, m, n int, alpha T, a []T, lda int, x []T, beta T, y []T) bool {
	s := gemvShape(t, m, n, lda)
	return len(x) == s.k && len(y) == s.n && gemmShortCut(h, &s, alpha, x, a, beta, y)
}
