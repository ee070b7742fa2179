package main

import (
	"github.com/throughput/throughput/asm/simd"
)

var integerPixels = []simd.Elem{simd.U8, simd.U16}

var widen = simd.Kernel{
	Name:  "Widen",
	Doc:   "converts src, which has at least MinConvert elements, to floats.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src := b.SliceOf("dst", simd.F32), b.Slice("src")
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			to.Store(from.LoadWidened(simd.I32).ToFloat())
		})
	},
}

var narrow = simd.Kernel{
	Name:  "Narrow",
	Doc:   "rounds and saturates src, which has at least MinConvert elements. A NaN becomes 0.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.SliceOf("src", simd.F32)
		zero, top := b.ZeroOf(simd.F32), b.ConstOf(simd.F32, float64(int(1)<<(8*b.T.Size())-1))
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			to.StoreNarrowed(from.Load().Max(zero).Min(top).RoundToInt())
		})
	},
}

// convert runs body over n elements, two vectors of the wide type at a step. The last step goes back
// over part of the one before it, so that no vector is partial.
func convert(b *simd.Builder, dst, src simd.Ptr, n simd.Int, wide simd.Elem, body func(to, from simd.Ptr)) {
	lanes := b.LanesOf(wide)
	i, last := b.Number(0).Copy(), n.Plus(-2*lanes)
	step := func(at simd.Int) {
		body(dst.Index(at), src.Index(at))
		body(dst.Index(at).At(lanes), src.Index(at).At(lanes))
	}
	b.While(i.Less(last), func() {
		step(i)
		i.Set(i.Plus(2 * lanes))
	})
	step(last)
}
