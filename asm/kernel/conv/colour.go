package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

var fromYCbCr = simd.Kernel{
	Name: "FromYCbCr",
	Doc: "makes an opaque RGBA pixel of dst for each of luma, whose length is a multiple of MinConvert. 2^shift pixels\n" +
		"share each of cb and cr. The levels are those of color.YCbCr's RGBA method, which it rounds for bytes.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, luma := b.Slice("dst"), b.SliceOf("luma", simd.U8)
		left, cb, cr, shift := luma.Len(), b.SliceOf("cb", simd.U8), b.SliceOf("cr", simd.U8), b.Int("shift")
		lanes := b.LanesOf(simd.I32)
		number := func(n int) simd.Vec { return b.ConstOf(simd.I32, float64(n)) }
		b.Switch(shift, 0, 2, func(shift int) {
			b.Blocks(left, lanes<<shift, func() {
				// JFIF's coefficients, in units of 2⁻¹⁶.
				u, v := cb.LoadWidened(simd.I32).Sub(number(128)), cr.LoadWidened(simd.I32).Sub(number(128))
				chroma := []simd.Vec{v.Mul(number(91881)), u.Mul(number(-22554)).Sub(v.Mul(number(46802))), u.Mul(number(116130))}
				for part := range 1 << shift {
					y := luma.At(part * lanes).LoadWidened(simd.I32).Mul(number(0x10101))
					rgb := times(3, func(c int) simd.Vec {
						shared := chroma[c].Permute(func(lane int) int { return (part*lanes + lane) >> shift })
						return y.Add(shared).Max(number(0)).Min(number(0xffffff)).As(simd.U32).Shr(8)
					})
					storeOpaque(b, dst.At(4*part*lanes).As(simd.U32), rgb)
				}
				dst.Advance(4 * lanes << shift)
				luma.Advance(lanes << shift)
				cb.Advance(lanes)
				cr.Advance(lanes)
			})
		})
	},
}

// storeOpaque writes RGBA pixels, given their colours as 16-bit levels.
func storeOpaque(b *simd.Builder, dst simd.Ptr, rgb []simd.Vec) {
	if b.T == simd.U16 {
		lo, hi := simd.Interleave(rgb[0].Or(rgb[1].Shl(16)), rgb[2].Or(b.Bits(simd.U32, 0xffff0000)))
		dst.Store(lo)
		dst.AtVector(1).Store(hi)
		return
	}
	// 65281/2²⁴ is close enough to 1/257 that the top byte is the rounded quotient.
	top := times(3, func(c int) simd.Vec { return rgb[c].Add(b.Bits(simd.U32, 128)).Mul(b.Bits(simd.U32, 65281)).Shr(24) })
	dst.Store(top[0].Or(top[1].Shl(8)).Or(top[2].Shl(16).Or(b.Bits(simd.U32, 0xff000000))))
}

var premultiply = simd.Kernel{
	Name:  "Premultiply",
	Doc:   "multiplies RGBA colours by their alpha over 65535, rounding down. The length is a multiple of MinConvert.",
	Types: []simd.Elem{simd.U16},
	Body: func(b *simd.Builder) {
		pixels, lanes := b.Slice("pixels"), b.LanesOf(simd.U32)
		keepAlpha := b.Pattern(simd.U32, func(lane int) uint64 { return uint64(lane % 4 / 3 * 0xffff) })
		b.Blocks(pixels.Len(), lanes, func() {
			v := pixels.LoadWidened(simd.U32)
			product := v.Mul(v.Permute(func(lane int) int { return lane | 3 }).Or(keepAlpha))
			pixels.StoreNarrowed(product.Add(product.Shr(16)).Add(b.Bits(simd.U32, 1)).Shr(16).As(simd.I32))
			pixels.Advance(lanes)
		})
	},
}

var limitToAlpha = simd.Kernel{
	Name:  "LimitToAlpha",
	Doc:   "lowers RGBA colours that exceed their alpha. The length is a multiple of MinConvert.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		pixels, size := b.Slice("pixels"), b.T.Size()
		alphas := b.Pattern(simd.U8, func(i int) uint64 { return uint64(i%simd.BlockBytes | 3*size) })
		b.Blocks(pixels.Len(), b.Lanes(), func() {
			v := pixels.Load()
			pixels.Store(v.Min(v.LookupBytes(alphas)))
			pixels.Advance(b.Lanes())
		})
	},
}

