package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

var enclose = simd.Kernel{
	Name: "Enclose",
	Doc: "widens each range from lo[i] to hi[i] to hold x[i], if that is finite.\n" +
		"It does whole vectors only, and returns how many elements it left.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		lo, hi, x := b.Slice("lo"), b.Slice("hi"), b.Slice("x")
		left := x.Len().Copy()
		b.Blocks(left, b.Lanes(), func() {
			value, least, most := x.Load(), lo.Load(), hi.Load()
			low, high := value, value
			if b.T.IsFloat() {
				finite := value.Abs().Less(b.Const(math.Inf(1)))
				low, high = finite.Select(value, least), finite.Select(value, most)
			}
			lo.Store(least.Min(low))
			hi.Store(most.Max(high))
			for _, p := range simd.Along(lo, hi, x) {
				p.Advance(b.Lanes())
			}
		})
		b.ReturnInt(left)
	},
}

var approach = simd.Kernel{
	Name: "Approach",
	Doc: "lowers each dst[i] to the larger of src[i] and distance.\n" +
		"It does whole vectors only, and returns how many elements it left.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, src, distance := b.Slice("dst"), b.Slice("src"), b.Int("distance").Splat(simd.U8)
		left := dst.Len().Copy()
		b.Blocks(left, b.Lanes(), func() {
			dst.Store(dst.Load().Min(src.Load().Max(distance)))
			dst.Advance(b.Lanes())
			src.Advance(b.Lanes())
		})
		b.ReturnInt(left)
	},
}
