package montecarlo

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/scratch"
)

// Each path of a regression carries the gains of a rough delta hedge, in present value over the spot. They have a
// mean of 0 between any two stopping times, and explain most of a payoff's noise, so they are its control variate.

// A simulateJob makes the paths, as a CPU backend does with Sobol.
type simulateJob struct{ regression }

func (j simulateJob) Run(_, task int) {
	c := *j.contract
	c.mode = walk.Record // which keeps the prices of a basket's stocks
	l := layout{sobol: true}
	l.include(&c)
	b := block[float64]{isa: j.cpu.ISA, seed: j.seed, keys: j.keys, baskets: j.baskets}
	workspace := scratch.Get[float64](b.carve(&l, nil))
	defer workspace.Put()
	b.carve(&l, workspace.S)
	defer b.borrowWords(&l).Put()

	s := j.scenarios()[asGiven]
	p := parameters[float64](j.contract, s, 1)
	lead, later := modelParameters(b.parameters, &j.process, j.baskets, s, 1)
	for first := task * taskPaths; first < (task+1)*taskPaths && j.ctx.Err() == nil; first += width {
		b.draw(&l, uint64(first), width)
		moves := b.normalsOn(&j.grid)
		if j.model != constantModel {
			moves = moveCPU(&b, moves, &c, lead, later)
		}
		var x, extra, hedge [width]float64
		fillRow(b.prices, 1)
		for k := range j.Steps {
			if j.model != constantModel {
				copy(extra[:], b.extra[(k+1)*width:])
			}
			before := x
			for i, z := range moves[k*width:][:width] {
				x[i] += p[walk.Drift] + p[walk.Diffusion]*z
			}
			prices := b.prices[(k+1)*width:][:width]
			copy(prices, x[:])
			kernel.Exp(j.cpu.ISA, prices)
			j.addHedge(&hedge, &before, b.prices, k)
			at := k*regressionPaths + first
			for i := range width {
				j.x[at+i], j.extra[at+i], j.hedge[at+i] = float32(x[i]), float32(extra[i]), float32(hedge[i])
			}
		}
	}
}

// addHedge adds the gains of the step to date k, which starts at the logarithms x. The prices are a series over the
// spot, and then one for each stock of a basket.
func (r *regression) addHedge(hedge, x *[width]float64, prices []float64, k int) {
	const leastSpread = 0.01 // keeps the quotients finite at a volatility of 0
	spread := max(r.spread()*math.Sqrt(1-float64(k)/float64(r.Steps)), leastSpread)
	levels := prices[k*width:][:width]

	var gains, holdings [width]float64
	if r.model != basketModel {
		deflator := math.Exp((r.Stock.Dividend - r.Stock.Rate) * r.interval)
		for i, next := range prices[(k+1)*width:][:width] {
			gains[i] = deflator*next - levels[i]
		}
	}
	for j := 0; j < r.factors && r.model == basketModel; j++ {
		stock, series := r.baskets[r.stocks+j*(walk.StockLoadings+r.factors):], prices[((j+1)*(r.Steps+1)+k)*width:]
		share, deflator := stock[walk.StockShare]/stock[walk.StockSpot], math.Exp((stock[walk.StockDrift]-r.Stock.Rate)*r.interval)
		for i, price := range series[:width] {
			holding := 1.0
			if r.combination != walk.BasketSum { // a stock counts by how near it is to the lead
				behind := (share*price - levels[i]) / (spread * levels[i])
				holding = 1 / (1 + 4*behind*behind)
				holding *= holding
				holdings[i] += holding
			}
			gains[i] += holding * share * (deflator*series[width+i] - price)
		}
	}

	strike, side, discount := math.Log(r.Strike/r.Stock.Spot), 1.0, math.Exp(-r.Stock.Rate*float64(k)*r.interval)
	if r.Put {
		side = -1
	}
	for i := range hedge {
		const far = 10 // standard deviations; a strike may be 0
		d := min(max((x[i]-strike)/spread, -far), far)
		delta := (side + d/math.Sqrt(d*d+1)) / 2 // near the normal distribution function of d, less 1 for a put
		hedge[i] += discount * delta * gains[i] / max(holdings[i], 1)
	}
}
