package blas

import (
	"github.com/throughput/throughput/internal/scratch"
)

// The rounding error of a running sum of terms of one sign grows with their number. So a long product is divided
// along k into parts, which are computed separately and added in float64.

// maxRunningTerms is the most terms that are added to one element of C, one after another.
const maxRunningTerms = 1024

// maxDepth returns the greatest k at which the job's method adds to each element of C at most maxRunningTerms times.
func (j *gemmJob[T]) maxDepth() int64 {
	switch j.method {
	case byDots:
		return maxRunningTerms * dotDepth
	case byRows, inRegisters:
		return maxRunningTerms
	}
	return maxRunningTerms * int64(j.kc)
}

// multiplyInParts computes a product in parts of at most depth steps of k.
func (j *gemmJob[T]) multiplyInParts(p *product[T], workspace []T, depth int) {
	rows, columns := p.m, p.n // as C is stored
	if p.c.transposed {
		rows, columns = columns, rows
	}
	sums, totals := scratch.Get[T](rows*columns), scratch.Get[float64](rows*columns)
	defer sums.Put()
	defer totals.Put()
	scratch.Clear(totals.S)
	for k0 := 0; k0 < p.k; k0 += min(depth, p.k-k0) {
		part := *p
		part.k, part.a, part.b = min(depth, p.k-k0), p.a.from(0, k0), p.b.from(k0, 0)
		part.beta, part.c = 0, operand[T]{sums.S, columns, p.c.transposed}
		j.multiplyWhole(&part, workspace)
		for i, sum := range sums.S {
			totals.S[i] += float64(sum)
		}
	}
	for i := range rows {
		row := p.c.data[i*p.c.ld:][:columns]
		for k, total := range totals.S[i*columns:][:columns] {
			if p.beta != 0 {
				total += float64(p.beta * row[k])
			}
			row[k] = T(total)
		}
	}
}
