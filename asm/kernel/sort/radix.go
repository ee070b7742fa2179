package main

import "github.com/throughput/throughput/asm/simd"

const (
	countBatch  = 6 // as many as the integer registers allow
	moveBatch   = 4
	bufferBytes = 256 // the kernel package's BufferBytes
)

// digitParameters declares lo and shift, and returns the function (word-lo) >> shift.
func digitParameters(b *simd.Builder) func(word simd.Int) simd.Int {
	lo, shift := b.Scalar("lo").First(), b.Int("shift")
	return func(word simd.Int) simd.Int { return word.Sub(lo).ShrBy(shift) }
}

// postIncrement returns the counter at p, and adds one to it.
func postIncrement(p simd.Ptr) simd.Int {
	n := p.LoadInt()
	p.StoreInt(n.Plus(1))
	return n
}

var count = simd.Kernel{
	Name:  "Count",
	Doc:   "adds one to counts[(word-lo) >> shift] for each word of src.",
	Types: words,
	Body: func(b *simd.Builder) {
		counts, src, digit := b.SliceOf("counts", simd.U32), b.Slice("src"), digitParameters(b)
		batches(b, src.Len(), countBatch, []simd.Ptr{src}, func(n int) {
			for _, d := range stage(n, func(i int) simd.Int { return digit(src.At(i).LoadInt()) }) {
				postIncrement(counts.Index(d))
			}
		})
	},
}

var scatter = simd.Kernel{
	Name:  "Scatter",
	Doc:   "stores each word of src in dst at next[(word-lo) >> shift], which it advances.",
	Types: words,
	Body: func(b *simd.Builder) {
		dst, src, next, digit := b.Slice("dst"), b.Slice("src"), b.SliceOf("next", simd.U32), digitParameters(b)
		batches(b, src.Len(), moveBatch, []simd.Ptr{src}, func(n int) {
			bins := stage(n, func(i int) simd.Int { return digit(src.At(i).LoadInt()) })
			for i, position := range stage(n, func(i int) simd.Int { return postIncrement(next.Index(bins[i])) }) {
				dst.Index(position).StoreInt(src.At(i).LoadInt())
			}
		})
	},
}

var distribute = simd.Kernel{
	Name: "Distribute",
	Doc: `sends src[i] to dst at next[bucketOf[digits[i]]], which it advances, by way of that
bucket's BufferBytes of buffers. A buffer mirrors one block of dst, and is written out whole when
its last place is taken, even if its first places belong to another bucket. Unless streaming is 0,
it bypasses the caches, and dst must start a cache line.`,
	Types: words,
	Body: func(b *simd.Builder) {
		dst, src, buffers := b.Slice("dst"), b.Slice("src"), b.Slice("buffers")
		digits, bucketOf, next := b.SliceOf("digits", simd.U32), b.SliceOf("bucketOf", simd.U16), b.Pointer("next", "*int", simd.I64)
		streaming := b.Int("streaming")
		places := bufferBytes / b.T.Size()
		flush := func(block, buffer simd.Ptr, write func(simd.Ptr, simd.Vec)) func() {
			return func() {
				for v := range places / b.Lanes() {
					write(block.AtVector(v), buffer.AtVector(v).Load())
				}
			}
		}
		batches(b, src.Len(), moveBatch, []simd.Ptr{src, digits}, func(n int) {
			buckets := stage(n, func(i int) simd.Int { return bucketOf.Index(digits.At(i).LoadInt()).LoadInt() })
			slots := stage(n, func(i int) simd.Int {
				place := postIncrement(next.Index(buckets[i])).Masked(places - 1)
				return buckets[i].Shl(log2(places)).Add(place)
			})
			for i, slot := range slots {
				buffers.Index(slot).StoreInt(src.At(i).LoadInt())
				b.If(slot.Masked(places-1).Is(places-1), func() {
					// The rest of the batch may have taken a few places of the bucket's next block.
					end := next.Index(slot.Shr(log2(places))).LoadInt().Masked(-places)
					block, buffer := dst.Index(end).At(-places).Copy(), buffers.Index(slot).At(1-places).Copy()
					b.IfElse(streaming.Is(0), flush(block, buffer, simd.Ptr.Store), flush(block, buffer, simd.Ptr.Stream))
				})
			}
		})
		b.Fence()
	},
}
