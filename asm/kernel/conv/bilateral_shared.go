package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// These are Bilateral in two steps, so that a pair of pixels can share its weight.

var rangeWeights = simd.Kernel{
	Name: "RangeWeights",
	Doc: "sets dst, a multiple of BilateralBlock long, to Bilateral's weights between the pixels at src[centre+x] and at\n" +
		"src[tap+x]. If bytes is 1, they are BilateralBytes's.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, centre, tap := b.Slice("dst"), b.Slice("src"), b.Int("centre"), b.Int("tap")
		left, space, scale := dst.Len(), b.Scalar("space"), b.Scalar("scale")
		planeBytes, channels, bytes := src.Bytes(b.Int("plane")), b.Int("channels"), b.Int("bytes")
		b.AllowSpills()
		b.Switch(bytes, 0, 1, func(bytes int) {
			exp2 := [...]func(*simd.Builder, simd.Vec) simd.Vec{fine, coarse}[bytes]
			b.Switch(channels, 1, 4, func(channels int) {
				own, other := src.Index(centre).Copy().Rows(channels, planeBytes), src.Index(tap).Copy().Rows(channels, planeBytes)
				sweep := func(together int) {
					b.Blocks(left, together*b.Lanes(), func() {
						powers := times(together, func(v int) simd.Vec {
							d := distance(times(channels, func(c int) simd.Vec {
								return other.At(c).AtVector(v).Load().Sub(own.At(c).AtVector(v).Load())
							})).Mul(scale)
							return d.NegMulAdd(d, space)
						})
						weights := make([]simd.Vec, together)
						b.Together(together, func(v int) { weights[v] = exp2(b, powers[v]) })
						for v, weight := range weights {
							dst.AtVector(v).Store(weight)
						}
						for _, p := range simd.Along(dst, own, other) {
							p.Advance(together * b.Lanes())
						}
					})
				}
				b.HoistConstants(func() {
					sweep(4)
					sweep(1)
				})
			})
		})
	},
}

var weightedMeans = simd.Kernel{
	Name: "WeightedMeans",
	Doc: "is Bilateral with weights that are known: that of the neighbour at src[taps[i]+x] is weights[places[i]+x].\n" +
		"It prefetches ahead and out, so many bytes for each pixel.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, taps := b.Slice("dst"), b.Slice("src"), b.SliceOf("taps", simd.I64)
		count, weights, places := taps.Len(), b.Slice("weights"), b.SliceOf("places", simd.I64)
		n, centre, planeBytes, channels := b.Int("n"), b.Int("centre"), src.Bytes(b.Int("plane")), b.Int("channels")
		ahead, out, bytes := b.SliceOf("ahead", simd.U8), b.SliceOf("out", simd.U8), b.Int("bytes")
		b.AllowSpills()
		b.Switch(channels, 1, 4, func(channels int) {
			// Each vector of pixels keeps a total, and each of its channels a centre and a sum.
			for _, vectors := range slices.Compact([]int{min((b.Target.Registers()-2)/(1+2*channels), 4), 1}) {
				load := func(p simd.Ptr) func(i int) simd.Vec {
					planes := p.Copy().Rows(channels, planeBytes)
					return func(i int) simd.Vec { return planes.At(i % channels).AtVector(i / channels).Load() }
				}
				b.Blocks(n, vectors*b.Lanes(), func() {
					for _, p := range []simd.Ptr{ahead, out} {
						for line := 0; line < vectors*b.Target.Bytes()*channels; line += cacheLine {
							p.At(line).PrefetchFar()
						}
						p.AdvanceBytes(bytes.Times(vectors * b.Lanes()))
					}
					own := times(vectors*channels, load(src.Index(centre)))
					totals := times(vectors, func(int) simd.Vec { return b.Const(1).Copy() })
					pulls := times(vectors*channels, func(int) simd.Vec { return b.Zero().Copy() })
					i := b.Number(0).Copy()
					b.While(i.Less(count), func() {
						pixel, place := load(src.Index(taps.Index(i).LoadInt())), weights.Index(places.Index(i).LoadInt()).Copy()
						for v, total := range totals {
							weight := place.AtVector(v).Load()
							total.Set(total.Add(weight))
							for k := v * channels; k < (v+1)*channels; k++ {
								pulls[k].AddProduct(weight, pixel(k).Sub(own[k]))
							}
						}
						i.Set(i.Plus(1))
					})
					for v, total := range totals {
						storeMeans(dst.AtVector(v).Copy().Rows(channels, planeBytes), own[v*channels:][:channels], pulls[v*channels:], total)
					}
					for _, p := range []simd.Ptr{dst, src, weights} {
						p.Advance(vectors * b.Lanes())
					}
				})
			}
		})
	},
}
