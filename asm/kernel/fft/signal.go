package main

import "github.com/throughput/throughput/asm/simd"

var power = simd.Kernel{
	Name:  "PowerBlocks",
	Doc:   "sets dst, a multiple of Lanes long, to the squared magnitudes of the numbers in src.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst := b.Slice("dst")
		left, src := dst.Len(), b.Slice("src")
		b.Blocks(left, b.Lanes(), func() {
			x := split(src)
			dst.Store(x.re.MulAdd(x.re, x.im.Mul(x.im)).Permute(func(number int) int { return laneOf(b, number) }))
			dst.Advance(b.Lanes())
			src.Advance(2 * b.Lanes())
		})
	},
}

var sumProducts = simd.Kernel{
	Name: "SumProducts",
	Doc: `sets dst, a whole number of blocks long, to the sum over i of the complex products of x[starts[i]:] and
y[i·pitch:]. There is at least one start.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst := b.Slice("dst")
		left, x, starts := dst.Len(), b.Slice("x"), b.SliceOf("starts", simd.I64)
		count, y, pitch := starts.Len(), b.Slice("y"), b.Int("pitch")
		pitchBytes := y.Bytes(pitch)
		b.Blocks(left, 2*b.Lanes(), func() {
			// The four products have sums of their own, so that none waits for another.
			zero := func() simd.Vec { return b.Zero().Copy() }
			byRe, byIm := block{zero(), zero()}, block{zero(), zero()}
			start, factor := starts.Copy(), y.Copy()
			times(b, count, func() {
				u, v := split(x.Index(start.LoadInt())), split(factor)
				byRe.re.AddProduct(u.re, v.re)
				byRe.im.AddProduct(u.im, v.re)
				byIm.re.AddProduct(u.re, v.im)
				byIm.im.AddProduct(u.im, v.im)
				start.Advance(1)
				factor.AdvanceBytes(pitchBytes)
			})
			join(dst, byRe.addI(byIm))
			for _, p := range []simd.Ptr{dst, x, y} {
				p.Advance(2 * b.Lanes())
			}
		})
	},
}

var correlate = simd.Kernel{
	Name: "Correlate",
	Doc: `sets dst[i] to the sum of taps[k]·src[i+k], where the number of taps is a multiple of TapGroup. It rounds
the length of dst up to a multiple of Lanes.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst := b.Slice("dst")
		left, src, taps := dst.Len().Plus(b.Lanes()-1), b.Slice("src"), b.Slice("taps")
		const tapGroup = 4
		groups := taps.Len().Shr(2)

		// Eight sums hide the latency of the additions. Too few outputs for that share their taps among several.
		for _, tile := range []struct{ vectors, chains int }{{8, 1}, {1, tapGroup}} {
			b.Blocks(left, tile.vectors*b.Lanes(), func() {
				sums := make([]simd.Vec, tile.vectors*tile.chains)
				for i := range sums {
					sums[i] = b.Zero().Copy()
				}
				from, tap := src.Copy(), taps.Copy()
				times(b, groups, func() {
					for k := range tapGroup {
						w := tap.At(k).Factor()
						for v := range tile.vectors {
							sums[v*tile.chains+k%tile.chains].AddScaled(from.At(k).AtVector(v).Load(), w)
						}
					}
					from.Advance(tapGroup)
					tap.Advance(tapGroup)
				})
				for v := range tile.vectors {
					dst.AtVector(v).Store(simd.Fold(sums[v*tile.chains:][:tile.chains], simd.Vec.Add))
				}
				dst.Advance(tile.vectors * b.Lanes())
				src.Advance(tile.vectors * b.Lanes())
			})
		}
	},
}
