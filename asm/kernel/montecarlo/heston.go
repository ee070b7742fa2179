package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var heston = simd.Kernel{
	Name: "Heston",
	Doc: "takes steps of the QE scheme for 64 paths, each from a row of variances and two of normals. It writes\n" +
		"a row of moves and the next row of variances. If reachesZero is 0, the scheme is quadratic at every variance.\n" +
		"It takes TailFit, and package walk explains the rest.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		reachesZero, steps, moves, variances := b.Int("reachesZero"), b.Int("steps"), b.Slice("moves"), b.Slice("variances")
		normals, parameters, fit := b.Slice("normals"), b.Slice("parameters"), b.Slice("fit")
		b.AllowSpills()
		// Each phase is a loop of its own, so that its strands fit the registers and only one phase branches.
		phase := func(body func(q []qe)) {
			acrossRow(b, strands*b.Lanes(), []simd.Ptr{moves, variances, normals}, func(at []simd.Ptr) {
				q := make([]qe, strands)
				for i := range q {
					q[i] = qe{b, at[0].AtVector(i), at[1].AtVector(i), at[2].AtVector(i), parameters}
				}
				body(q)
			})
		}
		b.Repeat(steps, func() {
			b.IfElse(reachesZero.Is(0), func() {
				phase(func(q []qe) {
					b.Together(strands, func(i int) {
						q[i].quadratic()
						q[i].independent()
					})
				})
			}, func() {
				phase(func(q []qe) { b.Together(strands, func(i int) { q[i].quadratic() }) })
				phase(func(q []qe) {
					some := q[0].isExponential(q[0].moments())
					for _, other := range q[1:] {
						some = some.Or(other.isExponential(other.moments()))
					}
					b.If(some.Any(), func() { b.Together(strands, func(i int) { q[i].exponential(fit) }) })
					b.Together(strands, func(i int) { q[i].independent() })
				})
			})
			moves.Advance(width)
			variances.Advance(width)
			normals.Advance(2 * width)
		})
	},
}

// A qe is one vector of paths in one step.
type qe struct {
	*simd.Builder
	move, variance, normal, parameters simd.Ptr
}

func (q qe) all(parameter int) simd.Vec { return q.parameters.At(parameter).Broadcast() }

// moments returns m, s and ξ²s.
func (q qe) moments() (m, s, variance simd.Vec) {
	v, xi := q.variance.Load(), q.all(mode.HestonXi)
	s = v.MulAdd(q.all(mode.HestonSpreadPerVariance), q.all(mode.HestonSpread))
	return q.all(mode.HestonLong).Sub(v).MulAdd(q.all(mode.HestonPull), v), s, s.Mul(xi).Mul(xi)
}

func (q qe) isExponential(m, _, variance simd.Vec) simd.Mask {
	return m.Mul(m).Mul(q.Const(mode.Critical)).Less(variance)
}

// quadratic stores the next variance, and the part of the move that goes with it.
func (q qe) quadratic() {
	m, s, variance := q.moments()
	z, loading := q.normal.Load().Mul(q.all(mode.HestonMirror)), q.all(mode.HestonLoading)
	// a may lose its digits, as t makes up for that. The root is the processor's, so that a is 0 where ξ is tiny.
	a := m.Sub(variance.MulAdd(q.Const(-0.5), m.Mul(m)).Max(q.Zero()).Sqrt()).Mul(q.all(mode.HestonPerXi))
	twice := a.Add(a)
	t, y := twice.NegMulAdd(a, s).Max(q.Zero()), twice.Mul(loading)
	d := a.MulAdd(z, squareRoot(q.Builder, t)).MulAdd(z, a.Neg())
	q.variance.At(width).Store(d.MulAdd(q.all(mode.HestonXi), m).Max(q.Zero()))

	// The correction is (Loading²·t/(1-y) - ln(1-y) - y)/2.
	first := t.Mul(loading).Mul(series(q.Builder, y, 0.5, 0.5, 0.5, 0.5))
	second := y.Mul(y).Mul(series(q.Builder, y, -1.0/4, -1.0/6, -1.0/8))
	q.move.Store(loading.MulAdd(d.Sub(first), second))
}

// exponential replaces those two where the variance is near 0.
func (q qe) exponential(fit simd.Ptr) {
	m, s, variance := q.moments()
	chosen := q.isExponential(m, s, variance)
	m = chosen.Select(m, q.Const(1))
	mean := variance.Div(m).Add(m).Mul(q.Const(0.5))
	z := q.normal.Load().Mul(q.all(mode.HestonMirror)).Max(q.Const(mode.TailLo)).Min(q.Const(mode.TailHi))
	tail := z.Mul(q.Const(0.5)).MulAdd(z, fitted(q.Builder, fit, z, mode.TailLo, mode.TailHi))
	next := vmath.LogNormal(q.Builder, m.Div(mean)).Add(tail).Max(q.Zero()).Mul(mean)
	q.variance.At(width).Store(chosen.Select(next, q.variance.At(width).Load()))

	// The correction is ln(1 + A·m/(1 - A·mean)).
	a := q.all(mode.HestonLoading).Mul(q.all(mode.HestonPerXi))
	x := a.Mul(m).Mul(series(q.Builder, a.Mul(mean), 1, 1, 1, 1, 1))
	correction := series(q.Builder, x, 1, -1.0/2, 1.0/3, -1.0/4)
	q.move.Store(chosen.Select(x.NegMulAdd(correction, a.Mul(next)), q.move.Load()))
}

// independent adds the rest of the move.
func (q qe) independent() {
	variance := q.variance.Load().Add(q.variance.At(width).Load()).Mul(q.all(mode.HestonIndependent))
	z := q.normal.At(width).Load().Mul(q.all(mode.HestonMirror))
	drift := variance.MulAdd(q.Const(-0.5), q.all(mode.HestonCarry)).Add(q.move.Load())
	q.move.Store(squareRoot(q.Builder, variance).MulAdd(z, drift))
}

// series evaluates a polynomial with constant coefficients, lowest power first.
func series(b *simd.Builder, x simd.Vec, coefficients ...float64) simd.Vec {
	last := len(coefficients) - 1
	sum := b.Const(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = sum.MulAdd(x, b.Const(c))
	}
	return sum
}

// squareRoot returns the root of 0 or a normal number, to a few roundings. In float64 the divider would be the slowest
// unit of these loops, except with AVX2. So it takes four of Goldschmidt's iterations from an estimate that halves the exponent.
func squareRoot(b *simd.Builder, x simd.Vec) simd.Vec {
	if b.T == simd.F32 || b.Target == simd.AVX2 {
		return x.Sqrt()
	}
	const estimate = 0x5fe6eb50c7b537a9 // less half of x's bits, within 3.5% of 1/√x (Robertson, 2012)
	reciprocal := b.Bits(simd.U64, estimate).Sub(x.As(simd.U64).Shr(1)).As(b.T)
	root, half := x.Mul(reciprocal), reciprocal.Mul(b.Const(0.5))
	for range 3 {
		residual := root.NegMulAdd(half, b.Const(0.5))
		root, half = root.MulAdd(residual, root), half.MulAdd(residual, half)
	}
	return root.MulAdd(root.NegMulAdd(half, b.Const(0.5)), root)
}
