package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/gonumblas"
)

// shortTriangle is the order from which a call of a vector loop for each row beats one scalar kernel.
const shortTriangle = 64

// triangleVector is trmv and trsv.
func triangleVector[T float](do triangleOp, ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	if !isTriangle(ul, tA, d) || !isMatrix(n, n, a, lda) || !isVector(n, x, incX) {
		return false
	}
	if n < shortTriangle && (do == times || d == blas.Unit || hasReciprocals(n, a, lda)) {
		unit, firstA, down, across, firstX := 0, 0, lda, 1, firstIndex(n, incX)
		if d == blas.Unit {
			unit = 1
		}
		if tA != blas.NoTrans {
			down, across = across, down
		}
		if upper := (ul == blas.Upper) == (tA == blas.NoTrans); upper == (do == solve) { // walk from the far corner
			firstA, down, across = (n-1)*(lda+1), -down, -across
			firstX, incX = firstX+(n-1)*incX, -incX
		}
		if do == solve {
			kernel.SolveLower(cpu.isa, n, unit, a, firstA, down, across, x, firstX, incX)
		} else {
			kernel.MulUpper(cpu.isa, n, unit, a, firstA, down, across, x, firstX, incX)
		}
		return true
	}
	t := newTriangle(do, ul, tA, d, n, a, lda)
	t.applyVector(x, incX)
	return true
}

// hasReciprocals reports whether 1/d is a normal number, even in float32, for each d on the diagonal.
func hasReciprocals[T float](n int, a []T, lda int) bool {
	for i := range n {
		if d := a[i*lda+i]; !(d*d > 0x1p-120 && d*d < 0x1p120) {
			return false
		}
	}
	return true
}

// applyVector reads the rows as they are stored: in dot products or, for a transpose, as updates.
func (t *triangle[T]) applyVector(x []T, incX int) {
	xs := pack(t.n, x, incX)
	for step, v := 0, xs.s; step < t.n; step++ {
		i := t.row(step)
		lo, hi := offDiagonal(t.upper != t.transposed, i, t.n)
		stored := t.data[i*t.ld:][lo:hi]
		switch {
		case !t.transposed && t.triangleOp == solve:
			v[i] = (v[i] - vector.Dot(cpu.isa, stored, v[lo:])) / t.diagonal(i)
		case !t.transposed:
			v[i] = v[i]*t.diagonal(i) + vector.Dot(cpu.isa, stored, v[lo:])
		case t.triangleOp == solve:
			v[i] /= t.diagonal(i)
			vector.Axpy(cpu.isa, -v[i], stored, v[lo:])
		default:
			vector.Axpy(cpu.isa, v[i], stored, v[lo:])
			v[i] *= t.diagonal(i)
		}
	}
	xs.unpack(x, incX)
}
