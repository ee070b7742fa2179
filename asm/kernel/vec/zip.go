package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

var zip = simd.Kernel{
	Name:  "Zip",
	Doc:   "sets dst to the function f of x and y. Either may be dst, and y is as long as x or has one element." + streamingDoc,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		f, dst, x, y, streaming := b.Int("f"), b.Slice("dst"), b.Slice("x"), b.Slice("y"), b.Int("streaming")
		n, period := x.Len(), y.Len()

		// These are in the order of the kernel package's constants.
		functions := []func(x, y simd.Vec) simd.Vec{
			simd.Vec.Add, simd.Vec.Sub, simd.Vec.Mul, simd.Vec.Div, simd.Vec.Minimum, simd.Vec.Maximum,
			func(x, y simd.Vec) simd.Vec { return hypot(b, x, y) },
		}
		choose(b, f, len(functions), func(i int) {
			loop := func(second func(simd.Cursor) simd.Vec, inputs ...simd.Ptr) {
				elementwise{b, n, streaming, dst}.sweep(unroll, inputs, func(group []simd.Cursor) (results []simd.Vec) {
					for _, at := range group {
						results = append(results, functions[i](at.Load(x), second(at)))
					}
					return results
				})
			}
			b.IfElse(period.Above(1), func() {
				loop(func(at simd.Cursor) simd.Vec { return at.Load(y) }, x, y)
			}, func() {
				same := y.Broadcast()
				loop(func(simd.Cursor) simd.Vec { return same }, x)
			})
		})
	},
}

// hypot first scales large and small arguments by a power of two, so that their squares are normal numbers.
func hypot(b *simd.Builder, x, y simd.Vec) simd.Vec {
	power := func(eighths int) simd.Vec { return b.Const(math.Ldexp(1, (b.T.Bias()+1)*eighths/8)) }
	x, y = x.Abs(), y.Abs()
	greater := x.Max(y)
	large, small := power(3).Less(greater), greater.Less(power(-3))
	scale := large.Select(power(-6), small.Select(power(6), power(0)))
	undo := large.Select(power(6), small.Select(power(-6), power(0)))
	u, v := x.Mul(scale), y.Mul(scale)
	length := u.MulAdd(u, v.Mul(v)).Sqrt().Mul(undo)

	infinity := b.Const(math.Inf(1)) // it wins over a NaN
	return x.Equal(infinity).Or(y.Equal(infinity)).Select(infinity, length)
}
