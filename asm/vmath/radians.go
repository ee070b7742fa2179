package vmath

import (
	"math"
	"math/big"
	"sync"

	"github.com/throughput/throughput/asm/simd"
)

// Sin returns the sine of x radians. Its error is under 2·eps: relative up to |x| = 2¹⁵, and absolute beyond.
// It branches, so it cannot be used inside [simd.Builder.Together].
func Sin(b *simd.Builder, x simd.Vec) simd.Vec {
	magnitude := x.Abs()
	angle, quarters := reduceRadians(b, magnitude)
	sin, _ := sinCosOfQuarters(b, angle, quarters)
	return sin.Xor(x.Xor(magnitude))
}

// Cos is to the cosine as [Sin] is to the sine.
func Cos(b *simd.Builder, x simd.Vec) simd.Vec {
	angle, quarters := reduceRadians(b, x.Abs())
	_, cos := sinCosOfQuarters(b, angle, quarters)
	return cos
}

// largeExponent is that of the least argument that reduceLarge takes.
const largeExponent = 15

// reduceRadians returns x ≥ 0 as an angle of at most about π/4, and a number of quarter turns in the low bits of
// a float. It subtracts a multiple of π/2 in three parts, as Cody and Waite do.
func reduceRadians(b *simd.Builder, x simd.Vec) (angle, quarters simd.Vec) {
	c, e := constants(b, x), x.Elem
	quarters, angle = x.MulAdd(c(2/math.Pi), c(e.Rounder())), x
	n := quarters.Sub(c(e.Rounder()))
	for _, part := range parts(e, halfPi(), 3) {
		angle = n.NegMulAdd(c(part), angle)
	}
	large := c(1 << largeExponent).LessEqual(x)
	b.If(large.Any(), func() {
		a, q := reduceLarge(b, x)
		angle.Set(large.Select(a, angle))
		quarters.Set(large.Select(q, quarters))
	})
	return angle, quarters
}

// reduceLarge is reduceRadians by the idea of Payne and Hanek. With x = m·2ᵏ for a whole m, only 2ᵏ·2/π modulo 4
// matters, and a table has that for each k, in three parts.
func reduceLarge(b *simd.Builder, x simd.Vec) (angle, quarters simd.Vec) {
	c, e, word := constants(b, x), x.Elem, x.Elem.Signed()
	fraction := e.FractionBits()
	m := x.And(b.Bits(e, 1<<fraction-1)).Or(c(math.Ldexp(1, fraction)))
	row := x.As(e.Unsigned()).Shr(fraction).As(word).Sub(b.ConstOf(word, float64(e.Bias()+largeExponent))).Max(b.ZeroOf(word))
	rows := quarterTurnsTable(e)
	part := func(i int) simd.Vec {
		return b.Table(e, len(rows), func(k int) uint64 { return e.Encode(rows[k][i]) }).Gather(row)
	}

	// The first part is so short that m times it, modulo 4, comes out exactly.
	first, second := part(0), part(1)
	product := m.Mul(first)
	high := product.Mul(c(0.25)).Floor().NegMulAdd(c(4), product).Sub(m.NegMulAdd(first, product))
	quarters = m.MulAdd(second, high).Add(c(e.Rounder()))
	rest := m.MulAdd(second, high.Sub(quarters.Sub(c(e.Rounder()))))
	return m.MulAdd(part(2), rest).Mul(c(math.Pi / 2)), quarters
}

// quarterTurnsTable returns the rows of reduceLarge. The last one makes a NaN of an infinity.
func quarterTurnsTable(e simd.Elem) (rows [][]float64) {
	twoOverPi, places := new(big.Float).Quo(big.NewFloat(1), halfPi()), e.FractionBits()-3
	for exponent := largeExponent; exponent <= e.Bias(); exponent++ {
		scaled := new(big.Float).SetMantExp(twoOverPi, exponent-e.FractionBits()+places)
		whole, _ := scaled.Int(nil)
		scaled.Sub(scaled, new(big.Float).SetInt(whole))
		first := math.Ldexp(float64(whole.Mod(whole, big.NewInt(4<<places)).Int64()), -places)
		rows = append(rows, append([]float64{first}, parts(e, scaled.SetMantExp(scaled, -places), 2)...))
	}
	return append(rows, []float64{math.NaN(), 0, 0})
}

// parts returns n numbers of type e whose sum is nearest to x.
func parts(e simd.Elem, x *big.Float, n int) (all []float64) {
	for range n {
		part, _ := new(big.Float).SetPrec(uint(e.FractionBits() + 1)).Set(x).Float64()
		all, x = append(all, part), new(big.Float).Sub(x, big.NewFloat(part))
	}
	return all
}

// halfPi has enough bits for the greatest float64. It sums Euler's series 1 + 1/3 + (1·2)/(3·5) + ….
var halfPi = sync.OnceValue(func() *big.Float {
	const bits = 1300
	sum, term := new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits).SetInt64(1)
	for k := 1.0; k < bits; k++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewFloat(k)), big.NewFloat(2*k+1))
	}
	return sum
})
