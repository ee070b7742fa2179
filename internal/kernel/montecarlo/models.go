package montecarlo

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// HestonStep returns how far the logarithm of the price moves in one step from the given variance, and the next
// variance. The first normal number moves the variance, and the second the price.
func HestonStep[T float](p []T, variance, first, second T) (move, next T) {
	v, z := float64(variance), float64(p[walk.HestonMirror]*first)
	xi, loading := float64(p[walk.HestonXi]), float64(p[walk.HestonLoading])
	m := v + (float64(p[walk.HestonLong])-v)*float64(p[walk.HestonPull])
	s := v*float64(p[walk.HestonSpreadPerVariance]) + float64(p[walk.HestonSpread])

	var after, correlated float64
	if xi*xi*s > walk.Critical*m*m {
		mean := (m + xi*xi*s/m) / 2 // of the exponential part
		after = mean * max(math.Log(m/mean)-logTail(z), 0)
		correlated = loading/xi*after - math.Log1p(loading*m/(xi-loading*mean))
	} else if m > 0 {
		a := xi * s / (2 * (m + math.Sqrt(m*m-xi*xi*s/2)))
		t, y := s-2*a*a, 2*loading*a
		d := a*(z*z-1) + z*math.Sqrt(t)
		after = max(m+xi*d, 0)
		correlated = loading*d - (loading*loading*t/(1-y)-math.Log1p(-y)-y)/2
	}
	own := float64(p[walk.HestonIndependent]) * (v + after)
	return p[walk.HestonCarry] + T(correlated-own/2+math.Sqrt(own)*float64(p[walk.HestonMirror]*second)), T(after)
}

func hestonGo[T float](_, steps int, moves, variances, normals, p, _ []T) {
	for step := range steps {
		z := normals[2*step*Width:]
		for i := range Width {
			at := step*Width + i
			moves[at], variances[at+Width] = HestonStep(p, variances[at], z[i], z[Width+i])
		}
	}
}

// BasketStep moves the logarithms x of one path's stocks on by a step. It returns the logarithm of the basket's price
// over its spot, and the value for the extra row. The elements of x and normals lie stride apart.
func BasketStep[T float](combination, stocks int, x, normals, p []T, stride int) (logarithm, extra T) {
	var level, other, sign T
	if combination == walk.BasketWorst {
		level, other = T(math.Inf(1)), T(math.Inf(1))
	}
	for k := range stocks {
		stock := p[k*(walk.StockLoadings+stocks):]
		move := stock[walk.StockDrift]
		for f, loading := range stock[walk.StockLoadings:][:stocks] {
			move += loading * normals[f*stride]
		}
		x[k*stride] += move
		switch price := stock[walk.StockShare] * exp(x[k*stride]); combination {
		case walk.BasketSum:
			spread := price * stock[walk.StockVolatility]
			level, other = level+price, other+spread*spread
			sign += spread * (stock[walk.StockVolatility] * stock[walk.StockSign])
		case walk.BasketBest:
			if price > level {
				sign = stock[walk.StockSign]
			}
			level, other = max(level, price), max(other, min(level, price))
		default:
			if price < level {
				sign = stock[walk.StockSign]
			}
			level, other = min(level, price), min(other, max(level, price))
		}
	}
	if extra = [...]T{other / (level * level), other / level, level / other}[combination]; sign < 0 {
		extra = -extra
	}
	return T(math.Log(float64(level))), extra
}

func basketGo[T float](combination, stocks int, moves, extra, normals, state, p []T) {
	for i := range Width {
		var logarithm T
		logarithm, extra[i] = BasketStep(combination, stocks, state[Width+i:], normals[i:], p, Width)
		moves[i], state[i] = logarithm-state[i], logarithm
	}
}
