package lbm

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// An absorbingLayer moves the populations of its cells, before each collision, toward those of a uniform stream.
// It damps the density and the momentum at one rate, so a sound wave that meets it head-on is not reflected.
type absorbingLayer struct {
	codes    []int8     // each cell's kind, or in the layer minus its depth; nil if there is no layer
	damping  float64    // times the square of the depth, the share of the stream that a cell takes in a step
	velocity [3]float64 // of the stream
}

const (
	fullDepth = math.MaxInt8 // the depth beside the outlet, however thick the layer is

	// layerStrength is the share beside the outlet times the layer's thickness. Sound that crosses the layer and
	// returns is then weaker by exp(-2·layerStrength/√3), which is a thousandth.
	layerStrength = 6
	maxShare      = 0.5
)

func (g *geometry[T]) findLayer(call *dev.Call, thickness int) {
	const lastAlongAxis = 6
	codes := scratch.Clone(mem.Cast[int8](g.kinds))
	inward, area := 0, 0
	for l, from := range g.linksFrom(Outlet) {
		i := l.direction()
		if i > lastAlongAxis {
			continue
		}
		if inward != 0 && i != inward {
			call.Invalid("OutletLayer needs outlets that face one way, and the one at %v faces %v, not %v; make the others Slip or Inlet",
				from.at, d3q19.C[i], d3q19.C[inward])
			return
		}
		inward, area = i, area+1
		at := g.position(int(l.cell))
		for depth := thickness; depth > 0 && g.kinds[g.index(at)] == Fluid; depth-- {
			codes[g.index(at)] = -int8(math.Ceil(fullDepth * (float64(depth) / float64(thickness))))
			at = g.neighbour(at, i)
		}
		if g.kinds[g.index(at)] == Inlet {
			call.Invalid("OutletLayer is %d, which reaches the inlet at %v; make it thinner", thickness, at)
			return
		}
	}
	if area == 0 {
		call.Invalid("OutletLayer is %d, and no Outlet cell lies beside the fluid; add some, or set it to 0", thickness)
		return
	}
	speed := g.inflow() / float64(area)
	if math.Abs(speed) > MaxSpeed*(1+1e-6) {
		call.Invalid("OutletLayer's stream would have a speed of %.3g; widen the outlet, or %s", speed, speedAdvice)
	}
	g.layer = absorbingLayer{codes: codes, damping: min(layerStrength/float64(thickness), maxShare) / (fullDepth * fullDepth)}
	for axis, c := range d3q19.C[inward] {
		g.layer.velocity[axis] = -float64(c) * speed
	}
}

// inflow returns the mass that the inlets add in a step.
func (g *geometry[T]) inflow() (mass float64) {
	for n := range g.driven {
		for i, term := range &g.driven[n].wallTerm {
			if g.driven[n].inlets>>i&1 != 0 {
				mass += float64(term)
			}
		}
	}
	return mass
}

// codes returns what the CPU's kernels know of each cell: 0 for fluid, more for none, and less in the absorbing layer.
func (g *geometry[T]) codes() []int8 {
	if g.layer.codes != nil {
		return g.layer.codes
	}
	return mem.Cast[int8](g.kinds)
}
