// Package vmath holds elementary functions for kernels written with package simd, in float32 and float64.
//
// Each reduces its argument to a short interval and evaluates a minimax polynomial there. [Exp], [Log], [Tanh] and
// [Erf] take any argument, and treat special values as package math does. The other functions are cheaper, and state
// their domains. In the error bounds, eps is the distance from 1 to the next number. Package optest checks them, and the
// tests of the library's package vec check Erf, ExpOfNegative and the functions whose names begin with Fast.
package vmath

import (
	"math"
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// ln2High has so few bits that its product with any exponent is exact.
const (
	ln2High = 355.0 / 512
	ln2Low  = math.Ln2 - ln2High
)

// A polynomial gives its coefficients for each type, lowest power first.
type polynomial map[simd.Elem]func() []float64

// fit returns the minimax polynomials of s with the given numbers of terms.
func fit(s series, lo, hi float64, kept, terms32, terms64 int) polynomial {
	return polynomial{simd.F32: s.minimax(lo, hi, kept, terms32), simd.F64: s.minimax(lo, hi, kept, terms64)}
}

// horner evaluates a polynomial by Horner's rule.
func horner(b *simd.Builder, x simd.Vec, coefficients []float64) simd.Vec {
	last := len(coefficients) - 1
	sum := b.ConstOf(x.Elem, coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = sum.MulAdd(x, b.ConstOf(x.Elem, c))
	}
	return sum
}

// constants returns a function that makes constants of x's type.
func constants(b *simd.Builder, x simd.Vec) func(float64) simd.Vec {
	return func(c float64) simd.Vec { return b.ConstOf(x.Elem, c) }
}
