package vmath

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// These are sin(x)/x and cos x as functions of x², for x up to π/4.
var (
	sinPolynomial = fit(taylor(func(k float64) (_, _ float64) { return -1, 2 * k * (2*k + 1) }), 0, math.Pi*math.Pi/16, 1, 4, 7)
	cosPolynomial = fit(taylor(func(k float64) (_, _ float64) { return -1, 2 * k * (2*k - 1) }), 0, math.Pi*math.Pi/16, 1, 5, 8)
)

// SinCos returns the sine and cosine of 2π·turns with an absolute error under eps, for |turns| up to 2¹⁸.
func SinCos(b *simd.Builder, turns simd.Vec) (sin, cos simd.Vec) {
	c, e := constants(b, turns), turns.Elem

	rounded := turns.MulAdd(c(4), c(e.Rounder())) // its low bits count quarter turns
	angle := rounded.Sub(c(e.Rounder())).NegMulAdd(c(0.25), turns).Mul(c(2 * math.Pi))
	return sinCosOfQuarters(b, angle, rounded)
}

// sinCosOfQuarters returns the sine and cosine of an angle up to π/4, plus the quarter turns in the low bits of rounded.
func sinCosOfQuarters(b *simd.Builder, angle, rounded simd.Vec) (sin, cos simd.Vec) {
	e, square := angle.Elem, angle.Mul(angle)
	s := horner(b, square, sinPolynomial[e]()).Mul(angle)
	k := horner(b, square, cosPolynomial[e]())

	// An odd quarter swaps the two. The sine is negative in quarters 2 and 3, and the cosine in 1 and 2.
	top, quarters := 8*e.Size()-1, rounded.As(e.Signed())
	odd, late := quarters.Shl(top), quarters.Shl(top-1).And(b.Bits(e.Signed(), 1<<top))
	swap := odd.Less(b.ZeroOf(e.Signed()))
	return swap.Select(k, s).Xor(late.As(e)), swap.Select(s, k).Xor(late.Xor(odd).As(e))
}

// Normals turns two uniform numbers between 0 and 1 into two independent standard normal ones, by the method
// of Box and Muller. Their error is under 3·eps times the length of the pair.
func Normals(b *simd.Builder, u, v simd.Vec) (x, y simd.Vec) {
	radius := LogNormal(b, u).Mul(b.ConstOf(u.Elem, -2)).Sqrt()
	sin, cos := SinCos(b, v)
	return radius.Mul(cos), radius.Mul(sin)
}
