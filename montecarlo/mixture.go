package montecarlo

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// Where rare paths carry an option's value, plain sampling misses them, and both the price and its standard error
// come out too low. Such an option is sampled from a mixture of distributions, each of which shifts the normal
// numbers toward paths that matter, and each path is weighted by its likelihood ratio to the whole mixture
// (Hesterberg, 1995; Owen and Zhou, 2000). The unshifted distribution is one of the components, so no weight
// exceeds their number.

const (
	// wideSpread is the Volatility·√Expiry from which the stock's own tail needs a shift. Its price then has a
	// skewness of 13, which a few thousand paths still estimate.
	wideSpread = 1.25

	// An event needs a shift if it lies more than rareDistance standard deviations out, where 6 paths in 1000 reach it.
	// Beyond negligibleDistance its chance is below 1e-15, and it is left out.
	rareDistance       = 2.5
	negligibleDistance = 8

	// turnCandidates is how many dates are tried in the search for the likeliest one to reach a level.
	turnCandidates = 32

	// choiceBlock is the block of a path's stream whose words choose its component. No step comes near it.
	choiceBlock = math.MaxUint64
)

// A shift is added to a path's normal numbers: first + j·slope in each step j below turn, and later from there on.
// If level is not 0, later also holds once the price's logarithm has gone so far in the mixture's direction.
type shift struct{ first, slope, turn, later, level float64 }

// at returns the shift of a step, on a path that has so far gone as far as extreme.
func (s shift) at(step int, extreme float64) float64 {
	if j := float64(step); j < s.turn && (s.level == 0 || extreme < s.level) {
		return s.first + j*s.slope
	}
	return s.later
}

// squares returns the sum of the squares of the shift over so many steps, if it has no level.
func (s shift) squares(steps int) float64 {
	n := s.turn
	early := n*s.first*s.first + s.first*s.slope*n*(n-1) + s.slope*s.slope*(n-1)*n*(2*n-1)/6
	return early + (float64(steps)-n)*s.later*s.later
}

func shiftFields[T Float](s shift) [walk.ShiftFields]T {
	return [...]T{
		walk.ShiftFirst: T(s.first), walk.ShiftSlope: T(s.slope), walk.ShiftTurn: T(s.turn), walk.ShiftLater: T(s.later),
		walk.ShiftLevel: T(cmp.Or(s.level, math.MaxFloat32)),
	}
}

// A mixture has components of equal chance: each of its fixed shifts, no shift, and one more if it is wide.
// The zero mixture is plain sampling.
type mixture struct {
	shifts [walk.MaxShifts]shift
	fixed  int // how many of them are in use

	// The last component of a wide mixture takes the stock as numeraire up to a random step. Its density is the
	// mean over the steps of the price over its expectation, so every price of a weighted path is bounded.
	wide bool

	steps            int
	drift, diffusion float64 // of the price's logarithm in one step
	direction        float64 // 1 if the shifts' levels lie above the spot, and -1 if below
}

// carry returns how much the logarithm of the stock's expectation grows in one step.
func (m *mixture) carry() float64 { return m.drift + m.diffusion*m.diffusion/2 }

func (m *mixture) components() int {
	if m.wide {
		return m.fixed + 2
	}
	return m.fixed + 1
}

// choose returns the shift of a path, given two random words.
func (m *mixture) choose(componentWord, stepWord uint32) shift {
	below := func(n int, word uint32) int { return int(uint64(word) * uint64(n) >> 32) }
	switch k := below(m.components(), componentWord); {
	case k < m.fixed:
		return m.shifts[k]
	case k > m.fixed:
		return shift{first: m.diffusion, turn: float64(below(m.steps, stepWord) + 1)}
	}
	return shift{}
}

// chooseSampling sets the distribution that the contract's paths are drawn from.
func (c *contract) chooseSampling(withControl bool) {
	if !c.canTilt() {
		return
	}
	// The bridge is exact for any number of steps, but for a knock-out's rebate. A single step leaves far less to
	// chance, so a rare case takes that. Whether it is rare shows on a path of many.
	if c.mode == walk.Bridge && !(c.Style.knocksOut() && c.Rebate > 0) {
		many := *c
		many.Steps = turnCandidates
		if newMixture(&many, withControl).fixed == 0 {
			return
		}
		c.Steps, c.lead, c.interval = 1, c.Expiry, c.Expiry
	}
	if c.mixture = newMixture(c, withControl); c.tilted() && c.Style == European {
		c.useParity()
	}
}

