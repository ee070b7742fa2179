package main

import (
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
)

// hasMinMax reports whether the target has a minimum and a maximum of e.
func hasMinMax(b *simd.Builder, e simd.Elem) bool { return e.Size() < 8 || b.Target == simd.AVX512 }

// minMax returns the smaller and the larger of each pair of lanes.
func minMax(b *simd.Builder, x, y simd.Vec) (lo, hi simd.Vec) {
	if hasMinMax(b, x.Elem) {
		return x.Min(y), x.Max(y)
	}
	less := x.Less(y)
	return less.Select(x, y), less.Select(y, x)
}

func minOf(b *simd.Builder, x, y simd.Vec) simd.Vec {
	lo, _ := minMax(b, x, y)
	return lo
}

func maxOf(b *simd.Builder, x, y simd.Vec) simd.Vec {
	_, hi := minMax(b, x, y)
	return hi
}

// lanesShifter returns a function that shifts unsigned lanes right by n bits.
func lanesShifter(b *simd.Builder, n simd.Int) func(simd.Vec) simd.Vec {
	if b.Target == simd.NEON {
		n = b.Number(0).Sub(n) // NEON shifts right by shifting left a negative distance
	}
	distance := n.Splat(b.T)
	return func(v simd.Vec) simd.Vec {
		z := b.NewVec(b.T)
		switch {
		case b.Target == simd.NEON:
			b.ARM("ushl v%w.T, v%r.T, v%r.T", z, v, distance)
		case b.T == simd.U32:
			b.X86(x86.VPSRLVD(distance.Reg(), v.Reg(), z.Reg()))
		default:
			b.X86(x86.VPSRLVQ(distance.Reg(), v.Reg(), z.Reg()))
		}
		return z
	}
}

// shiftRight returns x >> n, unsigned.
func shiftRight(b *simd.Builder, x, n simd.Int) simd.Int {
	z := b.NewInt()
	if b.Target == simd.NEON {
		b.ARM("LSR R%r, R%r, R%w", n, x, z)
	} else {
		b.X86(x86.SHRXQ(n.Reg(), x.Reg(), z.Reg()))
	}
	return z
}

// batches runs body for n elements, size at a time and then singly, and moves the pointers along.
func batches(b *simd.Builder, n simd.Int, size int, pointers []simd.Ptr, body func(size int)) {
	for _, step := range []int{size, 1} {
		b.Blocks(n, step, func() {
			body(step)
			for _, p := range pointers {
				p.Advance(step)
			}
		})
	}
}

// stage returns f(0), f(1), … f(n-1). A batch goes through its stages together, so that its loads
// come before its stores: a load may have to wait for the address of every earlier store.
func stage(n int, f func(i int) simd.Int) []simd.Int {
	results := make([]simd.Int, n)
	for i := range results {
		results[i] = f(i)
	}
	return results
}
