package vmath

import (
	"math"
	"math/big"
	"sync"

	"github.com/throughput/throughput/asm/simd"
)

// The Fast functions are within 4 ulp, and take the fewest instructions that each target allows. Unlike the
// others, their results differ between targets.

// These tables have the lengths that simd.Builder.TableLen gives.
const tableLen32, tableLen64 = 32, 16

// expStep is eʳ for what is left when a multiple of ln 2 over the table's length is taken away.
var expStep = polynomial{
	simd.F32: expSeries.minimax(-math.Ln2/2/tableLen32, math.Ln2/2/tableLen32, 2, 4),
	simd.F64: expSeries.minimax(-math.Ln2/2/tableLen64, math.Ln2/2/tableLen64, 2, 7),
}

// FastExp is [Exp].
func FastExp(b *simd.Builder, x simd.Vec) simd.Vec {
	if !b.Target.HasTables() {
		return Exp(b, x)
	}
	c, limit := constants(b, x), float64(x.Elem.Bias()+x.Elem.FractionBits()+2)*math.Ln2
	return FastExpNormal(b, c(limit).Min(c(-limit).Max(x)))
}

// FastExpNormal is [ExpNormal].
func FastExpNormal(b *simd.Builder, x simd.Vec) simd.Vec {
	if !b.Target.HasTables() {
		return ExpNormal(b, x)
	}
	c, e := constants(b, x), x.Elem
	ln2, powers := referenceLn2(), make([]float64, b.TableLen(e))
	steps := float64(len(powers))
	for i := range powers {
		powers[i] = rounded(e, referenceExp(times(ln2, exact(float64(i)/steps))))
	}
	// n is x/ln 2 rounded to a step of the table, and the low bits of index hold its fraction.
	index := x.MulAdd(c(math.Log2E), c(e.Rounder()/steps))
	n, r := index.Sub(c(e.Rounder()/steps)), x
	for _, part := range parts(e, ln2, 2) {
		r = n.NegMulAdd(c(part), r)
	}
	power := b.Lookup(e, powers, index)
	return horner(b, r, expStep[e]()[1:]).MulAdd(power.Mul(r), power).Scale(n)
}

var referenceLn2 = sync.OnceValue(func() *big.Float { return referenceLog(exact(2)) })

// logStep is ln(1+r)/r, for the r that logTable leaves.
var (
	logSeries = taylor(func(k float64) (_, _ float64) { return -k, k + 1 })
	logStep   = polynomial{
		simd.F32: logSeries.minimax(-0.5/tableLen32, 1.0/tableLen32, 1, 4),
		simd.F64: logSeries.minimax(-0.5/tableLen64, 1.0/tableLen64, 1, 10),
	}
)

// FastLog is [Log].
func FastLog(b *simd.Builder, x simd.Vec) simd.Vec {
	if !b.Target.HasTables() {
		return Log(b, x)
	}
	c, e := constants(b, x), x.Elem
	inverses, logs := logTable(e, b.TableLen(e))
	m, n := x.Frexp()
	index := m.As(e.Unsigned()).Shr(e.FractionBits() - math.Ilogb(float64(len(logs))))
	r := m.MulAdd(b.Lookup(e, inverses, index), c(-1))
	return horner(b, r, logStep[e]()).MulAdd(r, n.MulAdd(c(math.Ln2), b.Lookup(e, logs, index)))
}

// logTable returns, for each of n intervals from 1 to 2, the inverse of a point in it and that point's logarithm.
//
// Just below 1, the exponent's -ln 2 cancels most of a logarithm. So the points are those near the middle whose
// logarithms are almost exactly floats, after Gal, and the upper ones carry the same rounding error as ln 2 does.
func logTable(e simd.Elem, n int) (inverses, logs []float64) {
	ln2 := referenceLn2()
	ulp := math.Ldexp(1, -e.FractionBits()-1)
	inverses, logs = make([]float64, n), make([]float64, n)
	inverses[0], inverses[n-1], logs[n-1] = 1, 0.5, rounded(e, ln2)
	for i := 1; i < n-1; i++ {
		middle := exact(rounded(e, over(exact(float64(2*n)), exact(float64(2*n+2*i+1)))))
		logMiddle := referenceLog(over(exact(1), middle))
		if i >= n/2 {
			logMiddle = plus(logMiddle, minus(exact(logs[n-1]), ln2))
		}
		var least *big.Float
		for steps := range 128 {
			step := exact(float64(steps) * ulp)
			ratio := over(step, middle)
			log := minus(logMiddle, times(ratio, logSeries[:4].at(ratio)))
			miss := minus(log, exact(rounded(e, log)))
			if miss.Abs(miss); least == nil || miss.Cmp(least) < 0 {
				least, inverses[i], logs[i] = miss, rounded(e, plus(middle, step)), rounded(e, log)
			}
		}
	}
	return inverses, logs
}

