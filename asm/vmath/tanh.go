package vmath

import "github.com/throughput/throughput/asm/simd"

// Tanh returns the hyperbolic tangent with a relative error under 3·eps.
func Tanh(b *simd.Builder, x simd.Vec) simd.Vec {
	const saturated = 20 // from here on the result rounds to 1
	c, e := constants(b, x), x.Elem
	magnitude := c(saturated).Min(x.Abs())

	// tanh x = m/(m+2), where m = e²ˣ - 1 = 2ⁿ·(eʳ - 1) + (2ⁿ - 1), which loses no digits near 0.
	r, n := reduceByLn2(b, magnitude.Add(magnitude))
	power := c(1).LdexpNormal(n)
	small := r.Mul(r).MulAdd(horner(b, r, expPolynomial[e]()[2:]), r)
	m := small.MulAdd(power, power.Sub(c(1)))
	return m.Div(m.Add(c(2))).Or(x.Xor(x.Abs()))
}