func newMixture(c *contract, withControl bool) mixture {
	s, n := &c.Stock, float64(c.Steps)
	spread := s.Volatility * math.Sqrt(c.Expiry)
	if spread == 0 {
		return mixture{}
	}
	m := mixture{steps: c.Steps, diffusion: spread / math.Sqrt(n), drift: ((s.Rate-s.Dividend)*c.Expiry - spread*spread/2) / n}
	add := func(s shift, least float64) bool {
		distance := math.Sqrt(s.squares(c.Steps))
		wanted := distance >= least && distance <= negligibleDistance+spread
		if wanted {
			m.shifts[m.fixed] = s
			m.fixed++
		}
		return wanted
	}
	// Paths reach a level at many dates, so each one turns when it gets there (Glasserman, 2004).
	addRoute := func(r route) {
		if add(m.likeliest(r), rareDistance) {
			s := &m.shifts[m.fixed-1]
			s.turn, s.level, m.direction = n, r.direction*r.level, r.direction
		}
	}

	// The logarithm of the price that the option pays on moves by shape.at(j) for each unit of step j's move.
	last := shift{first: 1, turn: n}
	shape := last
	if c.Style.isAsian() {
		shape = shift{first: (n + c.lastWeight) / c.totalWeight, slope: -1 / c.totalWeight, turn: n}
	}
	strike := math.Log(c.Strike / s.Spot)
	if c.Style == FloatingLookback || c.Style == ownPayoff {
		strike = 0
	}
	toStrike := m.toEnd(shape, strike)

	wide := spread > wideSpread
	if wide {
		m.wide = c.Steps > 1
		add(last.times(m.diffusion), 0) // the stock as numeraire
		if c.Style.isAsian() {
			add(shape.times(m.diffusion), 0) // the geometric mean as numeraire
		}
	}
	switch outOfTheMoney := c.sign*toStrike.first > 0; {
	case c.Style == FixedLookback && c.sign*strike > 0:
		addRoute(route{level: strike, direction: c.sign})
	case wide:
		add(toStrike, 0)
	case c.Style.isLookback() || c.Style == ownPayoff:
	case outOfTheMoney || c.Style == European && withControl: // the control leaves only what lies beyond the strike
		add(toStrike, rareDistance)
	}
	// The paths that reach a far barrier matter unless they are a small part of a knock-out's whole variance.
	if c.Style.isBarrier() && (!c.Style.knocksOut() || withControl || m.fixed > 0) {
		level := math.Log(c.Barrier / s.Spot)
		routes := []route{{level, -c.side, strike, c.sign}, {level: level, direction: -c.side}}
		if c.Rebate == 0 {
			routes = routes[:1]
		}
		for _, r := range routes {
			if c.mode == walk.Bridge && c.Steps == 1 {
				add(m.toEnd(last, m.likeliestEnd(r)), 0)
			} else {
				addRoute(r)
			}
		}
	}
	return m
}

func (s shift) times(factor float64) shift {
	return shift{factor * s.first, factor * s.slope, s.turn, factor * s.later, s.level}
}

// toEnd returns the least shift that takes the median of the shape's weighted sum of the moves to the level.
func (m *mixture) toEnd(shape shift, level float64) shift {
	n := float64(m.steps)
	total := n*shape.first + shape.slope*n*(n-1)/2
	return shape.times((level - total*m.drift) / (m.diffusion * shape.squares(m.steps)))
}

// A route reaches a level in a direction, 1 or -1, and then ends beyond the strike in the direction of sign, unless
// that is 0. The level and the strike are logarithms of prices over the spot.
type route struct{ level, direction, strike, sign float64 }

// along returns the least shift whose median path follows the route, and is at its level after turn steps.
// If there is none, the shift is not finite.
func (m *mixture) along(r route, turn float64) shift {
	n, s := float64(m.steps), shift{turn: turn}
	s.first = r.direction * max(r.direction*(r.level-turn*m.drift), 0) / (turn * m.diffusion)
	if gap := r.sign * (r.strike - n*m.drift - turn*s.first*m.diffusion); gap > 0 {
		s.later = r.sign * gap / ((n - turn) * m.diffusion)
	}
	return s
}

// likeliest returns the least shift along the route.
func (m *mixture) likeliest(r route) shift {
	best := shift{first: math.Inf(1), turn: 1}
	least := math.Inf(1)
	candidates := min(m.steps, turnCandidates)
	for i := 1; i <= candidates; i++ {
		s := m.along(r, float64(m.steps*i/candidates))
		if squares := s.squares(m.steps); squares < least {
			best, least = s, squares
		}
	}
	return best
}

// likeliestEnd returns where a single step that follows the route between its ends is likeliest to end. By the
// reflection principle, the ends short of the level are centred twice the level from those of all paths.
func (m *mixture) likeliestEnd(r route) float64 {
	end := r.direction * max(r.direction*m.drift, min(r.direction*(m.drift+2*r.level), r.direction*r.level))
	if r.sign*(r.strike-end) > 0 {
		return r.strike
	}
	return end
}

// useParity makes a European contract sample the least of three payoffs that differ by known amounts: the call,
// the put, and minus the smaller of the price and the strike. The weights' own noise then scales with that one.
func (c *contract) useParity() {
	s := &c.Stock
	growth, variance := (s.Rate-s.Dividend)*c.Expiry, s.Volatility*s.Volatility*c.Expiry
	carry, cash := c.discount*math.Exp(growth), c.discount*c.Strike
	if c.Put { // a put is a call, less the stock, plus the strike
		c.knownDelta, c.knownCash = -carry, cash
	}
	c.sign = -1
	put := c.black(growth-variance/2, variance)
	c.sign = 1
	call := c.black(growth-variance/2, variance)
	switch capped := carry*s.Spot - call; {
	case capped < min(call, put):
		c.capped = true
		c.knownDelta += carry
	case put < call:
		c.sign = -1
		c.knownDelta += carry
		c.knownCash -= cash
	}
}

// boundPayoff makes a plain European call sample the put, by parity. With Sobol's points in one dimension, nearly
// all of a call's error is the long tail of its top stratum, of which a few scramblings say too little.
func (c *contract) boundPayoff() {
	if c.Style == European && !c.Put && c.canTilt() && !c.tilted() {
		c.sign, c.knownDelta, c.knownCash = -1, math.Exp(-c.Stock.Dividend*c.Expiry), -c.discount*c.Strike
	}
}
