package vmath

import (
	"math"
	"math/big"
	"sync"

	"github.com/throughput/throughput/asm/simd"
)

// This file has the functions themselves in high precision, for tables and for fits that no Taylor series gives.

// A reference is a function in high precision.
type reference func(x *big.Float) *big.Float

// rounded returns the number of type e that is nearest to x.
func rounded(e simd.Elem, x *big.Float) float64 { return parts(e, x, 1)[0] }

func referenceExp(x *big.Float) *big.Float {
	const halvings = 8
	y := expSeries.at(over(x, exact(1<<halvings)))
	for range halvings {
		y = times(y, y)
	}
	return y
}

// referenceLog starts from the exponent, and each step of Halley's method triples the digits.
func referenceLog(x *big.Float) *big.Float {
	y := times(exact(float64(x.MantExp(nil))), exact(math.Ln2))
	for range 5 {
		e := referenceExp(y)
		y = plus(y, times(exact(2), over(minus(x, e), plus(x, e))))
	}
	return y
}

func referenceTanh(x *big.Float) *big.Float {
	e := referenceExp(plus(x, x))
	return over(minus(e, exact(1)), plus(e, exact(1)))
}

// referenceErf sums Maclaurin's series, which has enough terms for x up to 6.
func referenceErf(x *big.Float) *big.Float {
	sum, term, square := exact(0), x, times(x, x)
	for k := 0.0; k < 200; k++ {
		sum = plus(sum, over(term, exact(2*k+1)))
		term = over(times(term, square), exact(-k-1))
	}
	return times(sum, exact(0).Sqrt(over(exact(2), halfPi())))
}

// chebyshevNodes returns n points between lo and hi at which interpolation is nearly a minimax fit. They are rounded,
// so that they are the same on every machine.
func chebyshevNodes(lo, hi float64, n int) (nodes []*big.Float) {
	for i := range n {
		share := math.Round((1-math.Cos(math.Pi*(float64(i)+0.5)/float64(n)))*0x1p15) / 0x1p16
		nodes = append(nodes, plus(exact(lo), times(exact(hi-lo), exact(share))))
	}
	return nodes
}

// interpolate returns the polynomial in x - centre that equals f at the nodes, by Newton's divided differences.
func interpolate(e simd.Elem, f reference, nodes []*big.Float, centre float64) (coefficients []float64) {
	var p series
	for _, x := range nodes {
		p = append(p, f(x))
	}
	for order := 1; order < len(p); order++ {
		for i := len(p) - 1; i >= order; i-- {
			p[i] = over(minus(p[i], p[i-1]), minus(nodes[i], nodes[i-order]))
		}
	}
	for first := len(p) - 2; first >= 0; first-- {
		for i := first; i < len(p)-1; i++ {
			p[i] = minus(p[i], times(p[i+1], minus(nodes[first], exact(centre))))
		}
	}
	for _, c := range p {
		coefficients = append(coefficients, rounded(e, c))
	}
	return coefficients
}

// parts returns n numbers of type e whose sum is nearest to x.
func parts(e simd.Elem, x *big.Float, n int) (all []float64) {
	for range n {
		part, _ := new(big.Float).SetPrec(uint(e.FractionBits() + 1)).Set(x).Float64()
		all, x = append(all, part), new(big.Float).Sub(x, big.NewFloat(part))
	}
	return all
}

// halfPi sums Euler's series 1 + 1/3 + (1·2)/(3·5) + ….
var halfPi = sync.OnceValue(func() *big.Float {
	const bits = 1300
	sum, term := new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits).SetInt64(1)
	for k := 1.0; k < bits; k++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewFloat(k)), big.NewFloat(2*k+1))
	}
	return sum
})
