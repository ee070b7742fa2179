package main

import "github.com/throughput/throughput/asm/simd"

var greatestIndex = simd.Kernel{
	Name:  "GreatestIndex",
	Doc:   "returns the greatest of the indices, which it takes to have no sign.",
	Types: []simd.Elem{simd.U32},
	Body: func(b *simd.Builder) {
		index := b.Slice("index")
		greatest := b.Zero().Copy()
		b.Sweep(index.Len(), unroll, simd.Along(index), func(at simd.Cursor) { greatest.Set(greatest.Max(at.Load(index))) })
		b.ReturnScalar(greatest.Reduce(simd.Vec.Max))
	},
}

// gatherAhead is how many elements ahead Gather prefetches: more than a core has misses in flight.
const gatherAhead = 64

var gather = simd.Kernel{
	Name:  "Gather",
	Doc:   "sets dst[i] to src[index[i]]. Unless prefetch is 0, it asks for the elements of src in advance.",
	Types: []simd.Elem{simd.U32, simd.U64},
	Body: func(b *simd.Builder) {
		dst, src, index, prefetch := b.Slice("dst"), b.Slice("src"), b.SliceOf("index", simd.I32), b.Int("prefetch")
		left := index.Len()
		step := func(elements int, prefetching bool) {
			for i := range elements {
				if prefetching {
					src.Index(index.At(gatherAhead + i).LoadInt()).PrefetchFar()
				}
				dst.At(i).StoreInt(src.Index(index.At(i).LoadInt()).LoadInt())
			}
			dst.Advance(elements)
			index.Advance(elements)
			left.Set(left.Plus(-elements))
		}
		const elements = 8
		b.If(prefetch.Above(0), func() {
			b.While(left.AtLeast(gatherAhead+elements), func() { step(elements, true) })
		})
		b.While(left.AtLeast(elements), func() { step(elements, false) })
		b.While(left.Above(0), func() { step(1, false) })
	},
}

// A backgroundCopy is streaming stores that a kernel makes a few at a time, between steps of unrelated arithmetic.
type backgroundCopy struct {
	*simd.Builder
	to, from simd.Ptr
	left     simd.Int
}

const backgroundCopyDoc = "\nMeanwhile it does what Stream does with its last two arguments."

func newBackgroundCopy(b *simd.Builder) backgroundCopy {
	to, from := b.Slice("to"), b.Slice("from")
	return backgroundCopy{b, to, from, to.Len()}
}

// step copies so many vectors, if as many are left. NEON has no use for it, since its outputs are never streamed.
func (c backgroundCopy) step(vectors int) {
	if c.Target != simd.NEON {
		c.If(c.left.AtLeast(vectors*c.Lanes()), func() {
			c.copy(vectors)
			c.left.Set(c.left.Plus(-vectors * c.Lanes()))
		})
	}
}

func (c backgroundCopy) finish() { c.Blocks(c.left, c.Lanes(), func() { c.copy(1) }) }

func (c backgroundCopy) copy(vectors int) {
	for i := range vectors {
		c.to.AtVector(i).Stream(c.from.AtVector(i).Load())
	}
	c.to.Advance(vectors * c.Lanes())
	c.from.Advance(vectors * c.Lanes())
}

var stream = simd.Kernel{
	Name:  "Stream",
	Doc:   "fills to, which is whole, aligned cache lines, past the caches. Fence must follow the last call.",
	Types: simd.Floats,
	Body:  func(b *simd.Builder) { newBackgroundCopy(b).finish() },
}

var fence = simd.Kernel{
	Name:  "Fence",
	Doc:   "makes what Stream has written visible to other cores before any later store.",
	Types: []simd.Elem{simd.U32},
	Body:  (*simd.Builder).Fence,
}
