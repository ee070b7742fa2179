package vec_test

import (
	"math"
	"math/big"
	"sync"

	"github.com/throughput/throughput/vec"
)

// inFloat64 is the definition of each function by package math, which is far more precise than a float32.
var inFloat64 = [...]func(float64) float64{
	vec.Abs: math.Abs, vec.Sqrt: math.Sqrt, vec.Exp: math.Exp, vec.Log: math.Log, vec.Sin: math.Sin, vec.Cos: math.Cos,
	vec.Tanh: math.Tanh, vec.Erf: math.Erf,
	vec.Sigmoid: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	vec.ReLU:    func(x float64) float64 { return max(x, 0) },
	vec.GELU:    func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 * max(x, -100) },
}

func number(x float64) *big.Float { return new(big.Float).SetPrec(160).SetFloat64(x) }

// series sums first·ratio(1)·ratio(2)·…, until its terms no longer matter.
func series(first *big.Float, next func(term *big.Float, k float64)) *big.Float {
	sum, term := new(big.Float).Copy(first), new(big.Float).Copy(first)
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); k++ {
		next(term, k)
		sum.Add(sum, term)
	}
	return sum
}

// pi has enough bits to reduce any float64. It is Machin's 16·atan(1/5) - 4·atan(1/239).
var pi = sync.OnceValue(func() *big.Float {
	atan := func(factor, x float64) *big.Float {
		first := number(factor).SetPrec(1250)
		return series(first.Quo(first, number(x)), func(term *big.Float, k float64) {
			term.Quo(term.Mul(term, number(1-2*k)), number((2*k+1)*x*x))
		})
	}
	return new(big.Float).Sub(atan(16, 5), atan(4, 239))
})

func bigExp(x float64) *big.Float {
	halvings := max(math.Ilogb(x)+2, 0)
	y := series(number(1), func(term *big.Float, k float64) {
		term.Quo(term.Mul(term, number(math.Ldexp(x, -halvings))), number(k))
	})
	for range halvings {
		y.Mul(y, y)
	}
	return y
}

// bigSin returns the sine of x plus so many half turns.
func bigSin(x, shift float64) *big.Float {
	turns := new(big.Float).Quo(number(x), pi())
	whole, _ := turns.Add(turns, number(shift)).Int(nil)
	turns.Sub(turns, new(big.Float).SetInt(whole))
	angle := number(0).Mul(turns, pi())
	if whole.Bit(0) == 1 {
		angle.Neg(angle)
	}
	square := number(0).Mul(angle, angle)
	return series(angle, func(term *big.Float, k float64) { term.Quo(term.Mul(term, square), number(-2*k*(2*k+1))) })
}

// precisely returns f(x) rounded to the nearest float64, for the functions and arguments at which package math is not
// good to an ulp.
func precisely(f vec.Unary, x float64) float64 {
	var y *big.Float
	switch size := math.Abs(x); {
	case x == 0 || !(size < inf):
	case f == vec.Exp && size < 800:
		y = bigExp(x)
	case f == vec.Sigmoid && size < 800:
		y = bigExp(-x)
		y.Quo(number(1), y.Add(y, number(1)))
	case f == vec.Tanh && size < 30 && size > 1e-9:
		e := bigExp(2 * x)
		y = number(0).Quo(number(0).Sub(e, number(1)), number(0).Add(e, number(1)))
	case f == vec.Log && x > 0 && x != 1: // one step of Newton's method
		fraction, exponent := math.Frexp(x)
		guess := math.Log(fraction) + float64(exponent)*math.Ln2
		y = bigExp(-guess)
		y.Add(y.Sub(y.Mul(y, number(x)), number(1)), number(guess))
	case f == vec.Sin:
		y = bigSin(x, 0)
	case f == vec.Cos:
		y = bigSin(x, 0.5)
	}
	if y == nil {
		return inFloat64[f](x)
	}
	rounded, _ := y.Float64()
	return rounded
}
