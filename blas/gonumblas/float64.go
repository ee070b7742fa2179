package gonumblas

import "gonum.org/v1/gonum/blas"

// Daxpy adds alpha·x to y.
func (impl Implementation) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if alpha != 0 && isShort(n, x, incX) && isShort(n, y, incY) {
		shortAxpy(n, alpha, x, incX, y, incY)
	} else if !axpy(n, alpha, x, incX, y, incY) {
		impl.Implementation.Daxpy(n, alpha, x, incX, y, incY)
	}
}

// Ddot returns the dot product of x and y.
func (impl Implementation) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if isShort(n, x, incX) && isShort(n, y, incY) {
		return shortDot(n, x, incX, y, incY)
	}
	if result, ok := dot(n, x, incX, y, incY); ok {
		return result
	}
	return impl.Implementation.Ddot(n, x, incX, y, incY)
}

// Dscal multiplies x by alpha.
func (impl Implementation) Dscal(n int, alpha float64, x []float64, incX int) {
	if alpha != 0 && isShort(n, x, incX) {
		shortScal(n, alpha, x, incX)
	} else if !scal(n, alpha, x, incX) {
		impl.Implementation.Dscal(n, alpha, x, incX)
	}
}

// Dswap exchanges x and y.
func (impl Implementation) Dswap(n int, x []float64, incX int, y []float64, incY int) {
	if isShort(n, x, incX) && isShort(n, y, incY) {
		shortSwap(n, x, incX, y, incY)
	} else if !swap(n, x, incX, y, incY) {
		impl.Implementation.Dswap(n, x, incX, y, incY)
	}
}

// Dasum returns the sum of the magnitudes in x.
func (impl Implementation) Dasum(n int, x []float64, incX int) float64 {
	if isShort(n, x, incX) {
		return shortAsum(n, x, incX)
	}
	if result, ok := asum(n, x, incX); ok {
		return result
	}
	return impl.Implementation.Dasum(n, x, incX)
}

// Dnrm2 returns the Euclidean norm of x.
func (impl Implementation) Dnrm2(n int, x []float64, incX int) float64 {
	if result, ok := nrm2(n, x, incX); ok {
		return result
	}
	return impl.Implementation.Dnrm2(n, x, incX)
}

// Dgemv sets y to alpha·op(A)·x + beta·y.
func (impl Implementation) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if isFew(m, n, incX, incY) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dger adds alpha·x·yᵀ to A.
func (impl Implementation) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if isFew(m, n, incX, incY) || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dsymv sets y to alpha·A·x + beta·y for a symmetric A.
func (impl Implementation) Dsymv(ul blas.Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if n < shortVector || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dsyr2 adds alpha·(x·yᵀ + y·xᵀ) to a symmetric A.
func (impl Implementation) Dsyr2(ul blas.Uplo, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if n < 2*shortVector || !syr2(ul, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dsyr2(ul, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dtrmv sets x to op(A)·x for a triangular A.
func (impl Implementation) Dtrmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if !triangleVector(times, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrmv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dtrsv sets x to op(A)⁻¹·x for a triangular A.
func (impl Implementation) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if !triangleVector(solve, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dgemm sets C to alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk sets a triangle of C to alpha·op(A)·op(A)ᵀ + beta·C.
func (impl Implementation) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if max(n, k) < smallOrder || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		impl.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyr2k sets a triangle of C to alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C.
func (impl Implementation) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if max(n, k) < smallOrder || !syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dtrmm sets B to alpha·op(A)·B or alpha·B·op(A) for a triangular A.
func (impl Implementation) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if max(m, n) < smallOrder || !triangleMatrix(times, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrsm sets B to alpha·op(A)⁻¹·B or alpha·B·op(A)⁻¹ for a triangular A.
func (impl Implementation) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if max(m, n) < smallOrder || !triangleMatrix(solve, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}
