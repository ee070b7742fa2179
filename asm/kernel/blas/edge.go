package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// gemmEdge spares a tile a vector that is mostly empty. It gives each column one 16-byte block of a
// vector, whose lanes take neighbouring steps of k. Narrower vectors have too few lanes to waste.
var gemmEdge = simd.Kernel{
	Name: "GemmEdge",
	Doc: "sets the m×n matrix c to alpha·a·b + beta·c, without reading c if beta is 0.\n" +
		"n is at most EdgeColumns, and b is as PackEdge leaves it.",
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX512},
	Body: func(b *simd.Builder) {
		b.AllowSpills() // the strides
		m, n, k := b.Int("m"), b.Int("n"), b.Int("k")
		alpha := b.Scalar("alpha")
		a, lda := matrix(b, "a", "lda")
		packed, beta := b.Slice("b"), b.Scalar("beta")
		c, ldc := matrix(b, "c", "ldc")

		depth := simd.BlockBytes / b.T.Size()
		columns, lastSteps := b.Tail(b.T, n), b.Tail(b.T, k.Masked(depth-1))
		for _, rows := range []int{sums, sums / 2, 1} {
			b.Blocks(m, rows, func() {
				sum, from, along, left := zeros(b, rows), a.Rows(rows, lda), packed.Copy(), k.Copy()
				step := func(load func(simd.Ptr) simd.Vec) {
					factors := along.Load()
					for i := range sum {
						sum[i].AddProduct(load(from.At(i)), factors)
					}
				}
				b.Blocks(left, depth, func() {
					step(simd.Ptr.BroadcastBlock)
					from.Advance(depth)
					along.Advance(b.Lanes())
				})
				b.If(left.Above(0), func() {
					step(func(p simd.Ptr) simd.Vec {
						return p.LoadTail(lastSteps).Permute(func(lane int) int { return lane % depth })
					})
				})
				for _, v := range sum {
					result := addWithinBlocks(b, v).Mul(alpha)
					b.If(beta.Equal(b.Zero()).Any().Not(), func() { result.AddProduct(beta, c.LoadTail(columns)) })
					c.StoreTail(columns, result)
					c.AdvanceBytes(ldc)
				}
				a.AdvanceBytes(lda.Times(rows))
			})
		}
	},
}

// addWithinBlocks returns the sum of block i in lane i.
func addWithinBlocks(b *simd.Builder, v simd.Vec) simd.Vec {
	depth := simd.BlockBytes / b.T.Size()
	for distance := depth / 2; distance > 0; distance /= 2 {
		v = v.Add(v.Swap(distance))
	}
	return v.Permute(func(lane int) int { return lane * depth % b.Lanes() })
}
