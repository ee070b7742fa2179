package main

import "github.com/throughput/throughput/asm/simd"

var combineRows = simd.Kernel{
	Name:  "CombineRows",
	Doc:   "sets c to beta·c plus alpha times the sum of values[k] times row columns[k] of b.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, columns, values := b.Scalar("alpha"), b.SliceOf("columns", simd.I32), b.Slice("values")
		dense := b.Slice("b")
		ld, beta, c := b.Int("ldb"), b.Scalar("beta"), b.Slice("c")
		entries, left := columns.Len(), c.Len()

		// A tile of c stays in registers while the entries go by.
		tile := func(vectors int, at func(slot int) simd.Cursor) {
			sums, column, value := zeros(b, vectors), columns.Copy(), values.Copy()
			b.Repeat(entries.Copy(), func() {
				row, weight := dense.Index(column.LoadInt().Mul(ld)), value.Broadcast()
				for i, sum := range sums {
					sum.AddProduct(weight, at(i).Load(row))
				}
				column.Advance(1)
				value.Advance(1)
			})
			update(b, alpha, sums, beta, c, at)
			dense.Advance(vectors * b.Lanes())
			c.Advance(vectors * b.Lanes())
		}
		for _, vectors := range []int{8, 4, 2, 1} {
			b.Blocks(left, vectors*b.Lanes(), func() { tile(vectors, whole) })
		}
		b.If(left.Above(0), func() {
			tail := b.Tail(b.T, left)
			tile(1, func(slot int) simd.Cursor { return simd.TailCursor(slot, tail) })
		})
	},
}
