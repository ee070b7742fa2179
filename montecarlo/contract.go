package montecarlo

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
)

// A contract is an option as the backends simulate it. It holds no pointers, as it lives in pooled memory.
type contract struct {
	process
	Style                           Style
	Put, Continuous                 bool
	Strike, Expiry, Barrier, Rebate float64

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

	rule int // where its rule of early exercise starts, among the book's
}

func newContract(o *Option) contract {
	c := contract{
		process: newProcess(&o.Stock), Style: o.Style, Put: o.Put, Continuous: o.Continuous,
		Strike: o.Strike, Expiry: o.Expiry, Barrier: o.Barrier, Rebate: o.Rebate,
		mode: walk.Sum, sign: 1, side: 1, discount: math.Exp(-o.Stock.Rate * o.Expiry),
	}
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
	case o.Exercises > 1:
		c.allowExercise(o.Stock.Basket)
	}
	c.divideTime(o)
	if o.IncludeSpot {
		c.firstWeight = 1
	} else if o.Continuous {
		c.firstWeight, c.lastWeight = 0.5, -0.5
	}
	c.totalWeight = float64(c.Steps) + c.firstWeight + c.lastWeight
	return c
}

// divideTime sets the contract's grid.
func (c *contract) divideTime(o *Option) {
	switch c.Steps = o.Steps; {
	case c.exercisable():
		c.Steps = o.Exercises
	case c.Style == European:
		c.Steps = 1
	}
	c.interval = c.Expiry / float64(c.Steps)
	c.lead, c.leadMoves, c.laterMoves = c.interval, 1, 1
	if c.late = o.FirstFixing > 0 && c.Steps > 1; c.late {
		c.lead, c.interval = o.FirstFixing, (c.Expiry-o.FirstFixing)/float64(c.Steps-1)
	}
	if c.model != hestonModel {
		return
	}
	least := max(mem.CeilDiv(o.Steps, c.Steps), 1)
	c.leadMoves, c.laterMoves = max(least, c.Stock.Heston.moves(c.lead, c.Expiry)), max(least, c.Stock.Heston.moves(c.interval, c.Expiry))
	if (c.Continuous || c.Style == European && !c.exercisable()) && c.moves() <= MaxSteps {
		c.Steps, c.leadMoves, c.laterMoves = int(c.moves()), 1, 1
		c.interval = c.Expiry / float64(c.Steps)
		c.lead = c.interval
	}
}

// fault returns why the contract cannot be simulated, or "".
func (c *contract) fault() string {
	switch {
	case c.model == hestonModel && c.moves() > MaxSteps:
		return fmt.Sprintf("Heston's model needs more than %d steps over an Expiry of %v, with a Reversion of %v and a VolOfVol of %v; "+
			"a time is in years", MaxSteps, c.Expiry, c.Stock.Heston.Reversion, c.Stock.Heston.VolOfVol)
	case c.model == basketModel && c.Steps*c.factors > MaxSteps:
		return fmt.Sprintf("%d steps of %d stocks are more than %d in all", c.Steps, c.factors, MaxSteps)
	case !c.canTilt() && !(c.spread() <= maxPlainSpread):
		return fmt.Sprintf("the volatility over an Expiry of %v is %.3g in all, too wide a spread to sample: with Heston, a Basket, "+
			"Exercises or FirstFixing the limit is %v; a volatility is a fraction, such as 0.2", c.Expiry, c.spread(), maxPlainSpread)
	}
	return ""
}

// spread returns about the standard deviation of the logarithm of the price at expiry.
func (c *contract) spread() float64 {
	if c.model == hestonModel {
		return math.Sqrt(c.Stock.Heston.totalVariance(c.Stock.Volatility, c.Expiry))
	}
	return c.Stock.Volatility * math.Sqrt(c.Expiry)
}

func (c *contract) watchBarrier() {
	if !c.Style.isDown() {
		c.side = -1
	}
	switch alive := c.side*(c.Stock.Spot-c.Barrier) > 0; {
	case alive && c.Continuous && c.model == hestonModel:
		c.mode = walk.LocalBridge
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

// watches reports whether the walk has a barrier to watch.
func (c *contract) watches() bool {
	return c.mode == walk.Watch || c.mode == walk.Bridge || c.mode == walk.LocalBridge
}

// canTilt reports whether importance sampling is possible, which takes even steps of one stock at one volatility.
func (c *contract) canTilt() bool { return c.model == constantModel && !c.late && !c.exercisable() }

// tilted reports whether the paths are drawn by importance sampling.
func (c *contract) tilted() bool { return c.mixture.fixed > 0 }

// certain reports whether every path gives the same value.
func (c *contract) certain() bool {
	return c.settled || c.Stock.Volatility == 0 && c.model == constantModel || c.Expiry == 0
}

// A scenario is a spot and a volatility to value a contract at.
type scenario struct{ spot, volatility float64 }

// The scenarios of a contract: its own, then those for the differences that give the Greeks.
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
	ds := spot * max(share*min(c.spread(), 1), least)
	if c.exercisable() {
		ds *= 5 // a path's value jumps where its date of exercise changes
	} else if c.watches() {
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
// path. Under any model but the constant one, a walk takes the model's moves as they are.
func parameters[T Float](c *contract, s scenario, mirror float64) (p [walk.Parameters]T) {
	p[walk.Diffusion], p[walk.FirstDiffusion], p[walk.Side] = 1, 1, T(c.side)
	if c.model == constantModel {
		p[walk.Drift], p[walk.Diffusion] = constantStep[T](c, s.volatility, c.interval, mirror)
		p[walk.FirstDrift], p[walk.FirstDiffusion] = p[walk.Drift], p[walk.Diffusion]
		if c.late {
			p[walk.FirstDrift], p[walk.FirstDiffusion] = constantStep[T](c, s.volatility, c.lead, mirror)
		}
	}
	if c.exercisable() {
		p[walk.Level] = T(math.Log(c.Stock.Spot / s.spot))
	} else if c.watches() {
		const steepest = -1e30 // stays finite in float32
		variance := s.volatility * s.volatility * c.interval
		if c.mode == walk.LocalBridge {
			variance = c.interval / 2
			p[walk.Leverage] = T(-c.side * c.Stock.Heston.Correlation * c.Stock.Heston.VolOfVol / 2)
		}
		p[walk.Level] = T(math.Log(c.Barrier / s.spot))
		p[walk.Sharpness] = T(max(-2/variance, steepest))
		p[walk.Discount], p[walk.Decay] = T(c.discountIn(0)), T(math.Exp(-c.Stock.Rate*c.interval))
	}
	return p
}

func constantStep[T Float](c *contract, volatility, dt, mirror float64) (drift, diffusion T) {
	variance := volatility * volatility * dt
	return T((c.Stock.Rate-c.Stock.Dividend)*dt - variance/2), T(mirror * math.Sqrt(variance))
}

// discountIn returns the present value of 1 paid for a hit in the given step, counted from 0.
func (c *contract) discountIn(step int) float64 {
	end := float64(step + 1)
	if c.Continuous {
		end -= 0.5
	}
	return math.Exp(-c.Stock.Rate * c.Expiry * end / float64(c.Steps))
}
