package blas

import "github.com/throughput/throughput/internal/dev"

// gemvCPU is a product with one row, for which gemmCPU has methods that read A once, in place.
func gemvCPU[T Float](cpu dev.CPU, t Transpose, m, n int, alpha T, a []T, lda int, x []T, beta T, y []T) {
	s := gemmShape{tA: NoTrans, tB: NoTrans, m: 1, n: n, k: m, lda: m, ldb: lda, ldc: n} // yᵀ = xᵀ·A
	if t == NoTrans {
		s = gemmShape{tA: NoTrans, tB: Trans, m: 1, n: m, k: n, lda: n, ldb: lda, ldc: m} // yᵀ = xᵀ·Aᵀ
	}
	gemmCPU(cpu, &s, gemmBatch{count: 1}, alpha, x, a, beta, y)
}
