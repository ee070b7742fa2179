// Command peak generates the loops that measure a processor's limits.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/peak", fma, read, copyCached, copyStreaming, update)
}

const unroll = 4

var single = []simd.Elem{simd.F32}

var fma = simd.Kernel{
	Name:  "FMA",
	Doc:   "does rounds·Flops operations on registers alone. sink holds 16 elements.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		rounds, sink := b.Int("rounds"), b.Slice("sink")
		chains := make([]simd.Vec, b.Target.Registers()*3/4)
		b.Export("Flops", "is the number of operations in one round of FMA.", 2*b.Lanes()*len(chains))
		for i := range chains {
			chains[i] = b.Zero()
		}
		x, y := b.Const(0.3), b.Const(0.7)
		b.Repeat(rounds, func() {
			for _, sum := range chains {
				sum.AddProduct(x, y)
			}
		})
		sink.Store(simd.Fold(chains, simd.Vec.Add))
	},
}

var read = simd.Kernel{
	Name:  "Read",
	Doc:   "reads all of x. sink holds 16 elements.",
	Types: single,
	Body: func(b *simd.Builder) {
		x, sink := b.Slice("x"), b.Slice("sink")
		seen := []simd.Vec{b.Zero(), b.Zero(), b.Zero(), b.Zero()}
		b.Sweep(x.Len(), len(seen), simd.Along(x), func(at simd.Cursor) {
			seen[at.Slot].Set(seen[at.Slot].Or(at.Load(x)))
		})
		sink.Store(simd.Fold(seen, simd.Vec.Or))
	},
}

var copyCached = simd.Kernel{
	Name:  "Copy",
	Doc:   "copies src to dst with ordinary stores.",
	Types: single,
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.Slice("src")
		b.Sweep(src.Len(), unroll, simd.Along(dst, src), func(at simd.Cursor) {
			at.Store(dst, at.Load(src))
		})
	},
}

var copyStreaming = simd.Kernel{
	Name:  "CopyStreaming",
	Doc:   "copies src to dst, which starts on a cache line, past the caches.",
	Types: single,
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.Slice("src")
		b.Sweep(src.Len(), unroll, simd.Along(dst, src), func(at simd.Cursor) {
			if at.Whole() {
				dst.AtVector(at.Slot).Stream(at.Load(src))
			} else {
				at.Store(dst, at.Load(src))
			}
		})
		b.Fence()
	},
}

var update = simd.Kernel{
	Name:  "Update",
	Doc:   "negates x, which reads and writes it in place.",
	Types: single,
	Body: func(b *simd.Builder) {
		x := b.Slice("x")
		b.Sweep(x.Len(), unroll, simd.Along(x), func(at simd.Cursor) {
			at.Store(x, at.Load(x).Neg())
		})
	},
}
