package vmath

import (
	"math/big"
	"slices"
	"sync"
)

// The polynomials are fitted while generating, in arithmetic that is the same on every machine.

const (
	precision   = 200 // bits
	seriesTerms = 40  // enough for 1e-50 on every interval here
	gridPoints  = 600
	exchanges   = 6 // the fit converges quadratically
)

func exact(x float64) *big.Float       { return new(big.Float).SetPrec(precision).SetFloat64(x) }
func plus(x, y *big.Float) *big.Float  { return exact(0).Add(x, y) }
func minus(x, y *big.Float) *big.Float { return exact(0).Sub(x, y) }
func times(x, y *big.Float) *big.Float { return exact(0).Mul(x, y) }
func over(x, y *big.Float) *big.Float  { return exact(0).Quo(x, y) }

// A series holds coefficients, lowest power first.
type series []*big.Float

// taylor returns the series that starts with 1, and in which coefficient k is its predecessor times ratio(k).
func taylor(ratio func(k float64) (numerator, denominator float64)) series {
	s := series{exact(1)}
	for k := 1; k < seriesTerms; k++ {
		numerator, denominator := ratio(float64(k))
		s = append(s, over(times(s[k-1], exact(numerator)), exact(denominator)))
	}
	return s
}

func (s series) at(x *big.Float) *big.Float {
	sum := exact(0)
	for _, c := range slices.Backward(s) {
		sum = plus(times(sum, x), c)
	}
	return sum
}

// minimax returns the coefficients of the polynomial with so many terms that has the least relative error from s
// between lo and hi. Its first kept terms are those of s, so that it is exact at 0. The fit is made on first use.
func (s series) minimax(lo, hi float64, kept, terms int) func() []float64 {
	return sync.OnceValue(func() []float64 {
		var grid []point
		for i := range gridPoints {
			x := plus(exact(lo), over(times(exact(hi-lo), exact(float64(i))), exact(gridPoints-1)))
			weight := over(exact(1), s.at(x))
			for range kept {
				weight = times(weight, x)
			}
			if weight.Sign() != 0 {
				grid = append(grid, point{x, s[kept:].at(x), weight.Abs(weight)})
			}
		}
		var coefficients []float64
		for _, c := range slices.Concat(s[:kept], remez(grid, terms-kept)) {
			rounded, _ := c.Float64()
			coefficients = append(coefficients, rounded)
		}
		return coefficients
	})
}

type point struct{ x, y, weight *big.Float }

// miss returns the size of the weighted error of p at the point.
func (at point) miss(p series) *big.Float {
	return exact(0).Abs(times(minus(p.at(at.x), at.y), at.weight))
}

// remez returns the polynomial whose greatest weighted error on the grid is least, by Remez's exchange algorithm.
func remez(grid []point, terms int) (p series) {
	reference := make([]point, terms+1)
	for i := range reference {
		reference[i] = grid[i*(len(grid)-1)/terms]
	}
	for range exchanges {
		p = equioscillating(reference)
		reference = extrema(grid, p)
		for len(reference) > terms+1 { // drop the end with the smaller error
			if last := len(reference) - 1; reference[0].miss(p).Cmp(reference[last].miss(p)) < 0 {
				reference = reference[1:]
			} else {
				reference = reference[:last]
			}
		}
		if len(reference) != terms+1 {
			panic("vmath: the error of a fit does not alternate")
		}
	}
	return p
}

// equioscillating returns the polynomial whose weighted errors at the reference are equal, with alternating signs.
func equioscillating(reference []point) series {
	n := len(reference)
	rows := make([]series, n)
	for i, at := range reference {
		for power := exact(1); len(rows[i]) < n-1; power = times(power, at.x) {
			rows[i] = append(rows[i], power)
		}
		rows[i] = append(rows[i], over(exact(float64(1-i%2*2)), at.weight), at.y)
	}
	// Gauss-Jordan elimination. The leading minors are Vandermonde determinants, so no pivot is zero.
	for i, pivot := range rows {
		for _, row := range slices.Concat(rows[:i], rows[i+1:]) {
			factor := over(row[i], pivot[i])
			for j := range row {
				row[j] = minus(row[j], times(factor, pivot[j]))
			}
		}
	}
	var p series
	for i, row := range rows[:n-1] {
		p = append(p, over(row[n], row[i]))
	}
	return p
}

// extrema returns the point with the greatest weighted error in each run of errors of one sign.
func extrema(grid []point, p series) (worst []point) {
	var greatest *big.Float
	for _, at := range grid {
		e := times(minus(p.at(at.x), at.y), at.weight)
		if greatest == nil || e.Sign() != greatest.Sign() {
			worst, greatest = append(worst, at), e
		} else if e.Cmp(greatest) == e.Sign() {
			worst[len(worst)-1], greatest = at, e
		}
	}
	return worst
}
