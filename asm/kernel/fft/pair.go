package main

import "github.com/throughput/throughput/asm/simd"

// The kernels here take two lines at a time, each as a matrix half a block wide. The rows are odd in number, since
// otherwise one line would fill whole blocks.

var loadPair = simd.Kernel{
	Name: "LoadPair",
	Doc: `is Load for two lines of src that start apart elements apart, and an odd radix. The first half of each
block's numbers comes from the first line.`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.AVX512},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		radix, work, src := b.Int("radix"), b.Slice("work"), b.Slice("src")
		other := src.Index(b.Int("apart")).Copy()
		places, sign := b.SliceOf("places", simd.I32), b.Scalar("sign")

		groups := places.Len()
		rows := newStride(groups.Times(b.Target.Bytes()))
		eachRadix(b, radix, []int{5, 3, 7, 1}, func(radix int) {
			times(b, groups, func() {
				to, first, second := work.Skip(blockBytes(b, places.LoadInt())).Copy(), rows.from(src), rows.from(other)
				butterfly(b, radix, func(j int) block {
					re, im := simd.DeinterleaveInBlocks(first(j).Load(), second(j).Load())
					return block{re, im}.signed(sign)
				}, func(k int, x block) { storeBlock(blockAt(to, k), x) })
				src.Advance(b.Lanes())
				other.Advance(b.Lanes())
				places.Advance(1)
			})
		})
	},
}

var finishPair = simd.Kernel{
	Name: "FinishPair",
	Doc: `is Finish for the two lines of LoadPair, whose results start apart elements apart in dst. fine has
Lanes/2-1 blocks for every square.`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.AVX512},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, apart := b.Slice("dst"), b.Int("apart")
		work, line, fine := b.Slice("work"), b.Int("rows").Shl(1), b.Slice("fine")
		re, im := b.Scalar("re"), b.Scalar("im")

		rows, half := newStride(dst.Bytes(line)), b.Lanes()/2
		loop := func(scale func(block) block) {
			fine := fine.Copy()
			eachSquare(b, work, line, func(square simd.Ptr, offset simd.Int) {
				lane := transposed(b, square)
				for i, start := range []simd.Int{offset, offset.Add(apart)} {
					row := rows.from(dst.Index(start).Copy())
					butterfly(b, half, func(j int) block {
						if j == 0 {
							return lane(i * half)
						}
						return lane(i*half + j).mul(loadBlock(blockAt(fine, j-1)))
					}, func(k int, x block) {
						join(row(k), scale(x))
						prefetchNextBlock(b, row(k))
					})
				}
				fine.Advance(2 * b.Lanes() * (half - 1))
			})
		}
		b.IfElse(scales(b, re, im),
			func() { loop(func(x block) block { return x.scale(re, im) }) },
			func() { loop(func(x block) block { return x }) })
	},
}

// prefetchNextBlock asks for the lines in which the block after p ends. Stores that miss the L1 cache hardly overlap.
func prefetchNextBlock(b *simd.Builder, p simd.Ptr) {
	const cacheLine = 64
	for end := 2 * b.Lanes(); end > 0; end -= cacheLine / b.T.Size() {
		blockAt(p, 1).At(end - 1).Prefetch()
	}
}
