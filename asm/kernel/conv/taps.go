package main

import "github.com/throughput/throughput/asm/simd"

var sumTaps = simd.Kernel{
	Name: "SumTaps",
	Doc: "sets dst[x] to the sum of weights[i]·src[taps[i]+x], over the divisor. There is at least one tap. It prefetches as\n" +
		"many elements of ahead. Unless streaming is 0, dst starts on a cache line and is written past the caches.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, taps, weights := b.Slice("dst"), b.Slice("src"), b.SliceOf("taps", simd.I64), b.Slice("weights")
		left, count, divisor, ahead, streaming := dst.Len(), taps.Len(), b.Scalar("divisor"), b.Slice("ahead"), b.Int("streaming")
		divides := divisor.Equal(b.Const(1)).Not().Bits()
		tile := func(cursors []simd.Cursor) []simd.Vec {
			from, w := src.Index(taps.LoadInt()).Copy(), weights.Factor()
			sums := times(len(cursors), func(v int) simd.Vec { return w.Mul(cursors[v].Load(from)) })
			i := b.Number(1).Copy()
			b.While(i.Less(count), func() {
				from, w := src.Index(taps.Index(i).LoadInt()).Copy(), weights.Index(i).Factor()
				for v, at := range cursors {
					sums[v].AddScaled(at.Load(from), w)
				}
				i.Set(i.Plus(1))
			})
			b.If(divides.Above(0), func() {
				for _, sum := range sums {
					sum.Set(sum.Div(divisor))
				}
			})
			return sums
		}
		for _, vectors := range []int{8, cacheLine / b.Target.Bytes()} {
			b.Blocks(left, vectors*b.Lanes(), func() {
				for line := 0; line < vectors*b.Target.Bytes(); line += cacheLine {
					ahead.As(simd.U8).At(line).Prefetch()
				}
				cursors := make([]simd.Cursor, vectors)
				for v := range cursors {
					cursors[v].Slot = v
				}
				sums := tile(cursors)
				b.IfElse(streaming.Is(0), func() {
					for v, sum := range sums {
						dst.AtVector(v).Store(sum)
					}
				}, func() {
					for v, sum := range sums {
						dst.AtVector(v).Stream(sum)
					}
				})
				for _, p := range []simd.Ptr{dst, src, ahead} {
					p.Advance(vectors * b.Lanes())
				}
			})
		}
		b.While(left.Above(0), func() {
			at := simd.TailCursor(0, b.Tail(b.T, left.Min(b.Number(b.Lanes()))))
			at.Store(dst, tile([]simd.Cursor{at})[0])
			dst.Advance(b.Lanes())
			src.Advance(b.Lanes())
			left.Set(left.Plus(-b.Lanes()))
		})
	},
}

var sumFour = simd.Kernel{
	Name: "SumFour",
	Doc: "sets dst[x], of which there are at least MinConvert, to weight times the sum of src[x], src[x+step], src[x+2·step] and\n" +
		"src[x+3·step]. It prefetches as many elements of ahead.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, step, weight, ahead := b.Slice("dst"), b.Slice("src"), b.Int("step"), b.Scalar("weight"), b.Slice("ahead")
		stepBytes, lanes := src.Bytes(step), b.Lanes()
		const run = 64
		overlapping(b, dst.Len(), run, func(x simd.Int) {
			terms, to := src.Index(x).Rows(4, stepBytes), dst.Index(x).Copy()
			for i := 0; i < run; i += lanes {
				if i*b.T.Size()%cacheLine == 0 {
					ahead.Index(x).At(i).Prefetch()
				}
				sum := weight.Mul(terms.At(0).At(i).Load())
				for k := 1; k < 4; k++ {
					sum.AddProduct(weight, terms.At(k).At(i).Load())
				}
				to.At(i).Store(sum)
			}
		})
	},
}
