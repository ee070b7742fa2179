package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

var mapKernel = simd.Kernel{
	Name: "Map",
	Doc: "sets dst to the function f of x, which may be dst. It may leave the large arguments of Sin and Cos as they\n" +
		"are, and then returns 1: see FinishAngles." + streamingDoc,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills() // for the rare arguments
		m := mapping{elementwise: elementwise{Builder: b}}
		f := b.Int("f")
		m.dst, m.x, m.streaming = b.Slice("dst"), b.Slice("x"), b.Int("streaming")
		m.n = m.x.Len()
		b.ReturnInt(b.Number(0))

		// These are in the order of the kernel package's constants.
		functions := []func(){
			m.simple(func(_ *simd.Builder, x simd.Vec) simd.Vec { return x.Abs() }),
			m.simple(func(_ *simd.Builder, x simd.Vec) simd.Vec { return x.Sqrt() }),
			m.each(vmath.FastExp),
			m.log,
			m.periodic(vmath.FastSin),
			m.periodic(vmath.FastCos),
			m.each(vmath.FastTanh),
			m.each(sigmoid),
			m.each(vmath.Erf),
			m.simple(relu),
			m.each(gelu),
		}
		b.Switch(f, 0, len(functions)-1, func(i int) { functions[i]() })
	},
}

type function func(b *simd.Builder, x simd.Vec) simd.Vec

type mapping struct {
	elementwise
	x simd.Ptr
}

// loop applies f to so many vectors at a time. Before their results are stored, mend may change them.
func (m mapping) loop(vectors int, f function, mend func(ys, xs []simd.Vec)) {
	m.sweep(vectors, []simd.Ptr{m.x}, func(group []simd.Cursor) []simd.Vec {
		xs, ys := make([]simd.Vec, len(group)), make([]simd.Vec, len(group))
		for i, at := range group {
			xs[i] = at.Load(m.x)
		}
		m.Together(len(group), func(i int) { ys[i] = f(m.Builder, xs[i]) })
		mend(ys, xs)
		return ys
	})
}

// each is the loop for a polynomial, and simple that for an instruction or two.
func (m mapping) each(f function) func() {
	return func() { m.loop(chains(m.Builder), f, func(_, _ []simd.Vec) {}) }
}

func (m mapping) simple(f function) func() {
	return func() { m.loop(unroll, f, func(_, _ []simd.Vec) {}) }
}

// log keeps the cost of special values out of the usual path, on targets where they have one.
func (m mapping) log() {
	if m.Target.HasTables() {
		m.each(vmath.FastLog)()
		return
	}
	m.loop(chains(m.Builder), vmath.LogNormal, func(ys, xs []simd.Vec) {
		least, sum := simd.Fold(xs, simd.Vec.Min), simd.Fold(xs, simd.Vec.Add) // the sum keeps a NaN
		normal := m.Const(leastNormal(m.T)).LessEqual(least).And(sum.Less(m.Const(math.Inf(1))))
		m.If(normal.Not().Any(), func() {
			for i, x := range xs {
				ys[i].Set(vmath.Log(m.Builder, x))
			}
		})
	})
}

// periodic applies f to moderate angles, and keeps the others.
func (m mapping) periodic(f function) func() {
	limit := vmath.ModerateAngle(m.T)
	return func() {
		m.loop(chains(m.Builder), f, func(ys, xs []simd.Vec) {
			squares := xs[0].Mul(xs[0]) // one instruction for each vector, and it keeps a NaN
			for _, x := range xs[1:] {
				squares = x.MulAdd(x, squares)
			}
			m.If(squares.Less(m.Const(limit*limit)).Not().Any(), func() {
				for i, x := range xs {
					ys[i].Set(x.Abs().Less(m.Const(limit)).Select(ys[i], x))
				}
				m.ReturnInt(m.Number(1))
			})
		})
	}
}

func leastNormal(e simd.Elem) float64 { return math.Ldexp(1, 1-e.Bias()) }

// sigmoid takes the exponential of -|x|, which cannot overflow.
func sigmoid(b *simd.Builder, x simd.Vec) simd.Vec {
	e := vmath.FastExp(b, x.Or(b.Const(math.Copysign(0, -1))))
	return x.Less(b.Zero()).Select(e, b.Const(1)).Div(e.Add(b.Const(1)))
}

func relu(b *simd.Builder, x simd.Vec) simd.Vec { return x.LessEqual(b.Zero()).Select(b.Zero(), x) }

func gelu(b *simd.Builder, x simd.Vec) simd.Vec {
	const vanishes = -40 // any x at which erf has reached -1, so that -Inf gives 0
	erf := vmath.Erf(b, x.Mul(b.Const(1/math.Sqrt2)))
	return erf.MulAdd(b.Const(0.5), b.Const(0.5)).Mul(b.Const(vanishes).Max(x))
}
