package montecarlo

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// A contract is an option as the backends simulate it.
type contract struct {
	Option
	mode     int     // of its walk
	sign     float64 // 1 for a call, -1 for a put
	side     float64 // see walk.Side
	discount float64 // from expiry
	settled  bool    // a knock-out that is out already

	// An Asian option's mean weighs the price at each step by 1, and adds so much of the first and the last.
	firstWeight, lastWeight, totalWeight float64

	mixture mixture // that the paths are drawn from

	// By parity, a European option may be worth knownDelta·Spot + knownCash more than the payoff that is sampled.
	// If capped, that payoff is minus the smaller of the price and the strike.
	knownDelta, knownCash float64
	capped                bool
}

func newContract(o *Option) contract {
	c := contract{Option: *o, mode: walk.Sum, sign: 1, side: 1, discount: math.Exp(-o.Stock.Rate * o.Expiry)}
	if o.Put {
		c.sign = -1
	}
	switch {
	case o.Style == ArithmeticAsian:
		c.mode = walk.SumExp
	case o.Style == FixedLookback:
		c.mode, c.side = walk.Extreme, c.sign
	case o.Style == FloatingLookback:
		c.mode, c.side = walk.Extreme, -c.sign
	case o.Style == ownPayoff:
		c.mode = walk.Record
	case o.Style.isBarrier():
		c.watchBarrier()
	}
	if c.Style == European {
		c.Steps = 1
	}
	if o.IncludeSpot {
		c.firstWeight = 1
	} else if o.Continuous {
		c.firstWeight, c.lastWeight = 0.5, -0.5
	}
	c.totalWeight = float64(c.Steps) + c.firstWeight + c.lastWeight
	return c
}

func (c *contract) watchBarrier() {
	if !c.Style.isDown() {
		c.side = -1
	}
	switch alive := c.side*(c.Stock.Spot-c.Barrier) > 0; {
	case alive && c.Continuous:
		c.mode = walk.Bridge
	case alive:
		c.mode = walk.Watch
	case c.Style.knocksOut():
		c.settled = true
	default:
		c.Style = European
	}
}

// tilted reports whether the paths are drawn by importance sampling.
func (c *contract) tilted() bool { return c.mixture.fixed > 0 }

// certain reports whether every path gives the same value.
func (c *contract) certain() bool { return c.settled || c.Stock.Volatility == 0 || c.Expiry == 0 }

// A scenario is a spot and a volatility to value a contract at.
type scenario struct{ spot, volatility float64 }

// The scenarios of a contract: its own, then those for the differences that give delta and vega.
const (
	asGiven = iota
	spotUp
	spotDown
	volatilityUp
	volatilityDown
	allScenarios
)

func (c *contract) scenarios() [allScenarios]scenario {
	// The value is curved over a range of spots as wide as the stock's standard deviation. A bump of a small share
	// of that keeps a central difference's bias near 1e-4 of delta, and limits the noise of a discontinuous payoff.
	const share, least = 0.02, 1e-4
	spot, volatility := c.Stock.Spot, c.Stock.Volatility
	ds := spot * max(share*min(volatility*math.Sqrt(c.Expiry), 1), least)
	if c.mode == walk.Watch || c.mode == walk.Bridge {
		ds = min(ds, math.Abs(spot-c.Barrier)/2)
	}
	dv := max(share*volatility, least)
	return [...]scenario{
		{spot, volatility},
		{spot + ds, volatility}, {spot - ds, volatility},
		{spot, volatility + dv}, {spot, max(volatility-dv, 0)},
	}
}

