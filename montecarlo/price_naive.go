package montecarlo

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

func drawNaive[T Float](b *block[T], l *layout) {
	if l.tilted {
		choicesNaive(b)
	}
	var numbers [64]float64 // uniform, and then normal
	keys, quasi := kernel.NewKeys(b.seed), min(len(b.keys)/scramblings, l.dimensions)
	for i := range b.len {
		path, z := b.first+uint64(i), b.normals[i*b.stride:][:l.dimensions]
		for d := range quasi {
			x := sobolDirections().coordinate(uint32(path/scramblings), d)
			z[d] = kernel.NormalQuantile(kernel.Scrambled[T](x, b.keys[d*scramblings+int(path%scramblings)]))
		}
		z = z[quasi:]
		for n := uint32(quasi / perBlock[T]()); len(z) > 0; z = z[min(len(z), len(numbers)):] {
			u := numbers[:0]
			for ; len(u) < min(len(z), len(numbers)); n++ {
				if w0, w1, w2, w3 := keys.Encrypt(n, 0, uint32(path), uint32(path>>32)); perBlock[T]() == 2 {
					u = append(u, kernel.Uniform64(w0, w1), kernel.Uniform64(w2, w3))
				} else {
					u = append(u, kernel.Uniform32(w0), kernel.Uniform32(w1), kernel.Uniform32(w2), kernel.Uniform32(w3))
				}
			}
			for k := 0; k < len(u); k += 2 {
				u[k] = kernel.Radius(u[k])
			}
			for k := 0; k < len(u); k += 2 {
				u[k], u[k+1] = kernel.OnCircle(u[k], u[k+1])
			}
			for k := range min(len(z), len(u)) {
				z[k] = T(u[k])
			}
		}
	}
}

func bridgeNaive[T Float](b *block[T], g *grid) {
	for i := range b.len {
		normals, dst := b.normals[i*b.stride:], b.bridged[i*b.stride:]
		copy(dst, normals[:g.factors])
		for k := range int(g.moves()) - 1 {
			left, right, near, far := dst[b.places[2*k]:], dst[b.places[2*k+1]:], b.splits[2*k], b.splits[2*k+1]
			for f, z := range normals[(k+1)*g.factors:][:g.factors] {
				left[f], right[f] = near*left[f]+far*z, far*left[f]-near*z
			}
		}
	}
}

func exp[T Float](x T) T { return T(math.Exp(float64(x))) }

// moveNaive returns the model's move in each step of path i, and sets its extra values.
func moveNaive[T Float](b *block[T], i int, normals []T, c *contract, lead, later []T) []T {
	var logarithm T
	if clear(b.state[:c.factors]); c.model == hestonModel {
		b.extra[0] = lead[walk.HestonVariance]
	}
	for step, p, moves := 0, lead, c.leadMoves; step < c.Steps; step, p, moves = step+1, later, c.laterMoves {
		if c.model == hestonModel {
			b.moves[step], b.extra[step+1] = 0, b.extra[step]
			for range moves {
				move, variance := kernel.HestonStep(p, b.extra[step+1], normals[0], normals[1])
				b.moves[step], b.extra[step+1], normals = b.moves[step]+move, variance, normals[2:]
			}
			continue
		}
		before := logarithm
		logarithm, b.extra[step+1] = kernel.BasketStep(c.combination, c.factors, b.state, normals[step*c.factors:], p, 1)
		b.moves[step] = logarithm - before
		for k := 0; k < c.factors && c.mode == walk.Record; k++ {
			prices, spot := b.prices[(k+1)*(c.Steps+1)*width+i:], p[k*(walk.StockLoadings+c.factors)+walk.StockSpot]
			prices[0], prices[(step+1)*width] = spot, spot*exp(b.state[k])
		}
	}
	return b.moves
}

