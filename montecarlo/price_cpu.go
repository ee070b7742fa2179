package montecarlo

import (
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/machine"
)

// callSteps is the number of steps in one assembly call, which takes 20 µs at most.
const callSteps = 256

// walkCPU moves all 64 paths together, a row of normal numbers at a time.
func walkCPU[T Float](isa machine.ISA, b *block[T], normals []T, c *contract, p *[walk.Parameters]T, spot float64) {
	var state [walk.Rows * width]T
	x, first, second := state[:width], state[walk.First*width:][:width], state[walk.Second*width:]
	if c.Style.isBarrier() {
		for i := range first {
			first[i] = 1
		}
	}
	for step := 0; step < c.Steps; step += callSteps {
		steps := min(callSteps, c.Steps-step)
		rows := normals[step*width:][:steps*width]
		if c.mode == walk.Record {
			rows = b.prices[(step+1)*width:][:copy(b.prices[(step+1)*width:], rows)]
		} else if c.Style.isBarrier() {
			p[walk.Discount] = T(c.discountIn(step))
		}
		kernel.Walk(isa, c.mode, steps, rows, state[:], p[:])
		if c.mode == walk.Record {
			kernel.Exp(isa, rows)
			vector.Scale(isa, T(spot), rows, rows)
		}
	}
	if c.mode == walk.Record {
		for i := range width {
			b.prices[i] = T(spot)
		}
	}

	if c.Style.isAsian() || c.Style.isLookback() {
		for i, tally := range first {
			first[i] = T(c.logarithm(float64(x[i]), float64(tally)))
		}
		kernel.Exp(isa, first)
	}
	kernel.Exp(isa, x)
	for i := range b.endings {
		b.endings[i] = pathSummary{float64(x[i]), float64(first[i]), float64(second[i])}
	}
}

func choicesCPU[T Float](isa machine.ISA, b *block[T], words []uint32, seed, first uint64) {
	var c counters
	for column := range width {
		c.set(column, choiceBlock, first+uint64(column))
	}
	keys := kernel.NewKeys(seed)
	kernel.Philox(isa, 1, words, c[:], 0, 0, keys[:])
	copy(b.choices[0][:], words)
	copy(b.choices[1][:], words[width:])
}

// tiltCPU fills the block's shifted normal numbers and its weights.
func tiltCPU[T Float](isa machine.ISA, b *block[T], m *mixture, mirror float64) {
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
		kernel.Tilt(isa, wide, min(callSteps, m.steps-step), b.shifted[step*width:], b.normals[step*width:], state[:], p[:])
	}

	densities := state[walk.TiltDensities*width:][:m.fixed*width]
	kernel.Exp(isa, densities)
	perStep := 1 / float64(m.steps)
	for i := range b.weights {
		density := 1 + perStep*float64(state[walk.TiltSumExp*width+i])
		for k := range m.fixed {
			density += float64(densities[k*width+i])
		}
		b.weights[i] = float64(m.components()) / density
	}
}
