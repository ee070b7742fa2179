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

// An outflow is what one slab's inlets and outlets add to the layer's stream.
type outflow struct {
	mass exactSum // that the inlets add in a step
	area int      // of the outlets

	// The first outlet, and the first that faces another way. A direction of 0 means none.
	outlets [2]source
}

// lastAlongAxis is the last direction that is no diagonal.
const lastAlongAxis = 6

func (g *geometry[T]) findOutflow() (o outflow) {
	for n := range g.driven {
		for i, term := range &g.driven[n].wallTerm {
			if g.driven[n].inlets>>i&1 != 0 {
				o.mass.add(float64(term))
			}
		}
	}
	for l, from := range g.linksFrom(Outlet) {
		if l.direction() <= lastAlongAxis {
			o.area++
			o.note(source{at: g.global(from.at), direction: l.direction()})
		}
	}
	return o
}

func (o *outflow) note(outlet source) {
	if o.outlets[0].direction == 0 {
		o.outlets[0] = outlet
	} else if o.outlets[1].direction == 0 && outlet.direction != o.outlets[0].direction {
		o.outlets[1] = outlet
	}
}

func (o *outflow) join(other *outflow) {
	o.mass.join(other.mass)
	o.area += other.area
	o.note(other.outlets[0])
	o.note(other.outlets[1])
}

// findLayer is given the whole grid's outflow and, for a slab, its cells.
func (g *geometry[T]) findLayer(call *dev.Call, thickness int, o outflow, cell cellFunc) {
	inward, speed := o.outlets[0].direction, o.mass.value()/float64(o.area)
	if other := o.outlets[1]; other.direction != 0 {
		call.Invalid("OutletLayer needs outlets that face one way, and the one at %v faces %v, not %v; make the others Slip or Inlet",
			other.at, d3q19.C[other.direction], d3q19.C[inward])
		return
	}
	if o.area == 0 {
		call.Invalid("OutletLayer is %d, and no Outlet cell lies beside the fluid; add some, or set it to 0", thickness)
		return
	}
	codes := scratch.Clone(mem.Cast[int8](g.kinds))
	fill := func(at [3]int, depth int) {
		for ; depth > 0 && g.owns(at[2]) && g.kinds[g.index(at)] == Fluid; depth-- {
			codes[g.index(at)] = -int8(math.Ceil(fullDepth * (float64(depth) / float64(thickness))))
			at = g.neighbour(at, inward)
		}
		if g.kinds[g.index(at)] == Inlet && call.OK() {
			call.Invalid("OutletLayer is %d, which reaches the inlet at %v; make it thinner", thickness, g.global(at))
		}
	}
	for l := range g.linksFrom(Outlet) {
		if l.direction() == inward {
			fill(g.position(int(l.cell)), thickness)
		}
	}
	if step := d3q19.C[inward][2]; step != 0 && g.ghosts > 0 {
		g.continueLayer(thickness, step, cell, fill)
	}
	if math.Abs(speed) > MaxSpeed*(1+1e-6) {
		call.Invalid("OutletLayer's stream would have a speed of %.3g; widen the outlet, or %s", speed, speedAdvice)
	}
	g.layer = absorbingLayer{codes: codes, damping: min(layerStrength/float64(thickness), maxShare) / (fullDepth * fullDepth)}
	for axis, c := range d3q19.C[inward] {
		g.layer.velocity[axis] = -float64(c) * speed
	}
}

// continueLayer fills the part of a layer along z whose outlet lies in another slab, or beyond that.
func (g *geometry[T]) continueLayer(thickness, step int, cell cellFunc, fill func(at [3]int, depth int)) {
	entry := g.ghosts
	if step < 0 {
		entry = g.ownPlanes()
	}
	for n := range g.planeCells() {
		at := g.position(entry*g.planeCells() + n)
		for back := 1; back <= min(thickness, g.allPlanes); back++ {
			kind := cell(at[0], at[1], g.global([3]int{2: entry - back*step})[2])
			if kind == Outlet {
				fill(at, thickness+1-back)
			}
			if kind != Fluid {
				break
			}
		}
	}
}

// codes returns what the CPU's kernels know of each cell: 0 for fluid, more for none, and less in the absorbing layer.
func (g *geometry[T]) codes() []int8 {
	if g.layer.codes != nil {
		return g.layer.codes
	}
	return mem.Cast[int8](g.kinds)
}
