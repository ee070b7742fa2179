package walk

// The parameters of a step of Heston's model, of length dt, with κ, θ, ξ and ρ for its reversion, long variance,
// volatility of volatility and correlation.
//
// This is the QE scheme with the martingale correction (Andersen, 2008), rearranged so that it does not divide by ξ,
// which may be 0. From a variance v, the next one has the mean m = v + (θ-v)·Pull and the variance ξ²s, with
// s = v·SpreadPerVariance + Spread. While ξ²s/m² is at most Critical, it is m + ξd for a normal number z, where
//
//	d = a·(z²-1) + z·√t,  a = (m - √(m² - ξ²s/2))/ξ,  t = s - 2a².
//
// Otherwise it is 0 or exponential. The logarithm of the price moves by Carry, by Loading·d less the logarithm of
// the expectation of its exponential, and by a normal number of variance Independent·(v+v') less half that variance.
const (
	HestonVariance = iota // today's
	HestonLong            // θ
	HestonPull            // 1 - exp(-κ·dt)
	HestonSpreadPerVariance
	HestonSpread
	HestonXi          // ξ
	HestonPerXi       // 1/ξ, or 0 if ξ is
	HestonLoading     // ξ times Andersen's A
	HestonIndependent // (1-ρ²)·dt/2
	HestonCarry       // the rate less the yield, times dt
	HestonMirror      // 1, or -1 for the mirrored path
	HestonParameters
)

const (
	// Critical is Andersen's ψc, at which the scheme changes from quadratic to exponential.
	Critical = 1.5

	// MaxXiStep bounds ξ·dt. The martingale correction then always exists, and short series give it to 1e-10.
	MaxXiStep = 1.0 / 64
)

// The ways to make a basket's price from its stocks' weighted ones, with what goes in the extra row. A sum's takes
// the sign of Σ StockSign·share·volatility², so that for two unlike stocks the price and that row tell both of theirs.
const (
	BasketSum   = iota // the sum of the squares of each stock's volatility times its share of the sum
	BasketBest         // the second highest over the highest, times the StockSign of the highest
	BasketWorst        // the lowest over the second lowest, times the StockSign of the lowest
)

// The parameters of a basket's step: these for each stock in turn.
const (
	StockShare = iota // its weighted spot over the basket's
	StockSpot
	StockVolatility
	StockSign     // 1 or -1, for which of two groups of like stocks it is in
	StockDrift    // of its logarithm
	StockLoadings // what each of the step's normal numbers adds to its logarithm
)
