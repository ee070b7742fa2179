package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// fractionBits is the most that leaves room in an int16 for the sum of two pixels.
const fractionBits = 6

var toFixed = simd.Kernel{
	Name:  "ToFixed",
	Doc:   "converts src, which has at least MinConvert elements, to fixed point.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, src := b.SliceOf("dst", simd.I16), b.Slice("src")
		convert(b, dst, src, src.Len(), simd.I16, func(to, from simd.Ptr) {
			to.Store(from.LoadWidened(simd.I16).Shl(fractionBits))
		})
	},
}

var fromFixed = simd.Kernel{
	Name:  "FromFixed",
	Doc:   "rounds src, which has at least MinConvert elements, all nearest to a whole number from 0 to 255.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.SliceOf("src", simd.I16)
		unit := b.Bits(simd.I16, 1<<(15-fractionBits))
		convert(b, dst, src, src.Len(), simd.I16, func(to, from simd.Ptr) {
			to.StoreNarrowed(from.Load().MulFraction(unit))
		})
	},
}

var symmetric = simd.Kernel{
	Name: "Symmetric",
	Doc: "sets dst[x] to the weighted sum of src[taps[i]+x] over an odd number of taps. The weights,\n" +
		"in units of 2⁻¹⁵, run from either end to the middle. The length of dst is a multiple of FixedBlock.\n" +
		"Meanwhile it prefetches as many bytes from the start of ahead.",
	Types: []simd.Elem{simd.I16},
	Body: func(b *simd.Builder) {
		dst, src, taps := b.Slice("dst"), b.Slice("src"), b.SliceOf("taps", simd.I64)
		radius, weights, ahead := taps.Len().Shr(1), b.Slice("weights"), b.SliceOf("ahead", simd.U8)
		const block = 128 // FixedBlock
		vectors := min(8, block/b.Lanes())
		b.Blocks(dst.Len(), vectors*b.Lanes(), func() {
			for line := 0; line < vectors*b.Lanes(); line += cacheLine {
				ahead.At(line).Prefetch()
			}
			before, weight := taps.Index(radius).Copy(), weights.Index(radius).Copy()
			after := before.Copy()
			middle, w := src.Index(before.LoadInt()).Copy(), weight.Broadcast()
			sums := times(vectors, func(v int) simd.Vec { return middle.AtVector(v).Load().MulFraction(w) })
			b.Repeat(radius, func() {
				before.Advance(-1)
				after.Advance(1)
				weight.Advance(-1)
				left, right := src.Index(before.LoadInt()).Copy(), src.Index(after.LoadInt()).Copy()
				w := weight.Broadcast()
				for v, sum := range sums {
					pair := left.AtVector(v).Load().Add(right.AtVector(v).Load())
					sum.Set(sum.Add(pair.MulFraction(w)))
				}
			})
			for v, sum := range sums {
				dst.AtVector(v).Store(sum)
			}
			dst.Advance(vectors * b.Lanes())
			src.Advance(vectors * b.Lanes())
			ahead.Advance(vectors * b.Lanes())
		})
	},
}