// parameters returns the parameters of a walk. With mirror -1 it negates every normal number, for the antithetic
// path.
func parameters[T Float](c *contract, s scenario, mirror float64) (p [walk.Parameters]T) {
	dt := c.Expiry / float64(c.Steps)
	variance := s.volatility * s.volatility * dt
	p[walk.Drift] = T((c.Stock.Rate-c.Stock.Dividend)*dt - variance/2)
	p[walk.Diffusion] = T(mirror * math.Sqrt(variance))
	p[walk.Side] = T(c.side)
	if c.mode == walk.Watch || c.mode == walk.Bridge {
		const steepest = -1e30 // stays finite in float32
		p[walk.Level] = T(math.Log(c.Barrier / s.spot))
		p[walk.Sharpness] = T(max(-2/variance, steepest))
		p[walk.Discount], p[walk.Decay] = T(c.discountIn(0)), T(math.Exp(-c.Stock.Rate*dt))
	}
	return p
}

// discountIn returns the present value of 1 paid for a hit in the given step, counted from 0.
func (c *contract) discountIn(step int) float64 {
	end := float64(step + 1)
	if c.mode == walk.Bridge {
		end -= 0.5
	}
	return math.Exp(-c.Stock.Rate * c.Expiry * end / float64(c.Steps))
}

// A pathSummary is what a payoff needs to know of a path. Prices are in units of the spot.
type pathSummary struct {
	last          float64
	first, second float64 // the walk's two accumulators; for a mean or an extreme, first is that price
}

// logarithm returns the logarithm of the price that a walk's first accumulator stands for, if it does.
func (c *contract) logarithm(x, tally float64) float64 {
	if c.mode == walk.Extreme {
		return c.side * tally
	}
	return (tally + c.lastWeight*x) / c.totalWeight
}

// payoff returns the present value of one path, and of its control variate.
func (c *contract) payoff(spot float64, e pathSummary) (value, control float64) {
	last := spot * e.last
	switch c.Style {
	case European:
		value, control = c.vanilla(last), last
		if c.capped {
			value = -min(last, c.Strike)
		}
	case ArithmeticAsian:
		mean := (e.second + c.firstWeight + c.lastWeight*e.last) / c.totalWeight
		value, control = c.vanilla(spot*mean), c.vanilla(spot*e.first)
	case GeometricAsian, FixedLookback:
		value, control = c.vanilla(spot*e.first), last
	case FloatingLookback:
		value, control = c.sign*(last-spot*e.first), last
	case DownAndIn, UpAndIn:
		control = c.vanilla(last)
		value = (1-e.first)*control + e.first*c.Rebate
	default:
		control = c.discount * c.vanilla(last)
		return e.first*control + e.second*c.Rebate, control
	}
	return c.discount * value, c.discount * control
}

// vanilla returns what a call or put pays at the given price. It has no branch for random paths to mispredict.
func (c *contract) vanilla(price float64) float64 {
	gain := c.sign * (price - c.Strike)
	return (gain + math.Abs(gain)) / 2
}

// controlMean returns the exact expectation of the control variate.
func (c *contract) controlMean() float64 {
	s := &c.Stock
	growth, variance := (s.Rate-s.Dividend)*c.Expiry, s.Volatility*s.Volatility*c.Expiry
	switch {
	case c.Style.isBarrier():
		return c.black(growth-variance/2, variance)
	case c.Style == ArithmeticAsian:
		// Each step's move counts in the geometric mean by the weight of the prices from there on.
		var weights, squares float64
		for later := range c.Steps {
			w := (float64(later+1) + c.lastWeight) / c.totalWeight
			weights += w / float64(c.Steps)
			squares += w * w / float64(c.Steps)
		}
		return c.black((growth-variance/2)*weights, variance*squares)
	}
	return c.discount * s.Spot * math.Exp(growth)
}

// black returns the value of a call or put on a price whose logarithm over the spot is normal.
func (c *contract) black(mean, variance float64) float64 {
	forward, spread := c.Stock.Spot*math.Exp(mean+variance/2), math.Sqrt(variance)
	if spread == 0 {
		return c.discount * c.vanilla(forward)
	}
	d := math.Log(forward/c.Strike)/spread + spread/2
	below := func(x float64) float64 { return math.Erfc(-c.sign*x/math.Sqrt2) / 2 }
	return c.discount * c.sign * (forward*below(d) - c.Strike*below(d-spread))
}
