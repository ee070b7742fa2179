package blas

import (
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/scratch"
)

// The methods for an A of very few rows. Packing B would cost more than the
// arithmetic, so they read it once, where it lies.

const (
	dotRows  = 8    // beyond this many rows of A, transposing B for the tiles is cheaper
	dotFrom  = 8    // the vectors in a dot product that pay for adding up its lanes
	dotDepth = 4096 // keeps dotGroup columns of B in cache while the rows of A take turns
	dotGroup = 4    // the kernel's columns at a time; cutting elsewhere would change no bits, but be slower
	dotSums  = 256  // results held on the stack between the kernel and C

	rowWidth = 4096     // the piece of C's row that stays in the first-level cache
	rowsInC  = 32       // the most rows of B that are added straight to a C that holds something
	callRead = 32 << 10 // elements that one assembly call reads: well under 100 µs from memory
)

// byDots needs a transposed B, whose columns lie in order in memory.
func (p *product[T]) byDots() {
	depth := evenBlock(p.k, dotDepth, dotGroup)
	var turned scratch.Block[T]
	if p.a.transposed && (p.m > 1 || p.a.ld > 1) {
		turned = scratch.Get[T](p.m * depth)
	}
	most := kernel.DotColumns[T](p.isa)
	height := evenBlock(p.m, most, 1)
	width := min(dotSums/most, max(callRead/depth, dotGroup)) &^ (dotGroup - 1)

	var sums [dotSums]T
	for front := 0; front < p.k; front += depth {
		a, k, beta := p.a.from(0, front), min(depth, p.k-front), p.betaAt(front)
		if turned.S != nil {
			kernel.Transpose(p.isa, k, p.m, turned.S, k, a.data, a.ld)
			a = operand[T]{data: turned.S, ld: k}
		}
		for left := 0; left < p.n; left += width {
			b, columns := p.b.from(front, left), min(width, p.n-left)
			for top := 0; top < p.m; top += height {
				rows := min(height, p.m-top)
				kernel.DotBlock(p.isa, columns, rows, k, b.data, b.ld, a.from(top, 0).data, a.ld, sums[:])
				p.merge(p.c.from(top, left), rows, columns, sums[:], beta)
			}
		}
	}
	turned.Put()
}

// merge sets a block of c to alpha·sums + beta·c, where sums is stored column by column.
func (p *product[T]) merge(c operand[T], rows, columns int, sums []T, beta T) {
	if rows == 1 && !c.transposed {
		combine(p.isa, p.alpha, sums[:columns], beta, c.data[:columns])
		return
	}
	down, across := c.ld, 1
	if c.transposed {
		down, across = 1, c.ld
	}
	for j := range columns {
		for i, sum := range sums[j*rows:][:rows] {
			out := &c.data[i*down+j*across]
			if beta == 0 {
				*out = p.alpha * sum
			} else {
				*out = p.alpha*sum + beta**out
			}
		}
	}
}

// byRows needs A and C to be single rows whose elements are adjacent, and B not transposed.
func (p *product[T]) byRows() {
	// Many small terms would each be rounded to the precision of a large C, so they are summed apart from it.
	var apart scratch.Block[T]
	if p.beta != 0 && p.k > rowsInC {
		apart = scratch.Get[T](min(p.n, rowWidth))
	}
	for left := 0; left < p.n; left += rowWidth {
		y := p.c.data[left:min(left+rowWidth, p.n)]
		sums, beta := y, p.beta
		if apart.S != nil {
			sums, beta = apart.S[:len(y)], 0
		}
		combine(p.isa, 0, sums, beta, sums)
		depth := callRead / len(y) &^ 3 // the kernel takes four rows at a time
		for front := 0; front < p.k; front += depth {
			x := p.a.data[front:min(front+depth, p.k)]
			kernel.AddRows(p.isa, p.alpha, x, p.b.from(front, left).data, p.b.ld, sums)
		}
		if apart.S != nil {
			combine(p.isa, 1, sums, p.beta, y)
		}
	}
	apart.Put()
}
