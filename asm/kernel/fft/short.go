package main

import "github.com/throughput/throughput/asm/simd"

// The kernels here serve lines that are too short for the passes. AVX-512 runs their AVX2 forms.

var transposeSquares = simd.Kernel{
	Name: "TransposeSquares",
	Doc: `writes the transpose of a matrix of rows×cols complex numbers, in squares of SmallWidth that
overlap at the edges. One side may be shorter than a square. It then reads as far as a square beyond
the start of each row of src, or writes as far in each row of dst, in rising order.`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.NEON},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst := b.Slice("dst")
		dstStride := dst.Bytes(b.Int("dstStride"))
		src := b.Slice("src")
		srcStride := src.Bytes(b.Int("srcStride"))
		rows, cols, width := b.Int("rows"), b.Int("cols"), b.Lanes()/2

		// offsets returns where each of a square's rows lies. Those beyond the last repeat it.
		offsets := func(count, stride simd.Int) (all []simd.Int) {
			for i := range width {
				all = append(all, count.Plus(-1).Min(b.Number(i)).Mul(stride))
			}
			return all
		}
		from, to := offsets(rows, srcStride), offsets(cols, dstStride)
		at := func(p simd.Ptr, offsets []simd.Int, i int) simd.Ptr {
			if i == 0 {
				return p
			}
			return p.Skip(offsets[i])
		}
		// A side is the length of one side of the matrix, and the bytes that a step along it moves in src and in dst.
		type side struct{ count, src, dst simd.Int }
		number := b.Number(2 * b.T.Size())
		down, across := side{rows, srcStride, number}, side{cols, number, dstStride}
		all := func(short, long side, order func(i int) int) func() {
			square := func(p, q simd.Ptr) {
				vs := make([]simd.Vec, width)
				for i := range vs {
					vs[i] = at(p, from, i).Load()
				}
				vs = transposeNumbers(b, vs)
				for i := range vs {
					at(q, to, order(i)).Store(vs[order(i)].As(b.T))
				}
			}
			return func() {
				last, next := short.count.Sub(short.count.Min(b.Number(width))), b.Number(0).Copy()
				b.DoWhile(func() simd.Cond {
					first, left := next.Min(last), long.count.Copy()
					p, q := src.Skip(first.Mul(short.src)).Copy(), dst.Skip(first.Mul(short.dst)).Copy()
					srcStep, dstStep := long.src.Times(width), long.dst.Times(width)
					b.Blocks(left, width, func() {
						square(p, q)
						p.AdvanceBytes(srcStep)
						q.AdvanceBytes(dstStep)
					})
					b.If(left.Above(0), func() {
						back := left.Plus(-width)
						square(p.Skip(back.Mul(long.src)).Copy(), q.Skip(back.Mul(long.dst)).Copy())
					})
					next.Set(next.Plus(width))
					return next.Less(short.count)
				})
			}
		}
		// With too few columns, the true last row of dst must be the last to be written there.
		b.IfElse(cols.Less(rows), all(across, down, func(i int) int { return width - 1 - i }), all(down, across, func(i int) int { return i }))
	},
}

// denseVectors is the vectors of output that Dense sums at a time, for each part of the input.
const denseVectors = 4

var dense = simd.Kernel{
	Name: "Dense",
	Doc: `multiplies the complex numbers of src by a matrix, and writes DenseWidth elements of the product
for each panel of the matrix. A panel has a row for each element of src. The gains are those of Load
and Store.`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.NEON},
	Body: func(b *simd.Builder) {
		width := denseVectors * b.Lanes()
		b.Export("DenseWidth", "is the elements in a row of a panel of Dense.", width)
		dst, src, matrix := b.Slice("dst"), b.Slice("src"), b.Slice("matrix")
		sign, gain := b.Scalar("sign"), pairs(b.Scalar("re"), b.Scalar("im"))
		points := src.Len().Shr(1)
		b.Blocks(dst.Len(), width, func() {
			var ofReal, ofImag [denseVectors]simd.Vec
			for i := range ofReal {
				ofReal[i], ofImag[i] = b.Zero().Copy(), b.Zero().Copy()
			}
			x := src.Copy()
			times(b, points, func() {
				re, im := x.FactorPair()
				for i := range ofReal {
					ofReal[i].AddScaled(matrix.AtVector(i).Load(), re)
					ofImag[i].AddScaled(matrix.AtVector(denseVectors+i).Load(), im)
				}
				x.Advance(2)
				matrix.Advance(2 * width)
			})
			for i := range ofReal {
				dst.AtVector(i).Store(ofImag[i].MulAdd(sign, ofReal[i]).Mul(gain))
			}
			dst.Advance(width)
		})
	},
}
