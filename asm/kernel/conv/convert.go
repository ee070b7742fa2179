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

var slide = simd.Kernel{
	Name:  "Slide",
	Doc:   "adds entering - leaving to sums, whose length is a multiple of MinConvert.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		sums, entering, leaving := b.SliceOf("sums", simd.I32), b.Slice("entering"), b.Slice("leaving")
		lanes := b.LanesOf(simd.I32)
		b.Blocks(sums.Len(), lanes, func() {
			change := entering.LoadWidened(simd.I32).Sub(leaving.LoadWidened(simd.I32))
			sums.Store(change.Add(sums.Load()))
			sums.Advance(lanes)
			entering.Advance(lanes)
			leaving.Advance(lanes)
		})
	},
}

var scaleDifference = simd.Kernel{
	Name:  "ScaleDifference",
	Doc:   "sets dst, which has at least MinConvert elements, to scale·(sums[i+gap] - sums[i]), rounded.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, sums := b.Slice("dst"), b.SliceOf("sums", simd.I32)
		gap, scale := b.Int("gap"), b.ScalarOf("scale", simd.F32)
		convert(b, dst, sums, dst.Len(), simd.I32, func(to, from simd.Ptr) {
			to.StoreNarrowed(from.Index(gap).Load().Sub(from.Load()).ToFloat().Mul(scale).RoundToInt())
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
