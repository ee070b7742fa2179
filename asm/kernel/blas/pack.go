package main

import (
	"math/bits"

	"github.com/throughput/throughput/asm/simd"
)

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// pack copies several rows together. Panels often lie a power of two apart, so one row's pieces alone would
// crowd a few sets of the cache. It asks for the next rows early, as they are too short for the hardware to.
var pack = simd.Kernel{
	Name: "Pack",
	Doc: "copies a k×n matrix into panels of TileColumns columns that start panelStep\n" +
		"apart, and fills each row's last vector with zeros.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		k, n := b.Int("k"), b.Int("n")
		dst, panelStep := matrix(b, "dst", "panelStep")
		src, ld := matrix(b, "src", "ld")
		inGroups(b, k, func(rows int) {
			from, to, left := src.Rows(rows, ld), dst.Copy(), n.Copy()
			src.AdvanceBytes(ld.Times(rows))
			dst.Advance(rows * tileColumns(b))
			next := src.Rows(rows, ld)
			b.Blocks(left, tileColumns(b), func() {
				for i := range rows {
					for j := range tileVectors(b) {
						if j*b.Target.Bytes()%cacheLine == 0 {
							next.At(i).AtVector(j).PrefetchFar()
						}
						to.At(i * tileColumns(b)).AtVector(j).Store(from.At(i).AtVector(j).Load())
					}
				}
				from.Advance(tileColumns(b))
				next.Advance(tileColumns(b))
				to.AdvanceBytes(panelStep)
			})
			b.Sweep(left, 1, simd.Along(from, to), func(at simd.Cursor) {
				for i := range rows {
					to.At(i * tileColumns(b)).Store(at.Load(from.At(i)))
				}
			})
		})
	},
}

var transpose = simd.Kernel{
	Name: "TransposeSquares",
	Doc: "writes the transpose of the rows×columns matrix src to dst, in squares of\n" +
		"Lanes that overlap at the edges. Neither size is less than Lanes.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		rows, columns := b.Int("rows"), b.Int("columns")
		dst, ldd := matrix(b, "dst", "ldd")
		src, lds := matrix(b, "src", "lds")
		b.AllowSpills()
		cover(b, rows, func(i simd.Int) {
			band, target := src.Skip(lds.Mul(i)).Copy(), dst.Index(i).Copy()
			cover(b, columns, func(j simd.Int) {
				from, to := band.Index(j).Copy(), target.Skip(ldd.Mul(j)).Copy()
				square := make([]simd.Vec, b.Lanes())
				for r := range square {
					square[r] = from.Load()
					from.AdvanceBytes(lds)
				}
				for _, column := range simd.Transpose(square) {
					to.Store(column)
					to.AdvanceBytes(ldd)
				}
			})
		})
	},
}

// cover calls body with the start of each vector of n elements. The last one steps back to fit.
func cover(b *simd.Builder, n simd.Int, body func(start simd.Int)) {
	start, last := b.Number(0), n.Plus(-b.Lanes())
	b.DoWhile(func() simd.Cond {
		body(start.Min(last))
		start.Set(start.Plus(b.Lanes()))
		return start.Less(n)
	})
}
