package main

import "github.com/throughput/throughput/asm/simd"

// minima compares words without their last steps, which only make ties, and so needs no more than a lossless codec.
var minima = simd.Kernel{
	Name:  "Minima",
	Doc:   "sets each element of dst to the key with the least word in a block of keys. The length of a block is a\nmultiple of MinVector, and the codec can decode.",
	Types: words,
	Body: func(b *simd.Builder) {
		dst, keys, block, c := b.Slice("dst"), b.Slice("keys"), b.Int("block"), codecParameter(b)
		word := func(vector int) simd.Vec {
			return c.reflect(keys.AtVector(vector).Load()).Add(c.bias).Xor(c.flip).ToSortable()
		}
		b.Repeat(dst.Len(), func() {
			least, left := word(0).Copy(), block.Copy()
			for _, unroll := range []int{4, 1} {
				b.Blocks(left, unroll*b.Lanes(), func() {
					vs := make([]simd.Vec, unroll)
					for i := range vs {
						vs[i] = word(i)
					}
					least.Set(least.Min(simd.Fold(vs, simd.Vec.Min)))
					keys.Advance(unroll * b.Lanes())
				})
			}
			dst.StoreFirst(c.decode(least.Reduce(simd.Vec.Min).FromSortable(b.T)))
			dst.Advance(1)
		})
	},
}

var between = simd.Kernel{
	Name: "Between",
	Doc: "copies the keys whose words are above lo and below hi to dst, and returns their number. It adds the numbers\n" +
		"of words below lo, up to lo and above hi to counts. The number of keys is a multiple of MinVector, dst is\n" +
		"as long, and the codec can decode.",
	Types: words,
	Body: func(b *simd.Builder) {
		dst, keys, c := b.Slice("dst"), b.Slice("keys"), codecParameter(b)
		lo, hi, counts := b.Scalar("lo").ToSortable(), b.Scalar("hi").ToSortable(), b.Pointer("counts", "*[3]int64", simd.I64)
		compress, kept := b.Compressor(b.T), b.Number(0)
		belowLo, aboveLo, aboveHi := b.Number(0), b.Number(0), b.Number(0)
		n := keys.Len()
		b.Blocks(n.Copy(), b.Lanes(), func() {
			key := keys.Load()
			word := c.reflect(key).Add(c.bias).Xor(c.flip).ToSortable()
			above := lo.Less(word)
			belowLo.Set(belowLo.Add(simd.CountTrue(word.Less(lo))))
			aboveLo.Set(aboveLo.Add(simd.CountTrue(above)))
			aboveHi.Set(aboveHi.Add(simd.CountTrue(hi.Less(word))))
			packed, count := compress(key, above.And(word.Less(hi)))
			dst.Index(kept).Store(packed)
			kept.Set(kept.Add(count))
			keys.Advance(b.Lanes())
		})
		counts.AddInt(belowLo)
		counts.At(1).AddInt(n.Sub(aboveLo))
		counts.At(2).AddInt(aboveHi)
		b.ReturnInt(kept)
	},
}
