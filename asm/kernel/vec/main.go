// Command vec generates the inner loops of package vec.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/vec",
		mapKernel, zip, reduce, expRows, scaleRows, deviations, normalize, greatestIndex, gather, stream, fence)
}

// unroll is the number of vectors in a step of a simple loop, and so the number of its independent sums.
const unroll = 4

// sweepGroups is [simd.Builder.Sweep] for a body that takes all the vectors of a step at once.
func sweepGroups(b *simd.Builder, n simd.Int, vectors int, moving []simd.Advancer, body func(group []simd.Cursor)) {
	group := make([]simd.Cursor, vectors)
	for i := range group {
		group[i].Slot = i
	}
	left := n.Copy()
	b.Blocks(left, vectors*b.Lanes(), func() {
		body(group)
		for _, p := range moving {
			p.Advance(vectors * b.Lanes())
		}
	})
	b.Sweep(left, 1, moving, func(at simd.Cursor) { body([]simd.Cursor{at}) })
}

// chains is the number of polynomials that are evaluated together, as far as the registers allow.
func chains(b *simd.Builder) int { return max(b.Target.Registers()/8, 3) }

func vectors(n int, each func() simd.Vec) []simd.Vec {
	vs := make([]simd.Vec, n)
	for i := range vs {
		vs[i] = each()
	}
	return vs
}
