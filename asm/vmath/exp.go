package vmath

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

var (
	expSeries  = taylor(func(k float64) (_, _ float64) { return 1, k })
	exp2Series = taylor(func(k float64) (_, _ float64) { return math.Ln2, k })

	expPolynomial = fit(expSeries, -math.Ln2/2, math.Ln2/2, 2, 7, 12)
)

// Exp returns eˣ with a relative error under eps. A subnormal result is within one of its steps.
func Exp(b *simd.Builder, x simd.Vec) simd.Vec {
	// Beyond these limits the result is 0 or +Inf. In this order, Min and Max keep a NaN on every target.
	c, limit := constants(b, x), float64(x.Elem.Bias()+x.Elem.FractionBits()+2)*math.Ln2
	p, n := reducedExp(b, c(limit).Min(c(-limit).Max(x)))
	return p.Ldexp(n)
}

// ExpNormal is [Exp] for an x whose result is a normal number.
func ExpNormal(b *simd.Builder, x simd.Vec) simd.Vec {
	p, n := reducedExp(b, x)
	return p.LdexpNormal(n)
}

// reducedExp returns eˣ as p·2ⁿ.
func reducedExp(b *simd.Builder, x simd.Vec) (p simd.Vec, n simd.Exponent) {
	r, n := reduceByLn2(b, x)
	return horner(b, r, expPolynomial[x.Elem]()), n
}

// reduceByLn2 returns x as r + n·ln 2, with the least r.
func reduceByLn2(b *simd.Builder, x simd.Vec) (r simd.Vec, n simd.Exponent) {
	c := constants(b, x)
	n = x.RoundProduct(c(math.Log2E))
	return n.Float().NegMulAdd(c(ln2Low), n.Float().NegMulAdd(c(ln2High), x)), n
}

// An Accuracy chooses a short polynomial for 2ˣ.
type Accuracy int

// The accuracies.
const (
	FourDigits Accuracy = iota // a relative error under 8e-5
	FiveDigits                 // a relative error under 3e-6
)

var exp2Polynomials = [...]func() []float64{
	FourDigits: exp2Series.minimax(-0.5, 0.5, 0, 4),
	FiveDigits: exp2Series.minimax(-0.5, 0.5, 0, 5),
}

// Exp2Normal returns 2ˣ for an x that is at least 1 inside the range of normal exponents.
func Exp2Normal(b *simd.Builder, x simd.Vec, a Accuracy) simd.Vec {
	n, rest := x.SplitWhole()
	return horner(b, rest, exp2Polynomials[a]()).LdexpNormal(n)
}

// Exp2Above returns [Exp2Normal] where x is above least, and 0 for any other x, a NaN included.
func Exp2Above(b *simd.Builder, x simd.Vec, least float64, a Accuracy) simd.Vec {
	n, rest := x.SplitWhole()
	p := horner(b, rest, exp2Polynomials[a]())
	return p.LdexpWhere(b.ConstOf(x.Elem, least).Less(x), n)
}
