// Command montecarlo generates the inner loops of package montecarlo.
//
// They work on rows of 64 values, one for each path, and pass them on through the first-level cache.
package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/montecarlo", philox, convert, zip, walk, tilt,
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
