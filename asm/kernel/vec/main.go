// Command vec generates the inner loops of package vec.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/vec",
		mapKernel, zip, reduce, reduceRow, expRows, scaleRows, deviations, normalize, greatestIndex, gather, stream, fence)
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
	b.HoistConstants(func() {
		b.Blocks(left, vectors*b.Lanes(), func() {
			body(group)
			for _, p := range moving {
				p.Advance(vectors * b.Lanes())
			}
		})
		b.Sweep(left, 1, moving, func(at simd.Cursor) { body([]simd.Cursor{at}) })
	})
}

// streamingDoc describes the argument that store takes.
const streamingDoc = "\nUnless streaming is 0, dst starts on a cache line and is written past the caches, and Fence must follow."

// store writes the results of a step. If they bypass the caches, the inputs come from memory too, and it prefetches them.
func store(b *simd.Builder, streaming simd.Int, dst simd.Ptr, group []simd.Cursor, results []simd.Vec, inputs ...simd.Ptr) {
	cached := func() {
		for i, at := range group {
			at.Store(dst, results[i])
		}
	}
	if !group[0].Whole() || b.Target == simd.NEON {
		cached()
		return
	}
	b.IfElse(streaming.Is(0), cached, func() {
		for i, at := range group {
			for _, p := range inputs {
				prefetchAhead(b, at, p)
			}
			dst.AtVector(at.Slot).Stream(results[i])
		}
	})
}

// prefetchAhead asks, once for each cache line, for one that is far enough on to arrive in time, and in the next page.
func prefetchAhead(b *simd.Builder, at simd.Cursor, p simd.Ptr) {
	const ahead = 4096
	if at.Whole() && at.Slot*b.Target.Bytes()%simd.CacheLine == 0 {
		p.AtVector(at.Slot).At(ahead / b.T.Size()).PrefetchFar()
	}
}

// choose emits body for each of n functions, and runs the one numbered f. The first, the commonest, takes the fewest jumps.
func choose(b *simd.Builder, f simd.Int, n int, body func(i int)) {
	b.IfElse(f.Is(0), func() { body(0) }, func() { b.Switch(f, 1, n-1, body) })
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
