package lbm

import (
	"cmp"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// A driven cell is a fluid cell beside a moving wall, an inlet or an outlet. The device reads this struct too.
type driven[T Float] struct {
	cell uint32

	// Bit i is set if population i comes from such a boundary.
	outlets, inlets, walls uint32

	wallTerm populations[T] // what an inlet or a moving wall adds to each population that it reflects
}

// term returns what is added to population i while the inlets have the given share of their speed.
func (d *driven[T]) term(i int, ramp T) T {
	if d.inlets>>i&1 != 0 {
		return ramp * d.wallTerm[i]
	}
	return d.wallTerm[i]
}

func (g *geometry[T]) findDriven(call *dev.Call, c *Config) {
	places := map[uint32]int{} // of cells in g.driven
	for l, from := range g.linksFrom(MovingWall, Inlet, Outlet) {
		if _, ok := places[l.cell]; !ok {
			places[l.cell] = len(g.driven)
			g.driven = scratch.Append(g.driven, driven[T]{cell: l.cell})
		}
		d, i := &g.driven[places[l.cell]], l.direction()
		switch from.kind {
		case Outlet:
			d.outlets |= 1 << i
			continue
		case Inlet:
			d.inlets |= 1 << i
		default:
			d.walls |= 1 << i
		}
		from.at = g.global(from.at)
		if d.wallTerm[i] = T(wallTerm(call, c.profile(from.kind), from)); !call.OK() {
			return
		}
	}
	slices.SortFunc(g.driven, func(a, b driven[T]) int { return cmp.Compare(a.cell, b.cell) })
	g.drivenRows = g.indexRows(len(g.driven), func(n int) uint32 { return g.driven[n].cell })
}

// drivenAt returns the record of a driven cell.
func (g *geometry[T]) drivenAt(cell uint32) *driven[T] {
	n, _ := slices.BinarySearchFunc(g.driven, cell, func(d driven[T], cell uint32) int { return cmp.Compare(d.cell, cell) })
	return &g.driven[n]
}

type namedProfile struct {
	name     string
	velocity Profile
}

// profile returns the profile that a kind of cell needs, or else the zero value.
func (c *Config) profile(kind Cell) namedProfile {
	switch kind {
	case MovingWall:
		return namedProfile{"WallVelocity", c.WallVelocity}
	case Inlet:
		return namedProfile{"InletVelocity", c.InletVelocity}
	}
	return namedProfile{}
}

// wallTerm returns what a moving boundary adds to the population that it sends.
func wallTerm(call *dev.Call, p namedProfile, from source) float64 {
	var surface [3]float64
	for axis, c := range d3q19.C[from.direction] {
		surface[axis] = float64(from.at[axis]) + float64(c)/2
	}
	u := p.velocity(surface[0], surface[1], surface[2])
	if !(norm(u) <= MaxSpeed) {
		call.Invalid("%s is %v at %v; %s", p.name, u, surface, speedAdvice)
	}
	return 6 * d3q19.W[from.direction] * along(from.direction, u)
}

const speedAdvice = "keep speeds at most 0.3 in lattice units, by a shorter time step (see NewUnits)"
