package vmath

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// atanhPolynomial is atanh(s)/s as a function of s², for s = (m-1)/(m+1) with m from √½ to √2.
var atanhPolynomial = fit(
	taylor(func(k float64) (_, _ float64) { return 2*k - 1, 2*k + 1 }),
	0, (3-2*math.Sqrt2)*(3-2*math.Sqrt2), 1, 4, 8)

// Log returns the natural logarithm with a relative error under 2·eps.
func Log(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	subnormal := x.Less(c(math.Ldexp(1, 1-e.Bias())))
	m, n := frexp(b, subnormal.Select(x.Mul(c(math.Ldexp(1, e.FractionBits()))), x))
	y := logOfParts(b, m, n.Sub(subnormal.Keep(c(float64(e.FractionBits())))))

	y = x.Less(c(math.Inf(1))).Select(y, x) // +Inf and NaN stay
	y = x.Equal(b.ZeroOf(e)).Select(c(math.Inf(-1)), y)
	return x.Less(b.ZeroOf(e)).Fill(y) // all ones are a NaN
}

// LogNormal is [Log] for a positive normal number.
func LogNormal(b *simd.Builder, x simd.Vec) simd.Vec {
	m, n := frexp(b, x)
	return logOfParts(b, m, n)
}

// frexp returns a positive normal number as m·2ⁿ, with m between √½ and √2.
func frexp(b *simd.Builder, x simd.Vec) (m, n simd.Vec) {
	c, e, word := constants(b, x), x.Elem, x.Elem.Unsigned()
	// Adding to the bits moves that boundary to a change of exponent.
	shifted := x.As(word).Add(b.Bits(word, e.Encode(1)-e.Encode(math.Sqrt2/2)))
	m = shifted.And(b.Bits(word, 1<<e.FractionBits()-1)).Add(b.Bits(word, e.Encode(math.Sqrt2/2))).As(e)
	n = shifted.Shr(e.FractionBits()).As(e).Or(c(e.Rounder())).Sub(c(e.Rounder() + float64(e.Bias())))
	return m, n
}

// logOfParts returns ln m + n·ln 2, where ln m = 2·atanh s.
func logOfParts(b *simd.Builder, m, n simd.Vec) simd.Vec {
	c := constants(b, m)
	var doubled []float64
	for _, coefficient := range atanhPolynomial[m.Elem]()[1:] {
		doubled = append(doubled, 2*coefficient)
	}
	s := m.Sub(c(1)).Div(m.Add(c(1)))
	square := s.Mul(s)
	rest := horner(b, square, doubled)
	small := s.Mul(square).MulAdd(rest, n.Mul(c(ln2Low)))
	return n.MulAdd(c(ln2High), s.MulAdd(c(2), small))
}
