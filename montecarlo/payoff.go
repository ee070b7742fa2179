package montecarlo

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// A pathSummary is what a payoff needs to know of a path. Prices are in units of the spot.
type pathSummary struct {
	last          float64
	first, second float64 // the walk's two accumulators; for a mean, an extreme or an exercise, first is that price
}

// logarithm returns the logarithm of the price that a walk's first accumulator stands for, if it does.
func (c *contract) logarithm(x, tally float64) float64 {
	switch c.mode {
	case walk.Extreme:
		return c.side * tally
	case walk.Boundary, walk.Regression:
		return tally
	}
	return (tally + c.lastWeight*x) / c.totalWeight
}

// payoffs stores the present value of each path that is held to expiry.
func (c *contract) payoffs(dst []float64, spot float64, paths []pathSummary) {
	dst = dst[:len(paths)]
	switch {
	case c.capped:
		for i, e := range paths {
			dst[i] = -c.discount * min(spot*e.last, c.Strike)
		}
	case c.Style == European:
		for i, e := range paths {
			dst[i] = c.discount * c.vanilla(spot*e.last)
		}
	case c.Style == ArithmeticAsian:
		for i, e := range paths {
			dst[i] = c.discount * c.vanilla(spot*c.mean(e))
		}
	case c.Style == GeometricAsian || c.Style == FixedLookback:
		for i, e := range paths {
			dst[i] = c.discount * c.vanilla(spot*e.first)
		}
	case c.Style == FloatingLookback:
		for i, e := range paths {
			dst[i] = c.discount * c.sign * (spot*e.last - spot*e.first)
		}
	case c.Style.knocksOut():
		for i, e := range paths {
			dst[i] = e.first*(c.discount*c.vanilla(spot*e.last)) + e.second*c.Rebate
		}
	default:
		for i, e := range paths {
			dst[i] = c.discount * ((1-e.first)*c.vanilla(spot*e.last) + e.first*c.Rebate)
		}
	}
}

// controls stores the present value of each such path's control variate.
func (c *contract) controls(dst []float64, spot float64, paths []pathSummary) {
	for i, e := range paths {
		control := spot * e.last
		switch {
		case c.Style == ArithmeticAsian && c.model == constantModel:
			control = c.vanilla(spot * e.first)
		case c.Style == ArithmeticAsian:
			control = spot * c.mean(e)
		case c.Style.isBarrier() && c.model == constantModel:
			control = c.vanilla(control)
		}
		dst[i] = c.discount * control
	}
}

// mean returns an Asian option's arithmetic one, over the spot.
func (c *contract) mean(e pathSummary) float64 {
	return (e.second + c.firstWeight + c.lastWeight*e.last) / c.totalWeight
}

// vanilla returns what a call or put pays at the given price. It has no branch for random paths to mispredict.
func (c *contract) vanilla(price float64) float64 {
	gain := c.sign * (price - c.Strike)
	return (gain + math.Abs(gain)) / 2
}

// hasControl reports whether there is a control variate whose expectation is known.
func (c *contract) hasControl() bool { return c.combination == walk.BasketSum }

// controlMean returns the exact expectation of the control variate.
func (c *contract) controlMean(stock *Stock) float64 {
	s := &c.Stock
	growth, variance := (s.Rate-s.Dividend)*c.Expiry, s.Volatility*s.Volatility*c.Expiry
	switch {
	case c.model != constantModel && c.Style == ArithmeticAsian:
		sum := c.firstWeight*s.Spot + c.lastWeight*stock.forward(c.Expiry)
		for step := range c.Steps {
			sum += stock.forward(c.timeOf(step))
		}
		return c.discount * sum / c.totalWeight
	case c.model != constantModel:
		return c.discount * stock.forward(c.Expiry)
	case c.Style.isBarrier() || c.mode == walk.Boundary:
		return c.black(growth-variance/2, variance)
	case c.Style == ArithmeticAsian:
		// Each step's move counts in the geometric mean by the weight of the prices from there on.
		var weights, squares float64
		for later := range c.Steps {
			w := (float64(later+1) + c.lastWeight) / c.totalWeight
			weights += w / float64(c.Steps)
			squares += w * w / float64(c.Steps)
		}
		if c.late { // the first move has the weight 1, and the rest are shorter or longer than even ones
			scale, extra := c.interval*float64(c.Steps)/c.Expiry, (c.lead-c.interval)/c.Expiry
			weights, squares = scale*weights+extra, scale*squares+extra
		}
		return c.black((growth-variance/2)*weights, variance*squares)
	}
	return c.discount * s.Spot * math.Exp(growth)
}

// black returns the value of a call or put on a price whose logarithm over the spot is normal.
func (c *contract) black(mean, variance float64) float64 {
	return c.discount * c.expected(c.Stock.Spot*math.Exp(mean+variance/2), math.Sqrt(variance))
}

// expected returns the mean payoff of a call or put on a price of the given mean, whose logarithm is normal.
func (c *contract) expected(forward, spread float64) float64 {
	if spread == 0 {
		return c.vanilla(forward)
	}
	d := math.Log(forward/c.Strike)/spread + spread/2
	below := func(x float64) float64 { return math.Erfc(-c.sign*x/math.Sqrt2) / 2 }
	return c.sign * (forward*below(d) - c.Strike*below(d-spread))
}
