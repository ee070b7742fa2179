package montecarlo

import (
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// The naive and CPU backends take 64 paths at a time, through these stages: the normal numbers, made once for the
// whole book; with Sobol, a Brownian bridge; the shifts of importance sampling, or the moves of a model; and the walk.
// The CPU has a row for each step of all the paths. The naive backend takes the paths one by one, each stride long.

// A layout is what a block must have room for.
type layout struct {
	dimensions, moves int // of the longest paths
	model, prices     int // the most parameters of a move, and prices for a payoff of the user's
	factors           int
	sobol, tilted     bool
}

func (l *layout) include(c *contract) {
	l.dimensions, l.factors, l.tilted = max(l.dimensions, c.dimensions()), max(l.factors, c.factors), l.tilted || c.tilted()
	if c.model != constantModel {
		l.moves, l.model = max(l.moves, int(c.moves())), max(l.model, c.modelLen())
	}
	if c.mode == walk.Record {
		l.prices = max(l.prices, c.pricesLen())
	}
}

// A block is up to 64 paths under simulation.
type block[T Float] struct {
	naive   bool
	isa     machine.ISA
	seed    uint64
	keys    []uint32  // of Sobol's scramblings; nil for random numbers
	baskets []float64 // the book's tables
	words   []uint32  // for the generator

	first   uint64
	len     int
	stride  int
	normals []T

	// The plan of a bridge, and what it has made of the normal numbers, each with the grid that it is for.
	places              []int32
	splits, bridged     []T
	planned, bridgedFor grid

	// For importance sampling: each path's two words that choose its component, and the result for one contract.
	choices [2][width]uint32
	shifted []T // laid out like normals
	weights [width]float64

	// A model's parameters, its state, and for each step its move and its extra value. The extra ones start today.
	parameters, state, moves, extra []T

	prices, paid []T // for a payoff of the user's
	endings      [width]pathSummary
}

// carve divides memory among the block's slices, and returns how much they take. With none it only counts.
func (b *block[T]) carve(l *layout, memory []T) (n int) {
	take := func(wanted bool, length int) []T {
		if !wanted {
			return nil
		}
		start := n
		if n += (length + width - 1) &^ (width - 1); memory == nil {
			return nil
		}
		return memory[start:][:length:length]
	}
	b.stride = l.dimensions
	b.normals = take(true, (l.dimensions+3)&^3*width) // they come four at a time
	b.splits, b.bridged, b.shifted = take(l.sobol, 2*l.dimensions), take(l.sobol, l.dimensions*width), take(l.tilted, l.dimensions*width)
	b.parameters, b.state = take(l.model > 0, 2*l.model), take(l.model > 0, (l.factors+1)*width)
	b.moves, b.extra = take(l.model > 0, l.moves*width), take(l.model > 0, (l.moves+1)*width)
	b.prices, b.paid = take(l.prices > 0, l.prices), take(l.prices > 0, width)
	return n
}

// borrowWords gives the block its memory for integers, which the caller puts back.
func (b *block[T]) borrowWords(l *layout) scratch.Block[uint32] {
	n := runGroups * groupWords
	if l.sobol {
		n += 2 * l.dimensions
	}
	words := scratch.Get[uint32](n)
	b.words, b.places = words.S[:runGroups*groupWords], mem.Cast[int32](words.S[runGroups*groupWords:])
	return words
}

// draw makes the normal numbers of so many paths from first on. With Sobol, they do not pass the end of a row of points.
func (b *block[T]) draw(l *layout, first uint64, paths int) {
	b.first, b.len, b.bridgedFor = first, paths, grid{}
	if b.naive {
		drawNaive(b, l)
	} else {
		drawCPU(b, l)
	}
}

// normalsOn returns the normal numbers of a grid's moves.
func (b *block[T]) normalsOn(g *grid) []T {
	if b.keys == nil || g.moves() == 1 {
		return b.normals
	}
	if b.planned != *g {
		b.planned = *g
		planBridge(b.places, b.splits, g)
	}
	if b.bridgedFor != *g {
		if b.bridgedFor = *g; b.naive {
			bridgeNaive(b, g)
		} else {
			bridgeCPU(b, g)
		}
	}
	return b.bridged
}

// tilt returns the normal numbers of importance sampling, and sets the weights.
func (b *block[T]) tilt(normals []T, m *mixture, mirror float64) []T {
	if b.naive {
		tiltNaive(b, normals, m, mirror)
	} else {
		tiltCPU(b, normals, m, mirror)
	}
	return b.shifted
}

// walk follows the paths of one scenario, and sets their endings or their prices.
func (b *block[T]) walk(normals []T, c *contract, rule []T, s scenario, mirror float64) {
	p := parameters[T](c, s, mirror)
	var lead, later []T
	if c.model != constantModel {
		lead, later = modelParameters(b.parameters, &c.process, b.baskets, s, mirror)
	}
	if b.naive {
		walkNaive(b, normals, c, rule, &p, lead, later, s.spot)
		return
	}
	if c.model != constantModel {
		normals = moveCPU(b, normals, c, lead, later)
	}
	walkCPU(b, normals, c, rule, &p, s.spot)
}
