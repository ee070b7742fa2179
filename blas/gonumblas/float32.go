package gonumblas

import "gonum.org/v1/gonum/blas"

// Saxpy adds alpha·x to y.
func (impl Implementation) Saxpy(n int, alpha float32, x []float32, incX int, y []float32, incY int) {
	if alpha != 0 && isShort(n, x, incX) && isShort(n, y, incY) {
		shortAxpy(n, alpha, x, incX, y, incY)
	} else if !axpy(n, alpha, x, incX, y, incY) {
		impl.Implementation.Saxpy(n, alpha, x, incX, y, incY)
	}
}

// Sdot returns the dot product of x and y.
func (impl Implementation) Sdot(n int, x []float32, incX int, y []float32, incY int) float32 {
	if isShort(n, x, incX) && isShort(n, y, incY) {
		return shortDot(n, x, incX, y, incY)
	}
	if result, ok := dot(n, x, incX, y, incY); ok {
		return result
	}
	return impl.Implementation.Sdot(n, x, incX, y, incY)
}

// Sscal multiplies x by alpha.
func (impl Implementation) Sscal(n int, alpha float32, x []float32, incX int) {
	if alpha != 0 && isShort(n, x, incX) {
		shortScal(n, alpha, x, incX)
	} else if !scal(n, alpha, x, incX) {
		impl.Implementation.Sscal(n, alpha, x, incX)
	}
}

// Sswap exchanges x and y.
func (impl Implementation) Sswap(n int, x []float32, incX int, y []float32, incY int) {
	if isShort(n, x, incX) && isShort(n, y, incY) {
		shortSwap(n, x, incX, y, incY)
	} else if !swap(n, x, incX, y, incY) {
		impl.Implementation.Sswap(n, x, incX, y, incY)
	}
}

// Sasum returns the sum of the magnitudes in x.
func (impl Implementation) Sasum(n int, x []float32, incX int) float32 {
	if isShort(n, x, incX) {
		return shortAsum(n, x, incX)
	}
	if result, ok := asum(n, x, incX); ok {
		return result
	}
	return impl.Implementation.Sasum(n, x, incX)
}

// Snrm2 returns the Euclidean norm of x.
func (impl Implementation) Snrm2(n int, x []float32, incX int) float32 {
	if result, ok := nrm2(n, x, incX); ok {
		return result
	}
	return impl.Implementation.Snrm2(n, x, incX)
}

// Sgemv sets y to alpha·op(A)·x + beta·y.
func (impl Implementation) Sgemv(tA blas.Transpose, m, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if isFew(m, n, incX, incY) || !gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Sgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Sger adds alpha·x·yᵀ to A.
func (impl Implementation) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if isFew(m, n, incX, incY) || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Sger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Ssymv sets y to alpha·A·x + beta·y for a symmetric A.
func (impl Implementation) Ssymv(ul blas.Uplo, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if n < shortVector || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Ssymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Ssyr2 adds alpha·(x·yᵀ + y·xᵀ) to a symmetric A.
func (impl Implementation) Ssyr2(ul blas.Uplo, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if n < 2*shortVector || !syr2(ul, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Ssyr2(ul, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Strmv sets x to op(A)·x for a triangular A.
func (impl Implementation) Strmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float32, lda int, x []float32, incX int) {
	if !triangleVector(times, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Strmv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Strsv sets x to op(A)⁻¹·x for a triangular A.
func (impl Implementation) Strsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float32, lda int, x []float32, incX int) {
	if !triangleVector(solve, ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Strsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Sgemm sets C to alpha·op(A)·op(B) + beta·C.
func (impl Implementation) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Ssyrk sets a triangle of C to alpha·op(A)·op(A)ᵀ + beta·C.
func (impl Implementation) Ssyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if max(n, k) < smallOrder || !syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		impl.Implementation.Ssyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Ssyr2k sets a triangle of C to alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C.
func (impl Implementation) Ssyr2k(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if max(n, k) < smallOrder || !syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Ssyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Strmm sets B to alpha·op(A)·B or alpha·B·op(A) for a triangular A.
func (impl Implementation) Strmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if max(m, n) < smallOrder || !triangleMatrix(times, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strsm sets B to alpha·op(A)⁻¹·B or alpha·B·op(A)⁻¹ for a triangular A.
func (impl Implementation) Strsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if max(m, n) < smallOrder || !triangleMatrix(solve, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}
