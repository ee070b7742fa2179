// Command gen generates the kernels that the operation tests run.
package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/simd/optest"
)

func main() { simd.Generate("apply", apply, exact, function) }

var apply = simd.Kernel{
	Name:  "Apply",
	Doc:   "stores the vector that operation number op makes of in.",
	Types: optest.Types,
	Body: func(b *simd.Builder) {
		b.Export("Lanes", "is the number of elements in a vector.", b.Lanes())
		op, out, in := b.Int("op"), b.Slice("out"), b.Slice("in")
		for i, o := range optest.All {
			if slices.Contains(o.Types, b.T) {
				b.If(op.Is(i), func() { out.Store(o.Build(b, in)) })
			}
		}
	},
}

var exact = simd.Kernel{
	Name:  "Exact",
	Doc:   "runs the exact operation with the number op.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		op, out, in := b.Int("op"), b.Slice("out"), b.Slice("in")
		for i, o := range optest.Exact {
			b.If(op.Is(i), func() { o.Build(b, out, in) })
		}
	},
}

var function = simd.Kernel{
	Name:  "Function",
	Doc:   "applies the function with the given number to each x.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		number, x := b.Int("number"), b.Slice("x")
		n := x.Len()
		b.Switch(number, 0, len(optest.Functions)-1, func(i int) {
			b.Sweep(n, 1, simd.Along(x), func(at simd.Cursor) { at.Store(x, optest.Functions[i].Build(b, at.Load(x))) })
		})
	},
}
