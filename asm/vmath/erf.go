package vmath

import (
	"sync"

	"github.com/throughput/throughput/asm/simd"
)

// From erfSaturated on, erf rounds to 1.
var erfSaturated = map[simd.Elem]float64{simd.F32: 3.9296875, simd.F64: 5.9375}

var erfPieces = map[simd.Elem]*piecewise{
	simd.F32: {f: referenceErf, offset: 4 + 1.0/16, octaveBits: 5, saturated: erfSaturated[simd.F32], terms: 5},
	simd.F64: {f: referenceErf, offset: 2 + 1.0/32, octaveBits: 3, saturated: erfSaturated[simd.F64], terms: 13},
}

var (
	// erfNear is erf(x)/x as a function of x², for x up to 1.
	erfNear = polynomial{simd.F32: fitErfNear(6), simd.F64: fitErfNear(12)}

	// erfFar is ln(1 - erf x) as a function of x - 1, from there on.
	erfFar = polynomial{simd.F32: fitErfFar(simd.F32, 6), simd.F64: fitErfFar(simd.F64, 19)}
)

func fitErfNear(terms int) func() []float64 {
	return sync.OnceValue(func() []float64 {
		s := taylor(func(k float64) (_, _ float64) { return 1 - 2*k, k * (2*k + 1) })
		scale := exact(0).Sqrt(over(exact(2), halfPi()))
		for i := range s {
			s[i] = times(s[i], scale)
		}
		return s.minimax(0, 1, 0, terms)()
	})
}

// fitErfFar weights the error by 1 - erf x, which is how much of it reaches the result.
func fitErfFar(e simd.Elem, terms int) func() []float64 {
	return sync.OnceValue(func() (coefficients []float64) {
		var grid []point
		for _, x := range chebyshevNodes(0, erfSaturated[e]-1, gridPoints/2) {
			complement := minus(exact(1), referenceErf(plus(x, exact(1))))
			grid = append(grid, point{x, referenceLog(complement), plus(complement, exact(0x1p-40))})
		}
		for _, c := range remez(grid, terms) {
			coefficients = append(coefficients, rounded(e, c))
		}
		return coefficients
	})
}

// Erf returns the error function, within 4 ulp.
func Erf(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	if b.Target.HasTables() {
		return erfPieces[e].emit(b, x)
	}
	magnitude := c(erfSaturated[e]).Min(x.Abs())
	far := c(1).Sub(ExpNormal(b, horner(b, magnitude.Sub(c(1)), erfFar[e]()))).CopySign(x)
	near := horner(b, x.Mul(x), erfNear[e]()).Mul(x)
	return c(1).LessEqual(magnitude).Select(far, near)
}