var tanhPieces = piecewise{f: referenceTanh, offset: 1 + 1.0/16, octaveBits: 3, saturated: 9.5, terms: 5}

// FastTanh is [Tanh].
func FastTanh(b *simd.Builder, x simd.Vec) simd.Vec {
	if !b.Target.HasTables() || x.Elem == simd.F64 { // so long a polynomial costs more than the division
		return Tanh(b, x)
	}
	return tanhPieces.emit(b, x)
}

// halfTurnSine is sin(x)/x as a function of x², for x up to a little over π/2.
var halfTurnSine = fit(taylor(func(k float64) (_, _ float64) { return -1, 2 * k * (2*k + 1) }), 0, 2.485, 1, 5, 9)

// ModerateAngle is the limit on |x| for [FastSin] and [FastCos]. Up to it, three floats hold enough of π for the
// floats that lie closest to its multiples.
func ModerateAngle(e simd.Elem) float64 {
	if e == simd.F32 {
		return 0x1p17
	}
	return 0x1p40
}

// FastSin returns the sine of an x below [ModerateAngle].
func FastSin(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	halfTurns := x.MulAdd(c(1/math.Pi), c(e.Rounder()))
	return reducedSine(b, x, halfTurns.Sub(c(e.Rounder())), halfTurns)
}

// FastCos returns the cosine of an x below [ModerateAngle]. It is the sine a quarter turn later.
func FastCos(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	magnitude := x.Abs()
	halfTurns := magnitude.MulAdd(c(1/math.Pi), c(0.5)).Add(c(e.Rounder()))
	return reducedSine(b, magnitude, halfTurns.Sub(c(e.Rounder())).Sub(c(0.5)), halfTurns)
}

// reducedSine returns sin(x - n·π), negated where the last bit of halfTurns is set.
func reducedSine(b *simd.Builder, x, n, halfTurns simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	// The parts of π are rounded down. They are then all positive, and -0 stays -0.
	rest := new(big.Float).Add(halfPi(), halfPi())
	for range 3 {
		part, _ := new(big.Float).SetPrec(uint(e.FractionBits() + 1)).SetMode(big.ToZero).Set(rest).Float64()
		x = n.NegMulAdd(c(part), x)
		rest.Sub(rest, big.NewFloat(part))
	}
	signed := x.Xor(halfTurns.As(e.Unsigned()).Shl(8*e.Size() - 1).As(e))
	return horner(b, x.Mul(x), halfTurnSine[e]()).Mul(signed).Clamp(1)
}

// ExpOfNegative returns eˣ for an x of at most 0, or a NaN. Its relative error is under (2 + |x|/6)·eps, and a result
// near or below the least normal number may be 0. It avoids most underflows, which are very slow on x86.
func ExpOfNegative(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	if b.Target.HasTables() {
		least := math.Ceil(float64(2-e.Bias()) * math.Ln2)
		y := FastExpNormal(b, c(least).Max(x))
		return x.Less(c(least)).Select(b.ZeroOf(e), y)
	}
	// The low bits of biased are those of the exponent of 2ⁿ. At the limit they are all 0, and so is the result.
	bias := float64(e.Bias())
	x = c(-bias * math.Ln2).Max(x)
	biased := x.MulAdd(c(math.Log2E), c(e.Rounder()+bias))
	r := biased.Sub(c(e.Rounder()+bias)).NegMulAdd(c(math.Ln2), x)
	return horner(b, r, expPolynomial[e]()).Mul(biased.As(e.Unsigned()).Shl(e.FractionBits()).As(e))
}
