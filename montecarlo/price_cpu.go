package montecarlo

import (
	"math/bits"

	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
)

// callSteps is the number of steps in one assembly call, which takes 20 µs at most, or 100 for Heston's model.
const callSteps = 256

func drawCPU[T Float](b *block[T], l *layout) {
	if l.tilted {
		choicesCPU(b)
	}
	quasi := len(b.keys) / scramblings
	if quasi > 0 {
		sobolCPU(b, min(quasi, l.dimensions))
	}
	if per := perBlock[T](); l.dimensions > quasi {
		normalsCPU(b.isa, b.normals[quasi*width:mem.CeilDiv(l.dimensions, per)*per*width], b.words, b.seed, b.first, quasi/per)
	}
}

// sobolCPU fills the first rows of normal numbers from consecutive points.
func sobolCPU[T Float](b *block[T], rows int) {
	v, point := sobolDirections(), uint32(b.first/scramblings)
	const points = width / scramblings
	coordinates := b.words[:points*rows]
	clear(coordinates)
	for gray := point ^ point>>1; gray != 0; gray &= gray - 1 {
		for d, number := range v[bits.TrailingZeros32(gray)][:rows] {
			coordinates[points*d] ^= number
		}
	}
	for k := 1; k < points; k++ {
		for d, number := range v[bits.TrailingZeros32(point+uint32(k))%sobolBits][:rows] {
			coordinates[points*d+k] = coordinates[points*d+k-1] ^ number
		}
	}
	const run = 16 // rows that stay in the L1 cache
	for d := 0; d < rows; d += run {
		kernel.Scramble(b.isa, min(run, rows-d), b.normals[d*width:], coordinates[points*d:], b.keys[d*scramblings:])
		kernel.Quantile(b.isa, min(run, rows-d), b.normals[d*width:], kernel.QuantileFit[T]())
	}
	if skip := int(b.first % scramblings); skip > 0 {
		copy(b.normals, b.normals[skip:rows*width])
	}
}

func bridgeCPU[T Float](b *block[T], g *grid) {
	row, splits, run := g.factors*width, int(g.moves())-1, max(4*callSteps/g.factors, 1)
	copy(b.bridged, b.normals[:row])
	for k := 0; k < splits; k += run {
		kernel.Split(b.isa, min(run, splits-k), g.factors, b.bridged, b.normals[(k+1)*row:], b.places[2*k:], b.splits[2*k:])
	}
}

func fillRow[T Float](row []T, x T) {
	for i := range row[:width] {
		row[i] = x
	}
}

// moveCPU returns a row of the model's moves for each step, and sets the extra rows.
func moveCPU[T Float](b *block[T], normals []T, c *contract, lead, later []T) []T {
	if c.model == hestonModel {
		hestonCPU(b, normals, c, lead, later)
	} else {
		basketCPU(b, normals, c, lead, later)
	}
	return b.moves
}

func hestonCPU[T Float](b *block[T], normals []T, c *contract, lead, later []T) {
	reachesZero := 0
	if c.Stock.Heston.reachesZero() {
		reachesZero = 1
	}
	advance := func(from, to int, p []T) {
		for m := from; m < to; m += callSteps {
			kernel.Heston(b.isa, reachesZero, min(callSteps, to-m), b.moves[m*width:], b.extra[m*width:], normals[2*m*width:], p, kernel.TailFit[T]())
		}
	}
	moves := int(c.moves())
	fillRow(b.extra, lead[walk.HestonVariance])
	advance(0, c.leadMoves, lead)
	advance(c.leadMoves, moves, later)

	// Each step takes the sum of its moves, and the variance after the last.
	for step, from, to := 0, 0, c.leadMoves; moves > c.Steps && step < c.Steps; step, from, to = step+1, to, to+c.laterMoves {
		sum := b.moves[step*width:][:width]
		copy(sum, b.moves[from*width:])
		for m := from + 1; m < to; m++ {
			vector.Axpy(b.isa, 1, b.moves[m*width:][:width], sum)
		}
		copy(b.extra[(step+1)*width:][:width], b.extra[to*width:])
	}
}

