package blas

import (
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/scratch"
)

// This file has the methods for an A of very few rows. Packing B would cost more than the arithmetic, so they read
// it once, in place.

const (
	dotMaxRows    = 8    // beyond this many rows of A, it is cheaper to transpose B for the micro-kernel
	dotMinVectors = 8    // the length of a dot product, in vectors, that amortises the final sum of its lanes
	dotDepth      = 4096 // the block of k, which keeps dotGroup columns of B in the cache for all the rows of A
	dotGroup      = 4    // the columns that kernel.DotBlock takes at a time; other cuts give the same bits, more slowly
	dotSums       = 256  // the results that are buffered on the stack before they are added to C

	rowWidth        = 4096     // the elements of C's row that are updated at a time, and stay in the L1 cache
	maxDirectRows   = 32       // the most rows of B that are added directly to C when beta is not 0
	maxCallElements = 32 << 10 // the elements that one assembly call reads: well under 100 µs from memory
)

// multiplyByDots computes each element of C as a dot product. B must be transposed, so that its columns are
// contiguous.
func (p *product[T]) multiplyByDots() {
	depth := evenBlock(p.k, dotDepth, dotGroup)
	var packedA scratch.Block[T]
	if p.a.transposed && (p.m > 1 || p.a.ld > 1) {
		packedA = scratch.Get[T](p.m * depth)
	}
	maxRows := kernel.DotColumns[T](p.isa)
	height := evenBlock(p.m, maxRows, 1)
	width := min(dotSums/maxRows, max(maxCallElements/depth, dotGroup)) &^ (dotGroup - 1)

	var sums [dotSums]T
	for k0 := 0; k0 < p.k; k0 += depth {
		a, k, beta := p.a.from(0, k0), min(depth, p.k-k0), p.betaAt(k0)
		if packedA.S != nil {
			kernel.Transpose(p.isa, k, p.m, packedA.S, k, a.data, a.ld)
			a = operand[T]{data: packedA.S, ld: k}
		}
		for left := 0; left < p.n; left += width {
			b, columns := p.b.from(k0, left), min(width, p.n-left)
			for top := 0; top < p.m; top += height {
				rows := min(height, p.m-top)
				kernel.DotBlock(p.isa, columns, rows, k, b.data, b.ld, a.from(top, 0).data, a.ld, sums[:])
				p.updateC(p.c.from(top, left), rows, columns, sums[:], beta)
			}
		}
	}
	packedA.Put()
}

// updateC sets a block of c to alpha·sums + beta·c, where sums is stored column by column.
func (p *product[T]) updateC(c operand[T], rows, columns int, sums []T, beta T) {
	if rows == 1 && !c.transposed {
		combine(p.isa, p.alpha, sums[:columns], beta, c.data[:columns])
		return
	}
	rowStep, colStep := c.ld, 1
	if c.transposed {
		rowStep, colStep = 1, c.ld
	}
	for j := range columns {
		for i, sum := range sums[j*rows:][:rows] {
			out := &c.data[i*rowStep+j*colStep]
			if beta == 0 {
				*out = p.alpha * sum
			} else {
				*out = p.alpha*sum + beta**out
			}
		}
	}
}

// multiplyByRows computes C as a weighted sum of the rows of B. A and C must be single contiguous rows, and B must
// not be transposed.
func (p *product[T]) multiplyByRows() {
	// Many small terms would each be rounded to the precision of a large C, so they are summed in a separate buffer.
	var separate scratch.Block[T]
	if p.beta != 0 && p.k > maxDirectRows {
		separate = scratch.Get[T](min(p.n, rowWidth))
	}
	for left := 0; left < p.n; left += rowWidth {
		y := p.c.data[left:min(left+rowWidth, p.n)]
		sums, beta := y, p.beta
		if separate.S != nil {
			sums, beta = separate.S[:len(y)], 0
		}
		combine(p.isa, 0, sums, beta, sums)
		depth := maxCallElements / len(y) &^ 3 // the kernel takes four rows at a time
		for k0 := 0; k0 < p.k; k0 += depth {
			x := p.a.data[k0:min(k0+depth, p.k)]
			kernel.AddRows(p.isa, p.alpha, x, p.b.from(k0, left).data, p.b.ld, sums)
		}
		if separate.S != nil {
			combine(p.isa, 1, sums, p.beta, y)
		}
	}
	separate.Put()
}
