package main

import "github.com/throughput/throughput/asm/simd"

const (
	streamUnroll = 8 // enough to hide the loop overhead
	sums         = 8 // two FMA units with a latency of four cycles
)

// stream stores the vectors of result in y. On x86 each store follows its own loads, which in the
// first-level cache of Zen 5 is a tenth faster. On NEON a step's stores come after
// all its loads, as the small cores run in order.
func stream(b *simd.Builder, x, y simd.Ptr, result func(at simd.Cursor) simd.Vec) {
	store := func(at simd.Cursor) { at.Store(y, result(at)) }
	if b.Target != simd.NEON {
		b.Sweep(x.Len(), streamUnroll, simd.Along(x, y), store)
		return
	}
	n := x.Len()
	b.Blocks(n, streamUnroll*b.Lanes(), func() {
		var results [streamUnroll]simd.Vec
		for i := range results {
			results[i] = result(simd.Cursor{Slot: i})
		}
		for i, v := range results {
			y.AtVector(i).Store(v)
		}
		x.Advance(streamUnroll * b.Lanes())
		y.Advance(streamUnroll * b.Lanes())
	})
	b.Sweep(n, 1, simd.Along(x, y), store)
}

var axpy = simd.Kernel{
	Name:  "Axpy",
	Doc:   "adds alpha·x to y.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, x, y := b.Scalar("alpha"), b.Slice("x"), b.Slice("y")
		// With x as the first factor it is loaded before y, which Zen 5 prefers.
		stream(b, x, y, func(at simd.Cursor) simd.Vec { return at.Load(x).MulAdd(alpha, at.Load(y)) })
	},
}

var axpby = simd.Kernel{
	Name:  "Axpby",
	Doc:   "sets y to alpha·x + beta·y.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, x, beta, y := b.Scalar("alpha"), b.Slice("x"), b.Scalar("beta"), b.Slice("y")
		stream(b, x, y, func(at simd.Cursor) simd.Vec { return alpha.MulAdd(at.Load(x), beta.Mul(at.Load(y))) })
	},
}

var scale = simd.Kernel{
	Name:  "Scale",
	Doc:   "sets y to alpha·x. They may be the same slice.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, x, y := b.Scalar("alpha"), b.Slice("x"), b.Slice("y")
		stream(b, x, y, func(at simd.Cursor) simd.Vec { return alpha.Mul(at.Load(x)) })
	},
}

var dot = simd.Kernel{
	Name:  "Dot",
	Doc:   "returns the sum of x[i]·y[i].",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		x, y := b.Slice("x"), b.Slice("y")
		sum := zeros(b, sums)
		b.Sweep(x.Len(), sums, simd.Along(x, y), func(at simd.Cursor) {
			sum[at.Slot].AddProduct(at.Load(x), at.Load(y))
		})
		b.ReturnScalar(simd.Fold(sum, simd.Vec.Add).Reduce(simd.Vec.Add))
	},
}

var sumSquares = simd.Kernel{
	Name:  "SumSquares",
	Doc:   "returns the sum of (scale·x[i])².",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		scale, x := b.Scalar("scale"), b.Slice("x")
		sum := zeros(b, sums)
		b.Sweep(x.Len(), sums, simd.Along(x), func(at simd.Cursor) {
			scaled := scale.Mul(at.Load(x))
			sum[at.Slot].AddProduct(scaled, scaled)
		})
		b.ReturnScalar(simd.Fold(sum, simd.Vec.Add).Reduce(simd.Vec.Add))
	},
}

func zeros(b *simd.Builder, n int) []simd.Vec {
	vs := make([]simd.Vec, n)
	for i := range vs {
		vs[i] = b.Zero()
	}
	return vs
}

func zeroTile(b *simd.Builder, rows, columns int) [][]simd.Vec {
	tile := make([][]simd.Vec, rows)
	for i := range tile {
		tile[i] = zeros(b, columns)
	}
	return tile
}
