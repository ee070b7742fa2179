package vmath

import (
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/asm/simd"
)

// Only AVX-512 runs these tables, so this evaluates them in Go for the machines that lack it.
func TestPiecewiseTables(t *testing.T) {
	for _, c := range []struct {
		p        *piecewise
		e        simd.Elem
		tableLen int
		want     func(float64) float64
	}{
		{erfPieces[simd.F32], simd.F32, tableLen32, math.Erf},
		{erfPieces[simd.F64], simd.F64, tableLen64, math.Erf},
		{&tanhPieces, simd.F32, tableLen32, math.Tanh},
	} {
		p, round := c.p, func(x float64) float64 { return x }
		if c.e == simd.F32 {
			round = func(x float64) float64 { return float64(float32(x)) }
		}
		p.once.Do(func() { p.fit(c.e, c.tableLen) })
		const steps = 200_000
		worst, y := 0.0, 0.0
		for i := 1; i <= steps; i++ {
			x := round(p.saturated * math.Pow(float64(i)/steps, 2))
			slot := c.e.Encode(round(x+p.offset)) >> (c.e.FractionBits() - p.octaveBits) % uint64(c.tableLen)
			y = 0
			for _, table := range slices.Backward(p.coefficients) {
				y = round(math.FMA(y, round(x-p.centres[slot]), table[slot]))
			}
			worst = max(worst, math.Abs(y-c.want(x))/math.Ldexp(1, math.Ilogb(c.want(x))-c.e.FractionBits()))
		}
		if t.Logf("%v in %d terms: %.2f ulp", c.e, p.terms, worst); worst > 4 || y != 1 {
			t.Errorf("%v: %.2f ulp, and %v at the end", c.e, worst, y)
		}
	}
}
