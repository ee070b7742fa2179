package blas

import "github.com/throughput/throughput/internal/scratch"

// naiveRun is the terms that the naive product adds up in their own precision. It adds those sums in float64.
const naiveRun = 1024

// gemmNaive is the definition of the product, a row of C at a time.
func gemmNaive[T Float](s gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) {
	aRow, aColumn := s.tA.steps(s.lda)
	if alpha == 0 {
		s.k = 0
	}
	sums, totals := scratch.Get[T](s.n), scratch.Get[float64](s.n)
	defer sums.Put()
	defer totals.Put()
	for q := range batch.count {
		for i := range s.m {
			clear(totals.S)
			for first := 0; first < s.k; first += naiveRun {
				x := a[q*batch.strideA+i*aRow+first*aColumn:]
				rowTimesMatrix(sums.S, x, aColumn, min(naiveRun, s.k-first), b[q*batch.strideB:], first, s.ldb, s.tB)
				for j, sum := range sums.S {
					totals.S[j] += float64(sum)
				}
			}
			out := c[q*batch.strideC+i*s.ldc:][:s.n]
			scalNaive(beta, out)
			for j := 0; j < s.n && s.k > 0; j++ {
				out[j] += alpha * T(totals.S[j])
			}
		}
	}
}

// rowTimesMatrix sets sums to the product of k elements of x, which lie step apart, and the rows of op(B) from first on.
// It runs along B as that is stored.
func rowTimesMatrix[T Float](sums, x []T, step, k int, b []T, first, ldb int, tB Transpose) {
	if tB == Trans {
		for j := range sums {
			var sum T
			for p, v := range b[j*ldb+first:][:k] {
				sum += x[p*step] * v
			}
			sums[j] = sum
		}
		return
	}
	clear(sums)
	term := func(p int) (T, []T) { return x[p*step], b[(first+p)*ldb:][:len(sums)] }
	// Two rows at a time, since the speed of a loop over one varies twofold with where the linker puts it.
	for p := 0; p+1 < k; p += 2 {
		factor, row := term(p)
		nextFactor, nextRow := term(p + 1)
		for j, sum := range sums {
			sums[j] = sum + factor*row[j] + nextFactor*nextRow[j]
		}
	}
	if k%2 == 1 {
		factor, row := term(k - 1)
		for j, v := range row {
			sums[j] += factor * v
		}
	}
}
