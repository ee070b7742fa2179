package montecarlo

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// exactMoments returns the moments of a contract whose value is deterministic.
func exactMoments(c *contract, s *Config) moments {
	sums := moments{count: s.Paths}
	all := c.scenarios()
	sums.means[value] = certainValue(c, c.Stock.Spot)
	if s.Greeks { // gamma and vega are given as 0
		for _, which := range [...]int{spotUp, spotDown} {
			_, factor := shares(&all, which)
			sums.means[delta] += factor * certainValue(c, all[which].spot)
		}
		sums.gammaCount = s.Paths
	}
	return sums
}

// certainValue follows the stock as it grows at the rate, less the yield.
func certainValue(c *contract, spot float64) float64 {
	if c.settled {
		return c.Rebate
	}
	p := parameters[float64](c, scenario{spot, 0}, 1)
	growth, steps := (c.Stock.Rate-c.Stock.Dividend)*c.Expiry, float64(c.Steps)
	e := pathSummary{last: math.Exp(growth)}
	switch c.mode {
	case walk.Boundary, walk.Regression:
		best := 0.0
		for step := range c.Steps {
			t := c.timeOf(step)
			best = max(best, math.Exp(-c.Stock.Rate*t)*c.vanilla(spot*math.Exp((c.Stock.Rate-c.Stock.Dividend)*t)))
		}
		return best
	case walk.Watch, walk.Bridge, walk.LocalBridge:
		e.first = 1
		if hit := p[walk.Level] / growth; hit > 0 && hit <= 1 { // as a share of the time to expiry
			if !c.Continuous {
				hit = math.Ceil(hit*steps) / steps
			}
			e.first, e.second = 0, math.Exp(-c.Stock.Rate*c.Expiry*hit)
		}
	case walk.Extreme:
		e.first = math.Exp(c.side * max(c.side*growth, 0))
	default:
		carry := c.Stock.Rate - c.Stock.Dividend
		e.first = math.Exp(c.logarithm(growth, carry*steps*(c.lead+c.Expiry)/2))
		for step := range c.Steps {
			e.second += math.Exp(carry * c.timeOf(step))
		}
		if c.Continuous && growth != 0 { // the sum that makes the trapezoid rule give the integral
			e.second = steps*math.Expm1(growth)/growth - c.firstWeight - c.lastWeight*e.last
		}
	}
	var value [1]float64
	c.payoffs(value[:], spot, []pathSummary{e})
	return value[0]
}
