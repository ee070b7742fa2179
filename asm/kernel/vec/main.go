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

// An elementwise is a loop that makes each element of dst from the same elements of its inputs.
type elementwise struct {
	*simd.Builder
	n, streaming simd.Int
	dst          simd.Ptr
}

// streamingDoc describes an elementwise kernel's argument.
const streamingDoc = "\nUnless streaming is 0, dst starts on a cache line and is written past the caches, and Fence must follow."

// sweep is [simd.Builder.Sweep] for results that are made some vectors at a time. If they bypass the caches, the inputs
// come from memory too, and it prefetches them.
func (e elementwise) sweep(vectors int, inputs []simd.Ptr, results func(group []simd.Cursor) []simd.Vec) {
	moving, left := simd.Along(e.dst), e.n.Copy()
	for _, p := range inputs {
		moving = append(moving, p)
	}
	steps := func(store func(at simd.Cursor, v simd.Vec)) {
		e.Blocks(left, vectors*e.Lanes(), func() {
			group := cursors(vectors)
			for i, v := range results(group) {
				store(group[i], v)
			}
			for _, p := range moving {
				p.Advance(vectors * e.Lanes())
			}
		})
	}
	e.HoistConstants(func() {
		streamed := func() {
			steps(func(at simd.Cursor, v simd.Vec) {
				for _, p := range inputs {
					prefetchAhead(e.Builder, at, p)
				}
				e.dst.AtVector(at.Slot).Stream(v)
			})
		}
		if e.Target != simd.NEON {
			e.If(e.streaming.Above(0), streamed)
		}
		steps(func(at simd.Cursor, v simd.Vec) { at.Store(e.dst, v) })
		e.If(left.Above(0), func() {
			e.Sweep(left, 1, moving, func(at simd.Cursor) { at.Store(e.dst, results([]simd.Cursor{at})[0]) })
		})
	})
}

// cursors returns those of the vectors in one step.
func cursors(vectors int) []simd.Cursor {
	group := make([]simd.Cursor, vectors)
	for i := range group {
		group[i].Slot = i
	}
	return group
}

// prefetchAhead asks, once for each cache line, for one that is far enough on to arrive in time, and in the next page.
// On a Zen 3 the hardware alone does a fifth better, so AVX2 leaves it to that.
func prefetchAhead(b *simd.Builder, at simd.Cursor, p simd.Ptr) {
	const ahead = 4096
	if b.Target != simd.AVX2 && at.Whole() && at.Slot*b.Target.Bytes()%simd.CacheLine == 0 {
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
