package main

import "github.com/throughput/throughput/asm/simd"

// These loops are scalar. They gain on Go's by checking no bounds.

var populationTypes = []simd.Elem{simd.U16, simd.F32, simd.F64}

var writeLinks = simd.Kernel{
	Name:  "WriteLinks",
	Doc:   "puts each of bounced in its link's slot of f, which is first + link>>7 + offsets[link&127].",
	Types: populationTypes,
	Body: func(b *simd.Builder) {
		eachLink(b, func(slot, bounced simd.Ptr) { slot.StoreInt(bounced.LoadInt()) })
	},
}

var readLinks = simd.Kernel{
	Name:  "ReadLinks",
	Doc:   "is WriteLinks in the other direction.",
	Types: populationTypes,
	Body: func(b *simd.Builder) {
		eachLink(b, func(slot, bounced simd.Ptr) { bounced.StoreInt(slot.LoadInt()) })
	},
}

func eachLink(b *simd.Builder, move func(slot, bounced simd.Ptr)) {
	word := b.T.Unsigned()
	f := b.Slice("f").Index(b.Int("first")).Copy().As(word)
	bounced, links := b.Slice("bounced").As(word), b.SliceOf("links", simd.U16)
	left, offsets := links.Len(), b.Pointer("offsets", "*[128]int", simd.I64)
	for _, unroll := range []int{4, 1} {
		b.Blocks(left, unroll, func() {
			for i := range unroll {
				link := links.At(i).LoadInt()
				offset := offsets.Index(link.Masked(127)).LoadInt()
				move(f.Index(link.Shr(7).Add(offset)), bounced.At(i))
			}
			links.Advance(unroll)
			bounced.Advance(unroll)
		})
	}
}

var prefetch = simd.Kernel{
	Name:  "Prefetch",
	Doc:   "asks for the cache lines of data, and does not wait for them.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		data := b.Slice("data")
		b.Blocks(data.Len().Plus(2*64-1), 64, func() {
			data.PrefetchFar()
			data.Advance(64)
		})
	},
}
