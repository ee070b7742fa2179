// Command montecarlo generates the inner loops of package montecarlo.
//
// They work on rows of 64 values, one for each path, and pass them on through the first-level cache.
package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/montecarlo", philox, convert, zip, walk, tilt, scramble, quantile, split, heston, basket,
		elementwise("Exp", "sets each x to eˣ.", vmath.Exp),
		elementwise("Log", "sets each x, a positive normal number, to its logarithm.", vmath.LogNormal))
}

const (
	width   = 64 // values in a row
	strands = 4  // vectors whose polynomials are evaluated together: enough for two FMA units, with what the processor adds
)

// acrossRow runs body for each step of so many values along a row, with its own copies of the pointers.
func acrossRow(b *simd.Builder, step int, pointers []simd.Ptr, body func(at []simd.Ptr)) {
	at := make([]simd.Ptr, len(pointers))
	for i, p := range pointers {
		at[i] = p.Copy()
	}
	b.Repeat(b.Number(width/step), func() {
		body(at)
		for _, p := range at {
			p.Advance(step)
		}
	})
}

func elementwise(name, doc string, f func(*simd.Builder, simd.Vec) simd.Vec) simd.Kernel {
	return simd.Kernel{Name: name, Doc: doc, Types: simd.Floats, Body: func(b *simd.Builder) {
		x := b.Slice("x")
		b.Sweep(x.Len(), 1, simd.Along(x), func(at simd.Cursor) { at.Store(x, f(b, at.Load(x))) })
	}}
}

// horner evaluates the polynomial whose coefficients are in memory, lowest power first.
func horner(coefficients simd.Ptr, terms int, x simd.Vec) simd.Vec {
	sum := coefficients.At(terms - 1).Broadcast()
	for i := terms - 2; i >= 0; i-- {
		sum = sum.MulAdd(x, coefficients.At(i).Broadcast())
	}
	return sum
}

// fitted evaluates one of package walk's fits. Its even and its odd powers are two chains, which halves the latency.
func fitted(b *simd.Builder, coefficients simd.Ptr, x simd.Vec, lo, hi float64) simd.Vec {
	x = x.MulAdd(b.Const(2/(hi-lo)), b.Const((lo+hi)/(lo-hi)))
	square, terms := x.Mul(x), mode.FitTerms(b.T.Size())
	even, odd := coefficients.At(terms-2).Broadcast(), coefficients.At(terms-1).Broadcast()
	for i := terms - 4; i >= 0; i -= 2 {
		even, odd = even.MulAdd(square, coefficients.At(i).Broadcast()), odd.MulAdd(square, coefficients.At(i+1).Broadcast())
	}
	return odd.MulAdd(x, even)
}
