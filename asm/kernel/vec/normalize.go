package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

// Softmax and layer normalisation are three passes over a few rows that stay in the L1 cache. Within a pass the rows
// are independent, so the processor overlaps the latency of their sums. During the arithmetic of the middle pass, it
// prefetches the next rows and streams the last ones out.

var expRows = simd.Kernel{
	Name: "ExpRows",
	Doc: "sets each row of dst to exp(x - shift), where perRow holds the shifts, and replaces each shift by the sum of its\n" +
		"row. No x is above its shift. A result near or below the least normal number may be 0." + backgroundCopyDoc,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, x, perRow := b.Slice("dst"), b.Slice("x"), b.Slice("perRow")
		r, ahead, output := newRowLoop(b, b.Int("cols")), x.Bytes(x.Len()), newBackgroundCopy(b)
		row := func() {
			shift, sum := perRow.Broadcast(), b.Zero().Copy()
			r.sweepGroups(unroll, []simd.Ptr{dst, x}, func(group []simd.Cursor) {
				output.step(len(group))
				ys := make([]simd.Vec, len(group))
				for i, at := range group {
					r.prefetch(at, x, ahead)
					ys[i] = at.Load(x).Sub(shift)
				}
				b.Together(len(group), func(i int) { ys[i] = r.within(group[i], vmath.ExpOfNegative(b, ys[i]), b.Zero()) })
				for i, at := range group {
					at.Store(dst, ys[i])
				}
				sum.Set(sum.Add(simd.Fold(ys, simd.Vec.Add)))
			})
			perRow.StoreFirst(sum.Reduce(simd.Vec.Add))
			perRow.Advance(1)
		}
		b.HoistConstants(func() { b.Repeat(perRow.Len(), row) })
		output.finish()
	},
}

var scaleRows = simd.Kernel{
	Name:  "ScaleRows",
	Doc:   "multiplies each row of x by the inverse of its divisor. It may overwrite the divisors.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		x, divisors := b.Slice("x"), b.Slice("divisors")
		r := newRowLoop(b, b.Int("cols"))
		rows, all := divisors.Len(), divisors.Copy()
		b.Sweep(rows, 1, simd.Along(all), func(at simd.Cursor) { at.Store(all, b.Const(1).Div(at.Load(all))) })
		b.Repeat(rows, func() {
			factor := divisors.Broadcast()
			r.sweep([]simd.Ptr{x}, func(at simd.Cursor) { at.Store(x, at.Load(x).Mul(factor)) })
			divisors.Advance(1)
		})
	},
}

var deviations = simd.Kernel{
	Name:  "Deviations",
	Doc:   "sets sums and squares to the sums of x - centre and of its square, for each row of x and its centre." + backgroundCopyDoc,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		sums, squares, x, centres := b.Slice("sums"), b.Slice("squares"), b.Slice("x"), b.Slice("centres")
		r, ahead, output := newRowLoop(b, b.Int("cols")), x.Bytes(x.Len()), newBackgroundCopy(b)
		b.Repeat(centres.Len(), func() {
			zero := func() simd.Vec { return b.Zero().Copy() }
			centre, sum, square := centres.Broadcast(), vectors(unroll, zero), vectors(unroll, zero)
			r.sweepGroups(unroll, []simd.Ptr{x}, func(group []simd.Cursor) {
				output.step(len(group))
				for _, at := range group {
					r.prefetch(at, x, ahead)
					d := r.within(at, at.Load(x).Sub(centre), b.Zero())
					sum[at.Slot].Set(sum[at.Slot].Add(d))
					square[at.Slot].AddProduct(d, d)
				}
			})
			sums.StoreFirst(total(sum))
			squares.StoreFirst(total(square))
			for _, p := range []simd.Ptr{sums, squares, centres} {
				p.Advance(1)
			}
		})
		output.finish()
	},
}

var normalize = simd.Kernel{
	Name:  "Normalize",
	Doc:   "sets each row of dst to ((x - centre)·scale + shift)·gain + bias. Rows are as long as gain.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst, x, gain, bias := b.Slice("dst"), b.Slice("x"), b.Slice("gain"), b.Slice("bias")
		centres, scales, shifts := b.Slice("centres"), b.Slice("scales"), b.Slice("shifts")
		r := newRowLoop(b, gain.Len())
		b.Repeat(centres.Len(), func() {
			centre, scale, shift := centres.Broadcast(), scales.Broadcast(), shifts.Broadcast()
			gain, bias := gain.Copy(), bias.Copy()
			r.sweep([]simd.Ptr{dst, x, gain, bias}, func(at simd.Cursor) {
				at.Store(dst, at.Load(x).Sub(centre).MulAdd(scale, shift).MulAdd(at.Load(gain), at.Load(bias)))
			})
			for _, p := range []simd.Ptr{centres, scales, shifts} {
				p.Advance(1)
			}
		})
	},
}
