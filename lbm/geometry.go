package lbm

import (
	"cmp"
	"iter"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A geometry is the boundaries of a simulation, seen from its fluid cells. Every population that would come from a
// cell without fluid first bounces back. The lists here say which of them are then corrected.
type geometry[T Float] struct {
	grid
	slab
	kinds []Cell

	driven     []driven[T] // in order of cell
	drivenRows rowIndex

	// The links whose wall is less, or more, than half-way. Each has the share that it takes of another population.
	near, far linkList[T]

	// The links that a Slip wall reflects along it. Each has the place in the list of the one that it swaps with.
	slip linkList[uint32]

	layer absorbingLayer
}

// A cellFunc returns the kind of a cell of the whole grid.
type cellFunc = func(x, y, z int) Cell

// newGeometry finds all but the absorbing layer. The kinds come from cell if it is set. c has the slab's sizes.
func newGeometry[T Float](call *dev.Call, c *Config, place slab, cell cellFunc) geometry[T] {
	g := geometry[T]{grid: grid{c.NX, c.NY, c.NZ}, slab: place}
	g.kinds = scratch.Slice[Cell](g.cells())
	copy(g.kinds, c.Cells)
	for row := 0; cell != nil && row < g.rows(); row++ {
		at := g.global(g.position(row * c.NX))
		for x := range c.NX {
			g.kinds[row*c.NX+x] = cell(x, at[1], at[2])
		}
	}
	highest := slices.Max(g.kinds)
	for n := 0; highest > Solid && n < len(g.kinds); n++ {
		if g.kinds[n] > Solid && !g.checkCell(call, c, n) {
			return g
		}
	}
	if highest > Solid {
		g.findDriven(call, c)
		g.findSlip()
	}
	if c.WallDistance != nil && call.OK() {
		g.findCurved(call, c.WallDistance)
	}
	return g
}

func (g *geometry[T]) checkCell(call *dev.Call, c *Config, cell int) bool {
	if kind := g.kinds[cell]; kind > Slip {
		call.Invalid("Cells holds %d at %v; use Fluid, Solid, MovingWall, Inlet, Outlet or Slip", kind, g.global(g.position(cell)))
	} else if p := c.profile(kind); p.name != "" && p.velocity == nil {
		call.Invalid("%s is nil, and the cell at %v needs it; set it, or make the cell Solid", p.name, g.global(g.position(cell)))
	}
	return call.OK()
}

// A link is a population that a fluid cell would get from a cell without fluid. The device reads this struct too.
type link struct {
	cell uint32
	code uint32 // as slotCode packs it
}

// slotCode packs a direction, and the ends of its row that a cell is on, into an index of [rowOffsets.byCode].
func slotCode(e edges, i int) uint32 { return uint32(e&rowEnds)<<5 | uint32(i) }

func (g grid) link(at [3]int, i int) link {
	return link{uint32(g.index(at)), slotCode(endsOf(at[0], g[0]), i)}
}

func (l link) direction() int { return int(l.code & 31) }

// reversed returns the opposite population of the same cell.
func (l link) reversed() link { return link{l.cell, (l.code - 1) ^ 1 + 1} }

func compareLinks(a, b link) int {
	return cmp.Or(cmp.Compare(a.cell, b.cell), cmp.Compare(a.code, b.code))
}

// A linkList is links in order, with a value for each.
type linkList[V any] struct {
	links  []link
	values []V
	rows   rowIndex
}

// newLinkList sorts the links, and gives each a zero value.
func newLinkList[V any](g grid, links []link) linkList[V] {
	slices.SortFunc(links, compareLinks)
	rows := g.indexRows(len(links), func(n int) uint32 { return links[n].cell })
	return linkList[V]{links, scratch.Slice[V](len(links)), rows}
}

// find returns the place of a link that is in the list.
func (l *linkList[V]) find(wanted link) int {
	n, _ := slices.BinarySearchFunc(l.links, wanted, compareLinks)
	return n
}

// between returns the part of the list that lies in the rows from first to end.
func (l *linkList[V]) between(first, end int) ([]link, []V) {
	lo, hi := l.rows.between(first, end)
	return l.links[lo:hi], l.values[lo:hi]
}

// A source is the cell that a link's population comes from, and the direction in which it leaves there.
type source struct {
	at        [3]int
	kind      Cell
	direction int
}

// sourceOf returns a link's source. A flat Slip wall is a mirror, so the source of a link that meets one at a slant is
// the next cell along the wall.
func (g *geometry[T]) sourceOf(l link) source {
	at, i := g.position(int(l.cell)), l.direction()
	return g.mirrored(g.neighbour(at, d3q19.Opposite(i)), i)
}

// mirrored returns the source of what the cell at the given position sends along i.
func (g *geometry[T]) mirrored(at [3]int, i int) source {
	s := source{at, g.kinds[g.index(at)], i}
	if s.kind != Slip {
		return s
	}
	var sides [2]source // the two cells that a diagonal link passes between
	n := 0
	for axis, c := range d3q19.C[i] {
		if c != 0 {
			side := at
			side[axis] = wrap(at[axis]+c, g.grid[axis])
			sides[n] = source{side, g.kinds[g.index(side)], d3q19.Mirrored(i, axis)}
			n++
		}
	}
	switch {
	case n == 1 || (sides[0].kind == Slip) == (sides[1].kind == Slip): // head-on, or at a corner
		return s
	case sides[0].kind == Slip:
		return sides[1]
	}
	return sides[0]
}

// linksFrom yields the own cells' links whose source is of one of the kinds, in order of the cells that they point away
// from. With Fluid, it also yields the ghosts' links whose source is an own cell.
func (g *geometry[T]) linksFrom(kinds ...Cell) iter.Seq2[link, source] {
	return func(yield func(link, source) bool) {
		for cell, kind := range g.kinds {
			if kind == Fluid || kind != Slip && !slices.Contains(kinds, kind) {
				continue
			}
			at := g.position(cell)
			for i := 1; i < d3q19.Q; i++ {
				next := g.neighbour(at, i)
				if g.kinds[g.index(next)] != Fluid {
					continue
				}
				from := g.mirrored(at, i)
				concerned := g.owns(next[2]) || from.kind == Fluid && g.owns(from.at[2])
				if concerned && slices.Contains(kinds, from.kind) && !yield(g.link(next, i), from) {
					return
				}
			}
		}
	}
}

// nonFluid is the link mask of a cell that holds no fluid.
const nonFluid = 1

// linkMasks returns a link mask for each cell. A fluid cell's has bit i set if population i bounces back from a
// boundary.
func (g *geometry[T]) linkMasks() []uint32 {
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

// kindBytes returns the own cells' kinds as plain bytes.
func (g *geometry[T]) kindBytes() []byte { return mem.Cast[byte](g.ownKinds()) }