var shuffleBlocks = simd.Kernel{
	Name: "ShuffleBlocks",
	Doc: "makes n blocks of 16 bytes, a multiple of 4, in order. They start dstStep and srcStep apart. Byte i of a\n" +
		"block is fill[i] if order[i] is 128, and otherwise byte order[i] of its source; fill[i] is then 0.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.Slice("src")
		order, fill := b.Slice("order").BroadcastBlock(), b.Slice("fill").BroadcastBlock()
		n, dstStep, srcStep := b.Int("n"), b.Int("dstStep"), b.Int("srcStep")
		blocks := b.Lanes() / simd.BlockBytes
		b.Blocks(n, blocks, func() {
			v := simd.LoadBlocks(func(block int) simd.Ptr {
				if block > 0 {
					src.AdvanceBytes(srcStep)
				}
				return src
			}).LookupBytes(order).Or(fill)
			src.AdvanceBytes(srcStep)
			for block := range blocks {
				dst.StoreBlock(v, block)
				dst.AdvanceBytes(dstStep)
			}
		})
	},
}

var toGrey = simd.Kernel{
	Name: "ToGrey",
	Doc: "sets n pixels of dst, a multiple of MinConvert, to the luma of those of src, which have 3 or 4 channels.\n" +
		"It may read one element more. With 2 channels, dst also gets the element after blue.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, n := b.Slice("dst"), b.Slice("src"), b.Int("n")
		dstChannels, srcChannels := b.Int("dstChannels"), b.Int("srcChannels")
		b.Switch(srcChannels, 3, 4, func(from int) {
			b.Switch(dstChannels, 1, 2, func(to int) {
				b.Blocks(n, b.Lanes(), func() {
					planes := loadPlanes(src, from)
					grey := planes[2].MulAdd(b.Const(0.114), planes[1].MulAdd(b.Const(0.587), planes[0].Mul(b.Const(0.299))))
					if to == 1 {
						dst.Store(grey)
					} else {
						lo, hi := simd.Interleave(grey, planes[3])
						dst.Store(lo)
						dst.AtVector(1).Store(hi)
					}
					dst.Advance(to * b.Lanes())
					src.Advance(from * b.Lanes())
				})
			})
		})
	},
}

var quantize = simd.Kernel{
	Name:  "Quantize",
	Doc:   "is Narrow of the exact products of src and scale.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src, scale := b.Slice("dst"), b.SliceOf("src", simd.F32), b.ScalarOf("scale", simd.F32)
		const shifter = 1 << 23 // a sum with it is rounded to a whole number
		zero, top := b.ConstOf(simd.F32, shifter), b.ConstOf(simd.F32, shifter+math.Exp2(float64(8*b.T.Size()))-1)
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			to.StoreNarrowed(from.Load().MulAdd(scale, zero).Max(zero).Min(top).Sub(zero).RoundToInt())
		})
	},
}

var normalize = simd.Kernel{
	Name:  "Normalize",
	Doc:   "is Widen, divided by the greatest value of the type.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src := b.SliceOf("dst", simd.F32), b.Slice("src")
		top := b.ConstOf(simd.F32, math.Exp2(float64(8*b.T.Size()))-1)
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			to.Store(from.LoadWidened(simd.I32).ToFloat().Div(top))
		})
	},
}

var lookupBytes = simd.Kernel{
	Name: "LookupBytes",
	Doc: "sets dst[i] to entry src[i] of a table, given what Differences makes of it. src has at least MinConvert\n" +
		"elements.",
	Types: []simd.Elem{simd.U8},
	Only:  []simd.Target{simd.AVX2, simd.AVX512}, // with 16 lanes, single loads are as fast
	Body: func(b *simd.Builder) {
		dst, src, differences := b.Slice("dst"), b.Slice("src"), b.Slice("differences")
		overlapping(b, src.Len(), b.Lanes(), func(x simd.Int) {
			// A negative index selects nothing, so a level collects the blocks of its half of the table up to its own.
			level := src.Index(x).Load()
			halves := times(2, func(half int) simd.Vec {
				index, table := level.Xor(b.Bits(simd.U8, uint64(128*half))).As(simd.I8), differences.At(128*half)
				sum := table.BroadcastBlock().LookupBytes(index)
				for at := simd.BlockBytes; at < 128; at += simd.BlockBytes {
					index = index.SubSaturated(b.Bits(simd.I8, simd.BlockBytes))
					sum = sum.Xor(table.At(at).BroadcastBlock().LookupBytes(index))
				}
				return sum
			})
			dst.Index(x).Store(halves[0].Xor(halves[1]))
		})
	},
}
