package montecarlo

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// exactMoments returns the moments of a contract whose value is deterministic.
func exactMoments(c *contract, s *Config) moments {
	sums := moments{count: s.Paths}
	all := c.scenarios()
	scenarios, _ := s.walks()
	for which := range min(scenarios, volatilityUp) { // vega is given as 0
		quantity, factor := shares(&all, which)
		sums.means[quantity] += factor * certainValue(c, all[which].spot)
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
	case walk.Watch, walk.Bridge:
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
		e.first = math.Exp(c.logarithm(growth, growth*(steps+1)/2))
		for step := range c.Steps {
			e.second += math.Exp(growth * float64(step+1) / steps)
		}
		if c.Continuous && growth != 0 { // the sum that makes the trapezoid rule give the integral
			e.second = steps*math.Expm1(growth)/growth - c.firstWeight - c.lastWeight*e.last
		}
	}
	value, _ := c.payoff(spot, e)
	return value
}
