package main

import "github.com/throughput/throughput/asm/simd"

// x86 multiplies and adds pairs of 16-bit numbers in one instruction. NEON needs more than it does for floats.
var pairTargets = []simd.Target{simd.AVX2, simd.AVX512}

var toPairs = simd.Kernel{
	Name: "ToPairs",
	Doc: "is ToColumns for bytes, with one channel of two neighbouring pixels in each 32-bit lane. It takes n steps of\n" +
		"PairStep bytes along the rows, and reads PairReach in each. The order is PairOrder's.",
	Types: []simd.Elem{simd.U8},
	Only:  pairTargets,
	Body: func(b *simd.Builder) {
		dst, src, rows := b.SliceOf("dst", simd.I16), b.Slice("src"), b.SliceOf("rows", simd.I64)
		order := b.Slice("order").BroadcastBlock()
		n, channels, ahead := b.Int("n"), b.Int("channels"), b.Int("ahead")

		// A block of three channels holds only three words of whole pairs.
		transpose := func(words int) {
			b.Repeat(n, func() {
				next := src.Skip(ahead).Copy()
				for row := range b.LanesOf(simd.I32) {
					next.Index(rows.At(row).LoadInt()).Prefetch()
				}
				for part := range 4 {
					columns := simd.TransposeInBlocks(times(4, func(i int) simd.Vec {
						return simd.LoadBlocks(func(block int) simd.Ptr {
							return src.Index(rows.At(4*block + i).LoadInt()).At(4 * words * part)
						}).LookupBytes(order).As(simd.F32)
					}))
					for i, column := range columns[:words] {
						dst.AtVector(2 * (words*part + i)).Store(column.As(simd.U16).And(b.Bits(simd.U16, 0xff)))
						dst.AtVector(2*(words*part+i) + 1).Store(column.As(simd.U16).Shr(8))
					}
				}
				src.Advance(16 * words)
				dst.Advance(8 * words * b.LanesOf(simd.I16))
			})
		}
		b.IfElse(channels.Is(3), func() { transpose(3) }, func() { transpose(4) })
	},
}

var resamplePairs = simd.Kernel{
	Name: "ResamplePairs",
	Doc: "is ResampleColumns for what ToPairs makes, from pair origin on. Each output weighs so many pairs from its entry\n" +
		"in firsts on: up to MaxOddPairs, or an even number. The sums are scaled, and limited to the range of a byte.",
	Types: []simd.Elem{simd.I16},
	Only:  pairTargets,
	Body: func(b *simd.Builder) {
		dst, src, firsts := b.SliceOf("dst", simd.F32), b.Slice("src"), b.SliceOf("firsts", simd.I64)
		left, weights := firsts.Len(), b.Slice("weights").As(simd.I32)
		pairs, origin, channels, scale := b.Int("pairs"), b.Int("origin"), b.Int("channels"), b.ScalarOf("scale", simd.F32)
		const unrolled = 5
		b.Switch(channels, 1, 4, func(channels int) {
			b.Switch(pairs, 1, unrolled+1, func(known int) {
				b.Blocks(left, 1, func() {
					from := src.Index(firsts.LoadInt().Sub(origin).Times(channels * b.Lanes())).Copy()
					sums := times(channels, func(int) simd.Vec { return b.ZeroOf(simd.I32).Copy() })
					weigh := func(pairs int) {
						for k := range pairs {
							w := weights.At(k).Broadcast().As(simd.I16)
							for c, sum := range sums {
								sum.Set(w.MulAddPairs(from.AtVector(k*channels+c).Load(), sum))
							}
						}
						weights.Advance(pairs)
					}
					if known <= unrolled {
						weigh(known)
					} else {
						b.Blocks(pairs.Copy(), 2, func() {
							weigh(2)
							from.Advance(2 * channels * b.Lanes())
						})
					}
					for c, sum := range sums {
						dst.AtVector(c).Store(sum.Max(b.ZeroOf(simd.I32)).ToFloat().Mul(scale).Min(b.ConstOf(simd.F32, 255)))
					}
					dst.Advance(channels * b.LanesOf(simd.F32))
					firsts.Advance(1)
				})
			})
		})
	},
}
