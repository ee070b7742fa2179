package montecarlo

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// Heston is a model of a stock's variance v, the square of its volatility:
//
//	dv = Reversion·(LongVariance - v)·dt + VolOfVol·√v·dW
//
// The variance may reach 0. Paths take Andersen's QE scheme with its martingale correction. Each of an option's steps
// is divided as need be, into parts of at most 1/32 year, Expiry/64, 1/(16·Reversion) and 1/(64·VolOfVol). More Steps
// make those of a European option or a continuous barrier shorter still.
type Heston struct {
	_ struct{}

	Reversion    float64 // κ
	LongVariance float64 // θ, such as 0.04 for a volatility of 0.2
	VolOfVol     float64 // ξ
	Correlation  float64 // ρ, between W and the stock's own Brownian motion
}

func (h *Heston) fault() string {
	if !(math.Abs(h.Correlation) <= 1) {
		return fmt.Sprintf("Heston.Correlation is %v; it must be from -1 to 1", h.Correlation)
	}
	return faultIn(field{"Heston.Reversion", h.Reversion, notNegative}, field{"Heston.LongVariance", h.LongVariance, notNegative},
		field{"Heston.VolOfVol", h.VolOfVol, notNegative})
}

// moves returns how many moves a step of the given length takes, or some number above MaxSteps.
func (h *Heston) moves(length, expiry float64) int {
	if length == 0 {
		return 1
	}
	// These keep the bias under about 0.005 on a spot of 100, also for a variance that starts at 0 or dies out.
	perYear := max(32, 16*h.Reversion, h.VolOfVol/walk.MaxXiStep)
	if moves := max(length*perYear, 64*(length/expiry)) * (1 - 1e-12); moves <= MaxSteps {
		return int(math.Ceil(moves))
	}
	return MaxSteps + 1
}

// memory returns the integral of exp(-Reversion·t) over a time.
func (h *Heston) memory(time float64) float64 {
	if x := h.Reversion * time; x > 1e-100 {
		return -math.Expm1(-x) / h.Reversion
	}
	return time
}

// totalVariance returns the expected integral of the variance over a time.
func (h *Heston) totalVariance(volatility, time float64) float64 {
	return max(h.LongVariance*(time-h.memory(time)), 0) + volatility*volatility*h.memory(time)
}

func hestonParameters[T Float](dst []T, p *process, volatility, dt, mirror float64) {
	const leastXi = 1e-30 // whose reciprocal is finite in float32
	h := &p.Stock.Heston
	memory, rho, perXi := h.memory(dt), h.Correlation, 0.0
	pull := h.Reversion * memory
	if h.VolOfVol > leastXi {
		perXi = 1 / h.VolOfVol
	}
	*(*[walk.HestonParameters]T)(dst) = [...]T{
		walk.HestonVariance: T(volatility * volatility), walk.HestonLong: T(h.LongVariance), walk.HestonPull: T(pull),
		walk.HestonSpreadPerVariance: T((1 - pull) * memory), walk.HestonSpread: T(h.LongVariance * pull * memory / 2),
		walk.HestonXi: T(h.VolOfVol), walk.HestonPerXi: T(perXi),
		walk.HestonLoading:     T(rho*(1+h.Reversion*dt/2) - h.VolOfVol*rho*rho*dt/4),
		walk.HestonIndependent: T((1 - rho*rho) * dt / 2),
		walk.HestonCarry:       T((p.Stock.Rate - p.Stock.Dividend) * dt), walk.HestonMirror: T(mirror),
	}
}

// reachesZero reports whether the scheme can turn exponential. Its ψ is greatest at a variance of 0.
func (h *Heston) reachesZero() bool {
	return h.VolOfVol*h.VolOfVol > 2*walk.Critical*h.Reversion*h.LongVariance
}
