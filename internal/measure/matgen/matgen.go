// Package matgen makes the seeded sparse matrices that tests and benchmarks share.
package matgen

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/throughput/throughput/blas/sparse"
)

// Stencil returns the 7- or 27-point stencil on a cube of the given side, with random coefficients.
func Stencil[T sparse.Float](side, points int) *sparse.CSR[T] {
	var neighbours [][3]int
	for k := range 27 {
		dx, dy, dz := k%3-1, k/3%3-1, k/9-1
		if points == 27 || dx*dx+dy*dy+dz*dz <= 1 {
			neighbours = append(neighbours, [3]int{dx, dy, dz})
		}
	}
	n := side * side * side
	a := square[T](n, n*points)
	for i := range n {
		x, y, z := i%side, i/side%side, i/side/side
		for _, d := range neighbours {
			if x, y, z := x+d[0], y+d[1], z+d[2]; min(x, y, z) >= 0 && max(x, y, z) < side {
				a.ColIdx = append(a.ColIdx, int32((z*side+y)*side+x))
			}
		}
		a.RowPtr[i+1] = int32(len(a.ColIdx))
	}
	return withValues(a)
}

// PowerLaw returns a matrix of order n whose rows' lengths follow a Pareto law with a mean of about
// 12, and whose columns are uniform. One row has about a fifth of all the columns.
func PowerLaw[T sparse.Float](n int) *sparse.CSR[T] {
	const shortest, exponent = 4, 1.5
	r, a := rand.New(rand.NewPCG(1, 0)), square[T](n, 13*n)
	for i := range n {
		length := int(min(shortest*math.Pow(1-r.Float64(), -1/exponent), float64(n/4)))
		if i == n/3 {
			length = n / 4
		}
		start := len(a.ColIdx)
		for range length {
			a.ColIdx = append(a.ColIdx, int32(r.IntN(n)))
		}
		row := a.ColIdx[start:]
		slices.Sort(row)
		a.ColIdx = a.ColIdx[:start+len(slices.Compact(row))]
		a.RowPtr[i+1] = int32(len(a.ColIdx))
	}
	return withValues(a)
}

func square[T sparse.Float](n, room int) *sparse.CSR[T] {
	return &sparse.CSR[T]{Rows: n, Cols: n, RowPtr: make([]int32, n+1), ColIdx: make([]int32, 0, room)}
}

func withValues[T sparse.Float](a *sparse.CSR[T]) *sparse.CSR[T] {
	source := rand.NewPCG(2, 0)
	a.Values = make([]T, len(a.ColIdx))
	for k := range a.Values {
		a.Values[k] = T(float64(int64(source.Uint64())) * 0x1p-63)
	}
	return a
}