// walkNaive follows one path at a time to its end.
func walkNaive[T Float](b *block[T], normals []T, c *contract, rule []T, p *[walk.Parameters]T, lead, later []T, spot float64) {
	for i := range b.len {
		moves := normals[i*b.stride:]
		if c.model != constantModel {
			moves = moveNaive(b, i, moves, c, lead, later)
		}
		if c.mode == walk.SumExp {
			b.endings[i] = averageNaive(c, moves[:c.Steps], p)
			continue
		}
		var x, sum, extreme, rebate, stop, date T
		alive, discount := T(1), p[walk.Discount]
		drift, diffusion := p[walk.FirstDrift], p[walk.FirstDiffusion]
		for step, z := range moves[:c.Steps] {
			before := x
			x += drift + diffusion*z
			drift, diffusion = p[walk.Drift], p[walk.Diffusion]
			sum += x
			switch c.mode {
			case walk.Extreme:
				extreme = max(extreme, p[walk.Side]*x)
			case walk.Record:
				b.prices[i], b.prices[(step+1)*width+i] = T(spot), T(spot)*exp(x)
			case walk.Watch, walk.Bridge, walk.LocalBridge:
				var chance T // of a hit in this step
				from, to := p[walk.Side]*(before-p[walk.Level]), p[walk.Side]*(x-p[walk.Level])
				if to <= 0 {
					chance = 1
				} else if c.mode == walk.Bridge && from > 0 {
					chance = exp(p[walk.Sharpness] * from * to)
				} else if c.mode == walk.LocalBridge && from > 0 {
					chance = exp(p[walk.Sharpness] * from * to / max(b.extra[step]+b.extra[step+1]+p[walk.Leverage]*(from+to), walk.LeastVariance))
				}
				rebate += alive * chance * discount
				alive *= 1 - chance
				discount *= p[walk.Decay]
			case walk.Boundary, walk.Regression:
				r, at := rule[step*walk.RuleFields:], x-p[walk.Level]
				if date == 0 && r[walk.RuleLow] < at && at < r[walk.RuleHigh] &&
					(c.mode == walk.Boundary || kernel.GainFromWaiting(r, at, b.extra[step+1]) < 0) {
					stop, date = x, r[walk.RuleDate]
				}
			}
		}

		e := pathSummary{last: math.Exp(float64(x))}
		switch {
		case c.Style.isBarrier():
			e.first, e.second = float64(alive), float64(rebate)
		case c.Style.isLookback():
			e.first = math.Exp(c.logarithm(float64(x), float64(extreme)))
		case c.Style.isAsian():
			e.first = math.Exp(c.logarithm(float64(x), float64(sum)))
		case c.exercisable():
			e.first, e.second = math.Exp(float64(stop)), float64(date)
		}
		b.endings[i] = e
	}
}

// averageNaive follows a path of an arithmetic Asian option, which adds up both its prices and their logarithms.
func averageNaive[T Float](c *contract, moves []T, p *[walk.Parameters]T) pathSummary {
	x := p[walk.FirstDrift] + p[walk.FirstDiffusion]*moves[0]
	logarithms, prices := x, exp(x)
	for _, z := range moves[1:] {
		x += p[walk.Drift] + p[walk.Diffusion]*z
		logarithms += x
		prices += exp(x)
	}
	return pathSummary{last: math.Exp(float64(x)), first: math.Exp(c.logarithm(float64(x), float64(logarithms))), second: float64(prices)}
}

func choicesNaive[T Float](b *block[T]) {
	keys := kernel.NewKeys(b.seed)
	for i := range b.len {
		path := b.first + uint64(i)
		b.choices[0][i], b.choices[1][i], _, _ = keys.Encrypt(choiceBlock&math.MaxUint32, choiceBlock>>32, uint32(path), uint32(path>>32))
	}
}

// tiltNaive shifts each path's normal numbers, and weighs the path by the ratio of the plain density to the mixture's.
func tiltNaive[T Float](b *block[T], normals []T, m *mixture, mirror float64) {
	for i := range b.len {
		own := m.choose(b.choices[0][i], b.choices[1][i])
		var x, extreme float64
		var logarithms [walk.MaxShifts]float64
		density := 1.0 // the sum of each component's, over the plain one
		for step, normal := range normals[i*b.stride:][:m.steps] {
			z := mirror*float64(normal) + own.at(step, extreme)
			b.shifted[i*b.stride+step] = T(z)
			for k, s := range m.shifts[:m.fixed] {
				shift := s.at(step, extreme)
				logarithms[k] += shift * (z - shift/2)
			}
			x += m.diffusion*z - m.diffusion*m.diffusion/2
			extreme = max(extreme, m.direction*(x+m.carry()*float64(step+1)))
			if m.wide {
				density += math.Exp(x) / float64(m.steps)
			}
		}
		for _, logarithm := range logarithms[:m.fixed] {
			density += math.Exp(logarithm)
		}
		b.weights[i] = float64(m.components()) / density
	}
}
