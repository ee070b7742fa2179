package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	MaxCorners = 12 // of a face; one with more is stored with fewer
	maxSpots   = 2 * MaxCorners
)

// A spot is a candidate for a point of contact: a place on A's face, and the gap there.
type spot struct{ x, y, gap float32 }

// A chart maps spots to points.
type chart struct{ origin, x, y geom.Vec3 }

func (c *chart) point(p spot, normal geom.Vec3) Point {
	return Point{c.origin.AddScaled(c.x, p.x).AddScaled(c.y, p.y).AddScaled(normal, p.gap), p.gap}
}

// area is twice that of a triangle, and negative if it goes clockwise.
func area(p, q, r spot) float32 { return (q.x-p.x)*(r.y-p.y) - (q.y-p.y)*(r.x-p.x) }

// reduce keeps up to four of n spots, and none whose gap is above Keep: the deepest, the one furthest from that, and the
// two that add the most area.
func (q *Placing) reduce(r *Result, spots *[maxSpots]spot, n int32, c *chart) {
	none := spot{gap: Far}
	first, second, third, fourth := none, none, none, none
	best := float32(Far)
	for i := range n {
		// Among equally deep spots this prefers a corner, and the same one each time.
		if p := spots[i]; p.gap <= q.Keep && p.gap+p.x*1e-3+p.y*7e-4 < best {
			first, best = p, p.gap+p.x*1e-3+p.y*7e-4
		}
	}
	best = q.Tolerance * q.Tolerance
	for i := range n {
		p := spots[i]
		if square := (p.x-first.x)*(p.x-first.x) + (p.y-first.y)*(p.y-first.y); p.gap <= q.Keep && square > best {
			second, best = p, square
		}
	}
	least := lane.Sqrt(best) * q.Tolerance
	if second.gap == Far {
		least = Far
	}
	best = least
	for i := range n {
		p := spots[i]
		if size := lane.Abs(area(first, second, p)); p.gap <= q.Keep && size > best {
			third, best = p, size
		}
	}
	outward := -lane.Sign(area(first, second, third))
	if best = least; third.gap == Far {
		best = Far
	}
	for i := range n {
		p := spots[i]
		size := max(outward*area(first, second, p), max(outward*area(second, third, p), outward*area(third, first, p)))
		if p.gap <= q.Keep && size > best {
			fourth, best = p, size
		}
	}
	r.Points = [4]Point{c.point(first, r.Normal), c.point(second, r.Normal), c.point(third, r.Normal), c.point(fourth, r.Normal)}
}
