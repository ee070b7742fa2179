package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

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
		p := newProduct(b)
		y := b.Slice("y")
		p.eachSlice(func(sums []simd.Vec) {
			update(b, p.alpha, sums, p.beta, y, whole)
			y.Advance(p.height)
		})
	},
}

var mulListed = simd.Kernel{
	Name: "MulListed",
	Doc: "is MulSlices for slices whose lanes stand for the given rows of y. Where a\n" +
		"slice names a row twice, the earlier lane counts.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		p := newProduct(b)
		rows, y := b.SliceOf("rows", simd.I32), b.Slice("y")
		p.eachSlice(func(sums []simd.Vec) {
			combine(b, p.alpha, sums, p.beta, func(i int) simd.Vec { return p.gather(y, rows.At(i*b.Lanes())) })
			for i, sum := range slices.Backward(sums) {
				scatter(y, rows.At(i*b.Lanes()), sum, b.Lanes())
			}
			rows.Advance(p.height)
		})
	},
}

// A product holds the parameters that both kernels begin with.
type product struct {
	b                                 *simd.Builder
	alpha, beta                       simd.Vec
	steps, starts, columns, values, x simd.Ptr
	height                            int
	gather                            func(x, columns simd.Ptr) simd.Vec
}

func newProduct(b *simd.Builder) product {
	p := product{b: b, height: stepBytes / b.T.Size(), gather: b.Gatherer(b.T)}
	p.alpha, p.steps = b.Scalar("alpha"), b.SliceOf("steps", simd.I32)
	p.starts, p.columns = b.SliceOf("starts", simd.I32), b.SliceOf("columns", simd.I32)
	p.values, p.x, p.beta = b.Slice("values"), b.Slice("x"), b.Scalar("beta")
	return p
}

// eachSlice sums the lanes of one slice after another, and hands the sums to finish.
func (p product) eachSlice(finish func(sums []simd.Vec)) {
	b, bits := p.b, p.b.T.Signed()
	padding := b.Bits(bits, 1<<(8*b.T.Size()-1))
	nextValues := func() {
		p.values.At(ahead * p.height).Prefetch()
		p.values.Advance(p.height)
	}
	b.Blocks(p.steps.Len(), 2, func() {
		sums := zeros(b, p.height/b.Lanes())
		b.Repeat(p.steps.LoadInt(), func() {
			run := p.x.Index(p.starts.LoadInt())
			for i, sum := range sums {
				sum.AddProduct(p.values.AtVector(i).Load(), run.AtVector(i).Load())
			}
			nextValues()
			p.starts.Advance(1)
		})
		b.Repeat(p.steps.At(1).LoadInt(), func() {
			for i, sum := range sums {
				value, operand := p.values.AtVector(i).Load(), p.gather(p.x, p.columns.At(i*b.Lanes()))
				sum.AddProduct(value, value.As(bits).Equal(padding).Select(b.Zero(), operand))
			}
			nextValues()
			p.columns.At(2 * ahead * p.height).Prefetch() // every load of x waits for these
			p.columns.Advance(p.height)
		})
		finish(sums)
		p.steps.Advance(2)
	})
}
