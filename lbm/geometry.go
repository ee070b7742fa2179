package lbm

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// A grid is the number of cells along each axis.
type grid [3]int

func (g grid) cells() int { return g[0] * g[1] * g[2] }

func (g grid) index(at [3]int) int { return at[0] + g[0]*(at[1]+g[1]*at[2]) }

func (g grid) position(cell int) [3]int {
	row := cell / g[0]
	return [3]int{cell - row*g[0], row % g[1], row / g[1]}
}

// neighbour returns the position one step along direction i, around the edges.
func (g grid) neighbour(at [3]int, i int) [3]int {
	for axis, size := range g {
		at[axis] += d3q19.C[i][axis]
		if at[axis] < 0 {
			at[axis] = size - 1
		} else if at[axis] == size {
			at[axis] = 0
		}
	}
	return at
}

// A geometry is the boundaries of a simulation, seen from its fluid cells.
type geometry[T Float] struct {
	grid
	kinds  []Cell
	driven []driven[T] // in order of cell

	drivenBefore []uint32 // how many of those lie before each multiple of indexCells
}

// A driven cell is a fluid cell beside a moving wall, an inlet or an outlet, which need more than plain bounce-back.
// The device reads this struct too.
type driven[T Float] struct {
	cell     uint32
	outlets  uint32         // bit i is set if population i comes from an outlet
	wallTerm populations[T] // what a moving boundary adds to each population that it reflects
}

func newGeometry[T Float](call *dev.Call, c *Config) geometry[T] {
	g := geometry[T]{grid: grid{c.NX, c.NY, c.NZ}}
	g.kinds = scratch.Slice[Cell](g.cells())
	copy(g.kinds, c.Cells)

	places := map[int]int{} // of cells in g.driven
	for cell, kind := range c.Cells {
		if kind == Fluid || kind == Solid {
			continue
		}
		at := g.position(cell)
		profile := c.profile(call, kind, at)
		for i := 1; i < d3q19.Q && call.OK(); i++ {
			fluid := g.index(g.neighbour(at, i))
			if g.kinds[fluid] != Fluid {
				continue
			}
			if _, ok := places[fluid]; !ok {
				places[fluid] = len(g.driven)
				g.driven = append(g.driven, driven[T]{cell: uint32(fluid)})
			}
			if d := &g.driven[places[fluid]]; kind == Outlet {
				d.outlets |= 1 << i
			} else {
				d.wallTerm[i] = T(wallTerm(call, profile, at, i))
			}
		}
		if !call.OK() {
			break
		}
	}
	slices.SortFunc(g.driven, func(a, b driven[T]) int { return cmp.Compare(a.cell, b.cell) })
	g.indexDriven()
	return g
}

// indexCells is the spacing of an index into the driven cells. It saves each task a binary search, whose probes
// would all miss the cache.
const indexCells = 256

func (g *geometry[T]) indexDriven() {
	g.drivenBefore = scratch.Slice[uint32](g.cells()/indexCells + 2)
	for n := range g.driven {
		g.drivenBefore[g.driven[n].cell/indexCells+1]++
	}
	for n := 1; n < len(g.drivenBefore); n++ {
		g.drivenBefore[n] += g.drivenBefore[n-1]
	}
}

// drivenNear returns the driven cells from first to end, and perhaps a few on either side, without reading any.
func (g *geometry[T]) drivenNear(first, end int) []driven[T] {
	return g.driven[g.drivenBefore[first/indexCells]:g.drivenBefore[(end-1)/indexCells+1]]
}

// nonFluid is the link mask of a cell that holds no fluid.
const nonFluid = 1

// links returns a link mask for each cell. A fluid cell's has bit i set if population i bounces back from a
// boundary.
func (g *geometry[T]) links() []uint32 {
	links := scratch.Slice[uint32](g.cells())
	for cell, kind := range g.kinds {
		if kind == Fluid {
			continue
		}
		links[cell] = nonFluid
		at := g.position(cell)
		for i := 1; i < d3q19.Q; i++ {
			if next := g.index(g.neighbour(at, i)); g.kinds[next] == Fluid {
				links[next] |= 1 << i
			}
		}
	}
	return links
}

// kindBytes returns the kinds as plain bytes.
func (g *geometry[T]) kindBytes() []byte { return unsafe.Slice((*byte)(&g.kinds[0]), len(g.kinds)) }

type namedProfile struct {
	name     string
	velocity Profile
}

func (c *Config) profile(call *dev.Call, kind Cell, at [3]int) (p namedProfile) {
	switch kind {
	case Outlet:
		return p
	case MovingWall:
		p = namedProfile{"WallVelocity", c.WallVelocity}
	case Inlet:
		p = namedProfile{"InletVelocity", c.InletVelocity}
	default:
		call.Invalid("Cells holds %d at %v; use Fluid, Solid, MovingWall, Inlet or Outlet", kind, at)
	}
	if p.velocity == nil {
		call.Invalid("%s is nil, and the cell at %v needs it; set it, or make the cell Solid", p.name, at)
	}
	return p
}

// wallTerm returns what the moving boundary cell at the given position adds to the population that it sends along i.
func wallTerm(call *dev.Call, p namedProfile, at [3]int, i int) float64 {
	var surface [3]float64
	for axis, c := range d3q19.C[i] {
		surface[axis] = float64(at[axis]) + float64(c)/2
	}
	u := p.velocity(surface[0], surface[1], surface[2])
	if !(norm(u) <= MaxSpeed) {
		call.Invalid("%s is %v at %v; %s", p.name, u, surface, speedAdvice)
	}
	return 6 * d3q19.W[i] * along(i, u)
}

const speedAdvice = "keep speeds at most 0.3 in lattice units, by a shorter time step (see NewUnits)"

// drivenFrom returns the driven cells from the given cell on.
func (g *geometry[T]) drivenFrom(cell int) []driven[T] {
	first, _ := slices.BinarySearchFunc(g.drivenNear(cell, cell+1), uint32(cell), func(d driven[T], cell uint32) int {
		return cmp.Compare(d.cell, cell)
	})
	return g.driven[int(g.drivenBefore[cell/indexCells])+first:]
}