func basketCPU[T Float](b *block[T], normals []T, c *contract, lead, later []T) {
	n, series := c.factors, (c.Steps+1)*width
	clear(b.state[:(n+1)*width])
	for step, p := 0, lead; step < c.Steps; step, p = step+1, later {
		kernel.Basket(b.isa, c.combination, n, b.moves[step*width:], b.extra[(step+1)*width:], normals[step*n*width:], b.state, p)
		for k := 0; k < n && c.mode == walk.Record; k++ {
			prices, spot := b.prices[(k+1)*series:], p[k*(walk.StockLoadings+n)+walk.StockSpot]
			if step == 0 {
				fillRow(prices, spot)
			}
			row := prices[(step+1)*width:][:width]
			copy(row, b.state[(k+1)*width:])
			kernel.Exp(b.isa, row)
			vector.Scale(b.isa, spot, row, row)
		}
	}
}

// walkCPU moves all 64 paths together, a row of normal numbers at a time.
func walkCPU[T Float](b *block[T], normals []T, c *contract, rule []T, p *[walk.Parameters]T, spot float64) {
	var state [walk.Rows * width]T
	x, first, second := state[:width], state[walk.First*width:][:width], state[walk.Second*width:]
	if c.Style.isBarrier() {
		fillRow(first, 1)
	}
	step := 0
	if c.late {
		lead := *p
		lead[walk.Drift], lead[walk.Diffusion] = p[walk.FirstDrift], p[walk.FirstDiffusion]
		kernel.Walk(b.isa, c.mode, 1, normals, nil, nil, state[:], lead[:])
		step++
	}
	for ; step < c.Steps; step += callSteps {
		steps := min(callSteps, c.Steps-step)
		rows := normals[step*width:][:steps*width]
		if c.mode == walk.Record {
			rows = b.prices[(step+1)*width:][:copy(b.prices[(step+1)*width:], rows)]
		} else if c.Style.isBarrier() {
			p[walk.Discount] = T(c.discountIn(step))
		}
		var extra []T
		if c.model != constantModel {
			extra = b.extra[step*width:]
		}
		kernel.Walk(b.isa, c.mode, steps, rows, extra, rule[min(step*walk.RuleFields, len(rule)):], state[:], p[:])
		if c.mode == walk.Record {
			kernel.Exp(b.isa, rows)
			vector.Scale(b.isa, T(spot), rows, rows)
		}
	}
	if c.mode == walk.Record {
		fillRow(b.prices, T(spot))
		return
	}

	if c.Style.isAsian() || c.Style.isLookback() || c.exercisable() {
		for i, tally := range first {
			first[i] = T(c.logarithm(float64(x[i]), float64(tally)))
		}
		kernel.Exp(b.isa, first)
	}
	kernel.Exp(b.isa, x)
	for i := range b.endings {
		b.endings[i] = pathSummary{float64(x[i]), float64(first[i]), float64(second[i])}
	}
}

func choicesCPU[T Float](b *block[T]) {
	var c counters
	for column := range width {
		c.set(column, choiceBlock, b.first+uint64(column))
	}
	keys := kernel.NewKeys(b.seed)
	kernel.Philox(b.isa, 1, b.words, c[:], 0, 0, keys[:])
	copy(b.choices[0][:], b.words)
	copy(b.choices[1][:], b.words[width:])
}

// tiltCPU fills the block's shifted normal numbers and its weights.
func tiltCPU[T Float](b *block[T], normals []T, m *mixture, mirror float64) {
	var state [walk.TiltRows * width]T
	for i := range width {
		for field, v := range shiftFields[T](m.choose(b.choices[0][i], b.choices[1][i])) {
			state[field*width+i] = v
		}
	}
	var p [walk.TiltParameters]T
	p[walk.TiltMirror], p[walk.TiltDiffusion] = T(mirror), T(m.diffusion)
	p[walk.TiltCarry], p[walk.TiltDirection] = T(m.carry()), T(m.direction)
	for k, s := range m.shifts[:m.fixed] {
		*(*[walk.ShiftFields]T)(p[walk.TiltShifts+k*walk.ShiftFields:]) = shiftFields[T](s)
	}
	wide := m.components() - m.fixed - 1
	for step := 0; step < m.steps; step += callSteps {
		p[walk.TiltStep] = T(step)
		kernel.Tilt(b.isa, wide, min(callSteps, m.steps-step), b.shifted[step*width:], normals[step*width:], state[:], p[:])
	}

	densities := state[walk.TiltDensities*width:][:m.fixed*width]
	kernel.Exp(b.isa, densities)
	perStep := 1 / float64(m.steps)
	for i := range b.weights {
		density := 1 + perStep*float64(state[walk.TiltSumExp*width+i])
		for k := range m.fixed {
			density += float64(densities[k*width+i])
		}
		b.weights[i] = float64(m.components()) / density
	}
}
