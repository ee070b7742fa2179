// Package vec holds the inner loops of package vec, and the scalar definitions of its functions.
package vec

import (
	"math"
	"unsafe"
)

// Float is the set of element types.
type Float interface{ ~float32 | ~float64 }

// The functions that [Map] takes.
const (
	Abs = iota
	Sqrt
	Exp
	Log
	Sin
	Cos
	Tanh
	Sigmoid
	Erf
	ReLU
	GELU
)

// The functions that [Zip] takes.
const (
	Add = iota
	Sub
	Mul
	Div
	Min
	Max
	Hypot
)

// The functions that [Reduce] takes.
const (
	Sum = iota
	SumAbs
	SumSquares
	Least
	Greatest
	GreatestUnlessNaN // a cheaper Greatest, whose result may be any element of a row that holds a NaN
)

func mapGo[T Float](f int, dst, x []T, _ int) int {
	dst = dst[:len(x)]
	switch f {
	case Abs:
		for i, v := range x {
			dst[i] = T(math.Abs(float64(v)))
		}
	case Sqrt:
		for i, v := range x {
			dst[i] = T(math.Sqrt(float64(v)))
		}
	case ReLU:
		for i, v := range x {
			dst[i] = max(v, 0)
		}
	default:
		function := transcendental(f)
		for i, v := range x {
			dst[i] = T(function(float64(v)))
		}
	}
	return 0
}

func transcendental(f int) func(float64) float64 {
	return [...]func(float64) float64{
		Exp: exp, Log: log, Sin: sin, Cos: cos, Tanh: math.Tanh, Sigmoid: sigmoid, Erf: math.Erf, GELU: gelu,
	}[f]
}

// exp mends the ends of math.Exp, which overflows too soon on amd64 and underflows too soon on arm64.
func exp(x float64) float64 {
	if math.Abs(x) > 709 {
		half := math.Exp(x / 2)
		return half * half
	}
	return math.Exp(x)
}

// log scales its argument, as math.Log on amd64 is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

func sigmoid(x float64) float64 {
	e := exp(-math.Abs(x))
	if x < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}

func gelu(x float64) float64 {
	const vanishes = -40 // any x at which the result has reached 0, so that -Inf gives 0
	return 0.5 * math.Erfc(x*(-1/math.Sqrt2)) * max(x, vanishes)
}

func zipGo[T Float](f int, dst, x, y []T, _ int) {
	dst = dst[:len(x)]
	mask := -1
	if len(y) == 1 {
		mask = 0
	}
	switch f {
	case Add:
		for i, v := range x {
			dst[i] = v + y[i&mask]
		}
	case Sub:
		for i, v := range x {
			dst[i] = v - y[i&mask]
		}
	case Mul:
		for i, v := range x {
			dst[i] = v * y[i&mask]
		}
	case Div:
		for i, v := range x {
			dst[i] = v / y[i&mask]
		}
	case Min:
		for i, v := range x {
			dst[i] = min(v, y[i&mask])
		}
	case Max:
		for i, v := range x {
			dst[i] = max(v, y[i&mask])
		}
	case Hypot:
		for i, v := range x {
			dst[i] = T(math.Hypot(float64(v), float64(y[i&mask])))
		}
	}
}

// LeastNormal returns the least positive normal number.
func LeastNormal[T Float]() float64 {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-126
	}
	return 0x1p-1022
}
