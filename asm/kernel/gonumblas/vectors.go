package main

import "github.com/throughput/throughput/asm/simd"

var swap = simd.Kernel{
	Name:  "Swap",
	Doc:   "exchanges x and y.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		x, y := b.Slice("x"), b.Slice("y")
		rewrite(b, x.Len(), simd.Along(x, y), func(at access) {
			u, v := at.load(x), at.load(y)
			at.store(x, v)
			at.store(y, u)
		})
	},
}

var sumAbs = simd.Kernel{
	Name:  "SumAbs",
	Doc:   "returns the sum of |x[i]|.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		x, sums := b.Slice("x"), zeros(b, 4)
		b.Sweep(x.Len(), len(sums), simd.Along(x), func(at simd.Cursor) {
			sums[at.Slot].Set(sums[at.Slot].Add(at.Load(x).Abs()))
		})
		b.ReturnScalar(simd.Fold(sums, simd.Vec.Add).Reduce(simd.Vec.Add))
	},
}
