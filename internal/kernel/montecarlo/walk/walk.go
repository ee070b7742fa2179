// Package walk holds what package montecarlo shares with its generated inner loop.
//
// A path is a walk of x, the logarithm of the stock's price over its first price. Along the way it keeps two
// tallies, whose meaning depends on the mode.
package walk

// The modes, with their two tallies.
const (
	Sum     = iota // the sum of x
	SumExp         // the sum of x, and the sum of eˣ
	Extreme        // the largest Side·x
	Watch          // the chance that the barrier is not yet hit, and the present value of 1 paid when it is
	Bridge         // the same, with hits between the steps
	Record         // none; each step's normal numbers are replaced by x

	LocalBridge // Bridge with a variance that moves. The extra rows hold it, today's first.
	Boundary    // x and RuleDate at the first date that is between its rule's bounds
	Regression  // the same, if the rule's polynomial is negative too. The extra rows hold its second variable.
	Modes
)

// The indices of a walk's parameters.
const (
	Drift     = iota // of x in one step
	Diffusion        // the standard deviation of that step; negative for the mirrored path
	Side             // 1 or -1. A path is clear of the barrier while Side·(x - Level) is positive.
	Level            // the barrier, as an x; for early exercise, the spot that the rule was fitted for

	// A bridge between distances a and b hits with chance exp(Sharpness·a·b), so this is -2/Diffusion². LocalBridge
	// divides it by the sum of the variances at the step's ends, plus Leverage·(a+b).
	Sharpness
	Leverage // how much the variance grows half-way to the barrier, for each unit of distance

	Discount // of a payment in the first step
	Decay    // what the discount is multiplied by in each step

	// The first step's own Drift and Diffusion. The caller of the inner loop puts them in place.
	FirstDrift
	FirstDiffusion
	Parameters
)

// LeastVariance stands in for a variance of 0 in a divisor.
const LeastVariance = 1e-20

// The rows of a walk's state.
const (
	X = iota
	First
	Second
	Rows
)
