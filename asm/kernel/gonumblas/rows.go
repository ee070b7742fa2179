package main

import (
	"math/bits"

	"github.com/throughput/throughput/asm/simd"
)

const tileVectors = 8 // two FMA units with a latency of four cycles

var combine = simd.Kernel{
	Name: "Combine",
	Doc: "sets y to (alpha·s + beta·y)/divisor, where s is the sum of x[i*incX] times row i\n" +
		"of a, for m rows. It does not read y if beta is 0. y is not empty.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		m, alpha := b.Int("m"), b.Scalar("alpha")
		x, incX := strided(b, "x", "incX")
		a, lda := strided(b, "a", "lda")
		beta, divisor, y := b.Scalar("beta"), b.Scalar("divisor"), b.Slice("y")

		// tile keeps some vectors of y in registers while the rows go by. last reaches the final one.
		tile := func(vectors int, last simd.Cursor) {
			sums := zeros(b, vectors)
			each := func(visit func(at simd.Cursor, sum simd.Vec)) {
				for i, sum := range sums[:vectors-1] {
					visit(simd.Cursor{Slot: i}, sum)
				}
				visit(last, sums[vectors-1])
			}
			weights, row := x.Copy(), a.Copy()
			b.Repeat(m.Copy(), func() {
				weight := weights.Broadcast()
				each(func(at simd.Cursor, sum simd.Vec) { sum.AddProduct(weight, at.Load(row)) })
				weights.AdvanceBytes(incX)
				row.AdvanceBytes(lda)
			})
			each(func(_ simd.Cursor, sum simd.Vec) { sum.Set(sum.Mul(alpha)) })
			b.If(beta.Equal(b.Zero()).Any().Not(), func() {
				each(func(at simd.Cursor, sum simd.Vec) { sum.AddProduct(beta, at.Load(y)) })
			})
			b.If(divisor.Equal(b.Const(1)).Any().Not(), func() {
				each(func(_ simd.Cursor, sum simd.Vec) { sum.Set(sum.Div(divisor)) })
			})
			each(func(at simd.Cursor, sum simd.Vec) { at.Store(y, sum) })
		}

		left, width := y.Len(), tileVectors*b.Lanes()
		b.Blocks(left, width, func() {
			tile(tileVectors, simd.Cursor{Slot: tileVectors - 1})
			a.Advance(width)
			y.Advance(width)
		})
		b.If(left.Above(0), func() {
			b.Switch(left.Plus(b.Lanes()-1).Shr(bits.TrailingZeros(uint(b.Lanes()))), 1, tileVectors, func(vectors int) {
				lanes := left.Plus((1 - vectors) * b.Lanes())
				b.IfElse(lanes.Is(b.Lanes()),
					func() { tile(vectors, simd.Cursor{Slot: vectors - 1}) },
					func() { tile(vectors, simd.TailCursor(vectors-1, b.Tail(b.T, lanes))) })
			})
		})
	},
}

var dotRows = simd.Kernel{
	Name: "DotRows",
	Doc: "sets y[i*incY] to alpha times the dot product of x and row i of a, plus beta\n" +
		"times itself, for m rows. It does not read y if beta is 0.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		m, alpha := b.Int("m"), b.Scalar("alpha")
		a, lda := strided(b, "a", "lda")
		x, beta := b.Slice("x"), b.Scalar("beta")
		y, incY := strided(b, "y", "incY")
		n := x.Len()
		inGroups(b, m, func(rows int) {
			sums, from, along := zeros(b, rows), a.Rows(rows, lda), x.Copy()
			b.Sweep(n, 1, simd.Along(from, along), func(at simd.Cursor) {
				v := at.Load(along)
				for i, sum := range sums {
					sum.AddProduct(v, at.Load(from.At(i)))
				}
			})
			for _, sum := range sums {
				total := sum.Reduce(simd.Vec.Add).Mul(alpha)
				b.If(beta.Equal(b.Zero()).Any().Not(), func() { total.AddProduct(beta, y.Broadcast()) })
				y.StoreFirst(total)
				y.AdvanceBytes(incY)
			}
			a.AdvanceBytes(lda.Times(rows))
		})
	},
}

var bothWays = simd.Kernel{
	Name:  "BothWays",
	Doc:   "adds alpha·a·x to v and alpha·aᵀ·u to y, reading a once. a is len(u)×len(x).",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha := b.Scalar("alpha")
		a, lda := strided(b, "a", "lda")
		u, v, x, y := b.Slice("u"), b.Slice("v"), b.Slice("x"), b.Slice("y")
		n := x.Len()
		b.AllowSpills()
		inGroups(b, u.Len(), func(rows int) {
			sums, weights := zeros(b, rows), make([]simd.Vec, rows)
			for i := range weights {
				weights[i] = alpha.Mul(u.At(i).Broadcast())
			}
			from, in, out := a.Rows(rows, lda), x.Copy(), y.Copy()
			b.Sweep(n, 1, simd.Along(from, in, out), func(at simd.Cursor) {
				operand, result := at.Load(in), at.Load(out)
				for i, sum := range sums {
					element := at.Load(from.At(i))
					sum.AddProduct(element, operand)
					result.AddProduct(element, weights[i])
				}
				at.Store(out, result)
			})
			for i, sum := range sums {
				v.At(i).StoreFirst(alpha.MulAdd(sum.Reduce(simd.Vec.Add), v.At(i).Broadcast()))
			}
			u.Advance(rows)
			v.Advance(rows)
			a.AdvanceBytes(lda.Times(rows))
		})
	},
}

var rankOne = simd.Kernel{
	Name:  "RankOne",
	Doc:   "adds alpha·x[i*incX]·y to row i of a, for m rows.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		m, alpha := b.Int("m"), b.Scalar("alpha")
		x, incX := strided(b, "x", "incX")
		y := b.Slice("y")
		a, lda := strided(b, "a", "lda")
		n := y.Len()
		inGroups(b, m, func(rows int) {
			weights := make([]simd.Vec, rows)
			for i := range weights {
				weights[i] = alpha.Mul(x.Broadcast())
				x.AdvanceBytes(incX)
			}
			to, along := a.Rows(rows, lda), y.Copy()
			rewrite(b, n, simd.Along(to, along), func(at access) {
				v, results := at.load(along), make([]simd.Vec, rows)
				for i, weight := range weights {
					results[i] = weight.MulAdd(v, at.load(to.At(i)))
				}
				for i, result := range results {
					at.store(to.At(i), result)
				}
			})
			a.AdvanceBytes(lda.Times(rows))
		})
	},
}
