package main

import "github.com/throughput/throughput/asm/simd"

const (
	stepBytes = 64 // a step of a slice is one cache line of values
	ahead     = 12 // steps between a prefetch and its use; 32 and 96 are slower from memory on AMD EPYC
)

var mulSlices = simd.Kernel{
	Name: "MulSlices",
	Doc: "sets y to alpha·A·x + beta·y, for the slices of A whose numbers of runs and\n" +
		"gathers alternate in steps. A run takes one of starts, a gather Height of\n" +
		"columns, and each takes Height of values. A value of -0 is padding.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		alpha, steps := b.Scalar("alpha"), b.SliceOf("steps", simd.I32)
		starts, columns := b.SliceOf("starts", simd.I32), b.SliceOf("columns", simd.I32)
		values, x, beta, y := b.Slice("values"), b.Slice("x"), b.Scalar("beta"), b.Slice("y")
		height, bits := stepBytes/b.T.Size(), b.T.Signed()
		padding := b.Bits(bits, 1<<(8*b.T.Size()-1))
		gather := gatherer(b)

		b.Blocks(steps.Len(), 2, func() {
			sums := zeros(b, height/b.Lanes())
			b.Repeat(steps.LoadInt(), func() {
				run := x.Index(starts.LoadInt())
				for i, sum := range sums {
					sum.AddProduct(values.AtVector(i).Load(), run.AtVector(i).Load())
				}
				values.At(ahead * height).Prefetch()
				values.Advance(height)
				starts.Advance(1)
			})
			b.Repeat(steps.At(1).LoadInt(), func() {
				for i, sum := range sums {
					value, operand := values.AtVector(i).Load(), gather(x, columns.At(i*b.Lanes()))
					sum.AddProduct(value, value.As(bits).Equal(padding).Select(b.Zero(), operand))
				}
				values.At(ahead * height).Prefetch()
				values.Advance(height)
				columns.Advance(height)
			})
			update(b, alpha, sums, beta, y, whole)
			y.Advance(height)
			steps.Advance(2)
		})
	},
}

