package blas

import (
	"github.com/throughput/throughput/internal/scratch"
)

// The rounding error of a running sum of like terms grows with their number. So a long product is cut along k into
// parts that are computed apart, and added in float64.

// runningTerms is the most terms that are added to one element of C, one after another.
const runningTerms = 1024

// safeDepth returns the greatest k at which the job's method adds to each element of C at most runningTerms times.
func (j *gemmJob[T]) safeDepth() int64 {
	switch j.method {
	case byDots:
		return runningTerms * dotDepth
	case byRows:
		return runningTerms
	}
	return runningTerms * int64(j.depth)
}

// multiplyInParts computes a product in parts of the given depth.
func (j *gemmJob[T]) multiplyInParts(p *product[T], room []T, depth int) {
	rows, columns := p.m, p.n // as C is stored
	if p.c.transposed {
		rows, columns = columns, rows
	}
	sums, totals := scratch.Get[T](rows*columns), scratch.Get[float64](rows*columns)
	defer sums.Put()
	defer totals.Put()
	scratch.Clear(totals.S)
	for front := 0; front < p.k; front += min(depth, p.k-front) {
		part := *p
		part.k, part.a, part.b = min(depth, p.k-front), p.a.from(0, front), p.b.from(front, 0)
		part.beta, part.c = 0, operand[T]{sums.S, columns, p.c.transposed}
		j.multiply(&part, room)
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
