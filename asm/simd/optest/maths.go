package optest

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

// A Function is one of package vmath, with its definition and the bound that it states.
type Function struct {
	Name  string
	Build func(b *simd.Builder, x vec) vec
	Want  func(x float64) float64

	// The error is under Eps·eps + Fixed, relative to the result or, if Absolute is set, to 1.
	Eps, Fixed float64
	Absolute   bool

	// Domain reports whether the function takes x, for a type whose normal exponents reach ±bias or nearly.
	// It is nil for one that takes everything.
	Domain func(x, bias float64) bool
}

func sinCos(part int) Function {
	return Function{
		Name: "SinCos", Eps: 1, Absolute: true,
		Build: func(b *simd.Builder, x vec) vec {
			sin, cos := vmath.SinCos(b, x)
			return []vec{sin, cos}[part]
		},
		Want: func(turns float64) float64 {
			quarters := math.Round(4 * turns) // these come out exactly
			sin, cos := math.Sincos(2 * math.Pi * (turns - quarters/4))
			return []float64{sin, cos, -sin, -cos}[(int(quarters)+part)&3]
		},
		Domain: func(x, _ float64) bool { return math.Abs(x) <= 1<<18 },
	}
}

// log scales its argument, as math.Log on amd64 is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// exp mends the ends of math.Exp, which overflows too soon on amd64 and underflows too soon on arm64.
func exp(x float64) float64 {
	switch {
	case x > 709:
		return math.Exp(x-1) * math.E
	case x < -740:
		return math.Exp(x/2) * math.Exp(x/2)
	}
	return math.Exp(x)
}

// Functions lists the functions under test. Its order numbers them.
var Functions = []Function{
	{Name: "Exp", Build: vmath.Exp, Want: exp, Eps: 1},
	{Name: "ExpNormal", Build: vmath.ExpNormal, Want: exp, Eps: 1,
		Domain: func(x, bias float64) bool { return math.Abs(x) < (bias-1)*math.Ln2 }},
	{Name: "Exp2Normal", Want: math.Exp2, Fixed: 8e-5,
		Build:  func(b *simd.Builder, x vec) vec { return vmath.Exp2Normal(b, x, vmath.FourDigits) },
		Domain: func(x, bias float64) bool { return 2-bias <= x && x <= bias-1 }},
	{Name: "Exp2Above", Fixed: 3e-6,
		Build:  func(b *simd.Builder, x vec) vec { return vmath.Exp2Above(b, x, -60, vmath.FiveDigits) },
		Want:   func(x float64) float64 { return choose(x > -60, math.Exp2(x), 0) },
		Domain: func(x, bias float64) bool { return !(x > bias-1) }},
	{Name: "Log", Build: vmath.Log, Want: log, Eps: 2},
	{Name: "LogNormal", Build: vmath.LogNormal, Want: log, Eps: 2,
		Domain: func(x, bias float64) bool { return x >= math.Exp2(1-bias) && x <= math.MaxFloat64 }},
	{Name: "Tanh", Build: vmath.Tanh, Want: math.Tanh, Eps: 3},
	sinCos(0), sinCos(1),
}
