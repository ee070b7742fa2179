package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/throughput/throughput/backend"
	fast "github.com/throughput/throughput/blas"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/gonumblas"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// tinyProduct is the number of multiply-adds up to which one call for each row of C is faster than Gemm.
	tinyProduct = 1024

	// diagonalOrder is the size of the blocks on a symmetric product's diagonal, which are computed
	// whole although half is wanted.
	diagonalOrder = 32
)

func transposeIf(transposed bool) fast.Transpose {
	if transposed {
		return fast.Trans
	}
	return fast.NoTrans
}

func gemm[T float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	left, right := operand(tA, a, lda), operand(tB, b, ldb)
	if alpha == 0 || !isTranspose(tA) || !isTranspose(tB) || !left.holds(m, k) || !right.holds(k, n) || !isMatrix(m, n, c, ldc) {
		return false
	}
	multiply(cpu.threaded, m, n, k, alpha, left, right, beta, c, ldc)
	return true
}

func isTiny(m, n, k int) bool { return max(m, n, k) <= tinyProduct && m*n*k <= tinyProduct }

// multiply sets the m×n matrix c to alpha·a·b + beta·c. No size is 0.
func multiply[T float](on *backend.Backend, m, n, k int, alpha T, a, b matrix[T], beta T, c []T, ldc int) {
	// Gemm refuses operands that might overlap, which gonum allows.
	if !isTiny(m, n, k) && fast.GemmOn(on, transposeIf(a.transposed), transposeIf(b.transposed), m, n, k,
		alpha, backend.Wrap(a.data), a.ld, backend.Wrap(b.data), b.ld, beta, backend.Wrap(c), ldc) == nil {
		return
	}
	down, across := a.steps()
	switch {
	case !b.transposed:
		for i := range m {
			kernel.Combine(cpu.isa, k, alpha, a.data[i*down:], across, b.data, b.ld, beta, 1, c[i*ldc:][:n])
		}
	case !a.transposed:
		for i := range m {
			kernel.DotRows(cpu.isa, n, alpha, b.data, b.ld, a.data[i*down:][:k], beta, c[i*ldc:], 1)
		}
	default:
		packedB := scratch.Get[T](k * n)
		vector.Transpose(cpu.isa, n, k, packedB.S, n, b.data, b.ld)
		multiply(on, m, n, k, alpha, a, matrix[T]{data: packedB.S, ld: n}, beta, c, ldc)
		packedB.Put()
	}
}

func syrk[T float](ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	left := operand(t, a, lda)
	if alpha == 0 || !isUplo(ul) || !isTranspose(t) || !left.holds(n, k) || !isMatrix(n, n, c, ldc) {
		return false
	}
	multiplyTriangle(ul == blas.Upper, n, k, alpha, left, left.transpose(), beta, c, ldc)
	return true
}

func syr2k[T float](ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	p, q := operand(t, a, lda), operand(t, b, ldb)
	if alpha == 0 || !isUplo(ul) || !isTranspose(t) || !p.holds(n, k) || !q.holds(n, k) || !isMatrix(n, n, c, ldc) {
		return false
	}
	multiplyTriangle(ul == blas.Upper, n, k, alpha, p, q.transpose(), beta, c, ldc)
	multiplyTriangle(ul == blas.Upper, n, k, alpha, q, p.transpose(), 1, c, ldc)
	return true
}

// multiplyTriangle is multiply for one triangle of a square c.
func multiplyTriangle[T float](upper bool, n, k int, alpha T, a, b matrix[T], beta T, c []T, ldc int) {
	if n <= diagonalOrder {
		whole := scratch.Get[T](n * n)
		multiply(cpu.threaded, n, n, k, alpha, a, b, 0, whole.S, n)
		for i := range n {
			lo, hi := withDiagonal(upper, i, n)
			from, to := whole.S[i*n:][lo:hi], c[i*ldc:][lo:hi]
			if beta == 0 {
				copy(to, from)
				continue
			}
			for j, v := range from {
				to[j] = v + beta*to[j]
			}
		}
		whole.Put()
		return
	}
	h := half(n, diagonalOrder)
	multiplyTriangle(upper, h, k, alpha, a, b, beta, c, ldc)
	if upper {
		multiply(cpu.threaded, h, n-h, k, alpha, a, b.from(0, h), beta, c[h:], ldc)
	} else {
		multiply(cpu.threaded, n-h, h, k, alpha, a.from(h, 0), b, beta, c[h*ldc:], ldc)
	}
	multiplyTriangle(upper, n-h, k, alpha, a.from(h, 0), b.from(0, h), beta, c[h*ldc+h:], ldc)
}

// half returns a multiple of unit near the middle of n, which is more than unit.
func half(n, unit int) int { return (n/unit + 1) / 2 * unit }
