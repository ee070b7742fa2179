package main

import "github.com/throughput/throughput/asm/simd"

// The kernels here read a large matrix once, several rows at a time, and are
// bound by how fast it arrives.

// streams is how many rows are read together. More would share the other
// operand's loads further, but collide in the cache when the stride is a power of two.
const streams = 4

// inGroups calls body with streams rows while m has that many, and then with one.
func inGroups(b *simd.Builder, m simd.Int, body func(rows int)) {
	for _, rows := range []int{streams, 1} {
		b.Blocks(m, rows, func() { body(rows) })
	}
}

var addRows = simd.Kernel{
	Name:  "AddRows",
	Doc:   "adds alpha·x[i] times row i of a to y, for each i in turn.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, x, a := b.Scalar("alpha"), b.Slice("x"), b.Slice("a")
		lda, y := a.Bytes(b.Int("lda")), b.Slice("y")
		n := y.Len()
		inGroups(b, x.Len(), func(rows int) {
			weights := make([]simd.Vec, rows)
			for i := range weights {
				weights[i] = alpha.Mul(x.At(i).Broadcast())
			}
			from, to := a.Rows(rows, lda), y.Copy()
			b.Sweep(n, 2, simd.Along(from, to), func(at simd.Cursor) {
				sum := at.Load(to)
				for i, weight := range weights {
					sum.AddProduct(weight, at.Load(from.At(i)))
				}
				at.Store(to, sum)
			})
			x.Advance(rows)
			a.AdvanceBytes(lda.Times(rows))
		})
	},
}

var dotBlock = simd.Kernel{
	Name: "DotBlock",
	Doc: "sets sums[i*n+j] to the dot product of row i of a and row j of b, for m rows\n" +
		"of a and n of b, each k long. n is at most DotColumns.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		m, n, k := b.Int("m"), b.Int("n"), b.Int("k")
		left := b.Slice("a")
		lda := left.Bytes(b.Int("lda"))
		right := b.Slice("b")
		ldb := right.Bytes(b.Int("ldb"))
		out := b.Slice("sums")

		b.AllowSpills() // AVX2 is one register short in the last, partial step
		most := min((b.Target.Registers()-1)/(streams+1), 4)
		b.Export("DotColumns", "is the most rows of b that DotBlock takes.", most)
		b.Switch(n, 1, most, func(columns int) {
			inGroups(b, m, func(rows int) {
				sum := dotTile(b, left.Rows(rows, lda), right.Rows(columns, ldb), rows, columns, k)
				for _, row := range sum {
					for j, v := range row {
						out.At(j).StoreFirst(v.Reduce(simd.Vec.Add))
					}
					out.Advance(columns)
				}
				left.AdvanceBytes(lda.Times(rows))
			})
		})
	},
}

// dotTile returns the lane-wise sums of products of each left row with each right row.
func dotTile(b *simd.Builder, left, right simd.Rows, rows, columns int, k simd.Int) [][]simd.Vec {
	unroll := 1
	if columns == 1 {
		unroll = 2 // a second set of sums hides the latency
	}
	sum := zeroTile(b, rows, columns*unroll)
	b.Sweep(k, unroll, simd.Along(left, right), func(at simd.Cursor) {
		ys := make([]simd.Vec, columns)
		for j := range ys {
			ys[j] = at.Load(right.At(j))
		}
		for i := range rows {
			x := at.Load(left.At(i))
			for j, y := range ys {
				sum[i][j+at.Slot].AddProduct(x, y)
			}
		}
	})
	if unroll > 1 {
		for i, row := range sum {
			sum[i] = []simd.Vec{simd.Fold(row, simd.Vec.Add)}
		}
	}
	return sum
}
