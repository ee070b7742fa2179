package lbm

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// findSlip lists the links that a Slip wall reflects from one fluid cell to the next. They come in pairs, one each way,
// so specular reflection is bounce-back followed by a swap of the two.
func (g *geometry[T]) findSlip() {
	var links []link
	for l := range g.linksFrom(Fluid) {
		links = scratch.Append(links, l)
	}
	g.slip = newLinkList[uint32](g.grid, links)
	for n, l := range g.slip.links {
		from := g.sourceOf(l)
		g.slip.values[n] = uint32(g.slip.find(g.link(from.at, d3q19.Opposite(from.direction))))
	}
}

// minDistance keeps a wall off a cell's centre, where Force could not tell what the cell had sent.
const minDistance = 1.0 / 64

// findCurved lists the links of the linear interpolation of Bouzidi, Firdaouss and Lallemand (2001). With the wall at a
// distance q, the population that has bounced back is mixed with
//
//	q < ½   a share of 1 - 2q       of the one that arrives from the other side
//	q > ½   a share of 1 - 1/(2q)   of the one that the cell has sent to the other side
//
// A cell with no fluid on the other side keeps the wall half-way.
func (g *geometry[T]) findCurved(call *dev.Call, distance func(x, y, z int, step [3]int) float64) {
	var near, far []link
	var nearShares, farShares []T
	for l, from := range g.linksFrom(Solid) {
		at, i := g.position(int(l.cell)), l.direction()
		if from.direction != i || g.kinds[g.index(g.neighbour(at, i))] != Fluid {
			continue
		}
		at, step := g.global(at), d3q19.C[d3q19.Opposite(i)]
		switch q := distance(at[0], at[1], at[2], step); {
		case !within(q, 0, 1):
			call.Invalid("WallDistance is %v from %v along %v; it must be from 0 to 1, and is 0.5 for a wall half-way", q, at, step)
			return
		case q < 0.5:
			near, nearShares = scratch.Append(near, l), scratch.Append(nearShares, T(1-2*max(q, minDistance)))
		case q > 0.5:
			far, farShares = scratch.Append(far, l), scratch.Append(farShares, T(1-0.5/q))
		}
	}
	g.near, g.far = listShares(g.grid, near, nearShares), listShares(g.grid, far, farShares)
}

func listShares[T Float](g grid, links []link, shares []T) linkList[T] {
	list := newLinkList[T](g, scratch.Clone(links))
	for n, l := range links {
		list.values[list.find(l)] = shares[n]
	}
	return list
}

// mix returns f with the given share of it replaced by other.
func mix[T Float](f, other, share T) T { return f + share*(other-f) }
