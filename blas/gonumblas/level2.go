package gonumblas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/throughput/throughput/backend"
	fast "github.com/throughput/throughput/blas"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/gonumblas"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	packFrom  = 256 // the size of a matrix from which a strided vector is worth packing
	stripRows = 4   // the rows that BothWays takes together

	// runningTerms is the most terms that are added one after another in their own precision.
	runningTerms = 2048
)

func gemv[T float](t blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	lenX, lenY := n, m
	if t != blas.NoTrans {
		lenX, lenY = m, n
	}
	if alpha == 0 || !isTranspose(t) || !isMatrix(m, n, a, lda) || !isVector(lenX, x, incX) || !isVector(lenY, y, incY) {
		return false
	}
	small := m*n <= callElements && (t == blas.NoTrans || m <= runningTerms)
	switch {
	case small && t == blas.NoTrans && incX == 1 && incY > 0:
		kernel.DotRows(cpu.isa, m, alpha, a, lda, x[:n], beta, y, incY)
		return true
	case small && t != blas.NoTrans && incY == 1 && incX > 0:
		kernel.Combine(cpu.isa, m, alpha, x, incX, a, lda, beta, 1, y[:n])
		return true
	case m*n < packFrom:
		return false
	}
	xs, ys := pack(lenX, x, incX), pack(lenY, y, incY)
	var done bool
	if small {
		done = gemv(t, m, n, alpha, a, lda, xs.s, 1, beta, ys.s, 1)
	} else {
		done = fast.GemvOn(cpu.threaded, transposeIf(t != blas.NoTrans), m, n,
			alpha, backend.Wrap(a), lda, backend.Wrap(xs.s), beta, backend.Wrap(ys.s)) == nil
	}
	xs.release()
	ys.unpack(y, incY)
	return done
}

func ger[T float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	switch {
	case alpha == 0 || !isMatrix(m, n, a, lda) || !isVector(m, x, incX) || !isVector(n, y, incY):
		return false
	case m*n <= callElements && incX > 0 && incY == 1:
		kernel.RankOne(cpu.isa, m, alpha, x, incX, y[:n], a, lda)
		return true
	case m*n < packFrom && min(incX, incY) > 0: // gonum's own reads out of bounds on negative increments
		return false
	}
	xs, ys := pack(m, x, incX), pack(n, y, incY)
	job := gerJob[T]{max(callElements/n, 1), alpha, xs.s, ys.s, a, lda}
	parallel.For(workersFor(int64(m*n)), mem.CeilDiv(m, job.rows), job)
	xs.release()
	ys.release()
	return true
}

type gerJob[T float] struct {
	rows    int // in a task
	alpha   T
	x, y, a []T
	lda     int
}

func (j gerJob[T]) Run(_, task int) {
	top := task * j.rows
	for left := 0; left < len(j.y); left += callElements {
		kernel.RankOne(cpu.isa, min(j.rows, len(j.x)-top), j.alpha, j.x[top:], 1, chunk(j.y[left:]), j.a[top*j.lda+left:], j.lda)
	}
}

// symv reads the stored triangle once, in strips of rows. A strip is a small triangle on the diagonal and the
// rectangle beside it, and each element is also applied as its transpose.
func symv[T float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if alpha == 0 || !isUplo(ul) || !isMatrix(n, n, a, lda) || !isVector(n, x, incX) || !isVector(n, y, incY) {
		return false
	}
	xs, ys := pack(n, x, incX), pack(n, y, incY)
	scaleOutput(beta, ys.s)
	for top := 0; top < n; top += stripRows {
		bottom := min(top+stripRows, n)
		u, v := xs.s[top:bottom], ys.s[top:bottom]
		for i := range u {
			row := a[(top+i)*lda+top:][:len(u)]
			lo, hi := offDiagonal(ul == blas.Upper, i, len(u))
			sum, weight := row[i]*u[i], alpha*u[i]
			for j := lo; j < hi; j++ {
				sum += row[j] * u[j]
				v[j] += row[j] * weight
			}
			v[i] += alpha * sum
		}
		lo, hi := 0, top
		if ul == blas.Upper {
			lo, hi = bottom, n
		}
		if lo < hi {
			kernel.BothWays(cpu.isa, alpha, a[top*lda+lo:], lda, u, v, xs.s[lo:hi], ys.s[lo:hi])
		}
	}
	xs.release()
	ys.unpack(y, incY)
	return true
}

// offDiagonal returns the columns of row i in a triangle of order n, less the diagonal.
func offDiagonal(upper bool, i, n int) (lo, hi int) {
	if upper {
		return i + 1, n
	}
	return 0, i
}

// withDiagonal is offDiagonal with the diagonal.
func withDiagonal(upper bool, i, n int) (lo, hi int) {
	lo, hi = offDiagonal(upper, i, n)
	return min(lo, i), max(hi, i+1)
}

func syr2[T float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	if alpha == 0 || !isUplo(ul) || !isMatrix(n, n, a, lda) || !isVector(n, x, incX) || !isVector(n, y, incY) {
		return false
	}
	xs, ys := pack(n, x, incX), pack(n, y, incY)
	for i := range n {
		lo, hi := withDiagonal(ul == blas.Upper, i, n)
		vector.Axpy(cpu.isa, alpha*xs.s[i], ys.s[lo:hi], a[i*lda+lo:])
		vector.Axpy(cpu.isa, alpha*ys.s[i], xs.s[lo:hi], a[i*lda+lo:])
	}
	xs.release()
	ys.release()
	return true
}
