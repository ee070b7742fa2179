package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

const (
	gridSide = 1 << 20 // on this grid a point's height over a triangle is exact in an int64
	flatness = 2e-5    // of a hull's diagonal: points so near a plane count as in it
)

// A hull is triangles that enclose some points, found by Quickhull (Barber, Dobkin and Huhdanpaa, 1996). It rounds the
// points to a grid, so that every decision is exact.
type hull struct {
	points   []geom.Vec3
	grid     []vector[int64]
	facets   []*facet
	byEdge   map[[2]int]*facet
	diagonal float32
}

type facet struct {
	corners [3]int // anticlockwise from outside
	normal  vector[int64]
	outside []int // points above it
	dead    bool
}

func (h *hull) height(f *facet, point int) int64 {
	return f.normal.dot(h.grid[point].sub(h.grid[f.corners[0]]))
}

func (f *facet) edge(i int) [2]int { return [2]int{f.corners[i], f.corners[(i+1)%3]} }

func (h *hull) beyond(f *facet, i int) *facet {
	return h.byEdge[[2]int{f.corners[(i+1)%3], f.corners[i]}]
}

func (h *hull) newFacet(a, b, c int) *facet {
	return &facet{corners: [3]int{a, b, c}, normal: h.grid[b].sub(h.grid[a]).cross(h.grid[c].sub(h.grid[a]))}
}

func (h *hull) add(a, b, c int) {
	f := h.newFacet(a, b, c)
	h.facets = append(h.facets, f)
	for i := range 3 {
		h.byEdge[f.edge(i)] = f
	}
}

// assign gives a point to the first of some facets that it lies above.
func (h *hull) assign(point int, facets []*facet) {
	if i := slices.IndexFunc(facets, func(f *facet) bool { return h.height(f, point) > 0 }); i >= 0 {
		facets[i].outside = append(facets[i].outside, point)
	}
}

func bound(points []geom.Vec3) contact.AABB {
	box := contact.Empty()
	for _, p := range points {
		box = box.Union(contact.AABB{Lo: p, Hi: p})
	}
	return box
}

// newHull returns nil if the points enclose no volume.
func newHull(points []geom.Vec3) *hull {
	box := bound(points)
	span := wide(box.Hi).sub(wide(box.Lo))
	h := &hull{points: points, byEdge: map[[2]int]*facet{}, diagonal: float32(span.length())}
	for _, p := range points {
		var g vector[int64]
		for axis, x := range wide(p).sub(wide(box.Lo)) {
			g[axis] = int64(math.Round(x / max(span[axis], 1e-300) * gridSide))
		}
		h.grid = append(h.grid, g)
	}
	if !h.start() {
		return nil
	}
	for i := 0; i < len(h.facets); i++ {
		if f := h.facets[i]; !f.dead && len(f.outside) > 0 {
			h.expand(f, slices.MaxFunc(f.outside, func(p, q int) int { return cmp.Compare(h.height(f, p), h.height(f, q)) }))
		}
	}
	h.facets = slices.DeleteFunc(h.facets, func(f *facet) bool { return f.dead })
	return h
}

// start makes a large tetrahedron, and reports whether it has a volume.
func (h *hull) start() bool {
	furthest := func(measure func(p vector[int64]) float64) (best int) {
		for i, p := range h.grid {
			if measure(p) > measure(h.grid[best]) {
				best = i
			}
		}
		return best
	}
	a := furthest(vector[int64].length)
	b := furthest(func(p vector[int64]) float64 { return p.sub(h.grid[a]).length() })
	c := furthest(func(p vector[int64]) float64 { return p.sub(h.grid[a]).cross(h.grid[b].sub(h.grid[a])).length() })
	base := h.newFacet(a, b, c)
	d := furthest(func(p vector[int64]) float64 { return math.Abs(float64(p.sub(h.grid[a]).dot(base.normal))) })
	normal := areaVector(h.points[a], h.points[b], h.points[c])
	if h.height(base, d) == 0 || math.Abs(normal.dot(wide(h.points[d]).sub(wide(h.points[a])))) <= flatness*float64(h.diagonal)*normal.length() {
		return false
	}
	if h.height(base, d) > 0 {
		b, c = c, b
	}
	for _, t := range [][3]int{{a, b, c}, {b, a, d}, {c, b, d}, {a, c, d}} {
		h.add(t[0], t[1], t[2])
	}
	for i := range h.grid {
		h.assign(i, h.facets)
	}
	return true
}

// expand replaces the facets that a point lies above, of which one is given, with a fan from that point.
func (h *hull) expand(seen *facet, point int) {
	visible, horizon := []*facet{seen}, [][2]int{}
	seen.dead = true
	for i := 0; i < len(visible); i++ {
		for edge := range 3 {
			switch next := h.beyond(visible[i], edge); {
			case next.dead:
			case h.height(next, point) > 0:
				next.dead, visible = true, append(visible, next)
			default:
				horizon = append(horizon, visible[i].edge(edge))
			}
		}
	}
	first := len(h.facets)
	for _, edge := range horizon {
		h.add(edge[0], edge[1], point)
	}
	for _, f := range visible {
		for _, p := range f.outside {
			h.assign(p, h.facets[first:])
		}
		f.outside = nil
	}
}

func (h *hull) area(f *facet) vector[float64] {
	return areaVector(h.points[f.corners[0]], h.points[f.corners[1]], h.points[f.corners[2]])
}

func (h *hull) vertices() (list []geom.Vec3) {
	seen := make([]bool, len(h.points))
	for _, f := range h.facets {
		for _, i := range f.corners {
			if !seen[i] {
				seen[i], list = true, append(list, h.points[i])
			}
		}
	}
	return list
}

// faces joins the triangles that lie in one plane, beginning with the largest, and yields each polygon. It uses up the hull.
func (h *hull) faces(yield func(normal geom.Vec3, corners []geom.Vec3) bool) {
	tolerance := flatness * h.diagonal
	slices.SortStableFunc(h.facets, func(f, g *facet) int { return cmp.Compare(h.area(g).length(), h.area(f).length()) })
	for _, seed := range h.facets {
		origin := h.points[seed.corners[0]]
		// Rounding decides which way a sliver faces.
		if seed.dead || h.area(seed).length() <= float64(tolerance)*float64(longestEdge(origin, h.points[seed.corners[1]], h.points[seed.corners[2]]))/4 {
			continue
		}
		normal, group := h.area(seed).unit(), []*facet{seed}
		off := func(i int) bool { return math.Abs(float64(h.points[i].Sub(origin).Dot(normal))) > float64(tolerance) }
		seed.dead = true
		var corners []geom.Vec3
		for i := 0; i < len(group); i++ {
			for edge, corner := range group[i].corners {
				corners = append(corners, h.points[corner])
				if next := h.beyond(group[i], edge); !next.dead && !slices.ContainsFunc(next.corners[:], off) {
					next.dead, group = true, append(group, next)
				}
			}
		}
		if !yield(normal, polygon(corners, normal, tolerance)) {
			return
		}
	}
}

// polygon returns the corners of points in a plane, anticlockwise, by Andrew's monotone chain. It then drops those that
// add the least area, until there are few enough and none lies in a line with its neighbours.
func polygon(points []geom.Vec3, normal geom.Vec3, tolerance float32) (ring []geom.Vec3) {
	x, y := normal.Basis()
	turn := func(a, b, c geom.Vec3) float64 { return areaVector(a, b, c).dot(wide(normal)) }
	slices.SortFunc(points, func(p, q geom.Vec3) int {
		d := wide(p).sub(wide(q))
		return cmp.Or(cmp.Compare(d.dot(wide(x)), 0), cmp.Compare(d.dot(wide(y)), 0))
	})
	points = slices.Compact(points)
	for range 2 {
		first := len(ring)
		for _, p := range points {
			for len(ring) >= first+2 && turn(ring[len(ring)-2], ring[len(ring)-1], p) <= 0 {
				ring = ring[:len(ring)-1]
			}
			ring = append(ring, p)
		}
		ring = ring[:len(ring)-1]
		slices.Reverse(points)
	}
	for len(ring) > 16*contact.MaxCorners {
		for i := range len(ring) / 2 {
			ring[i] = ring[2*i]
		}
		ring = ring[:len(ring)/2]
	}
	for len(ring) > 3 {
		least, area, base := 0, math.Inf(1), float32(0)
		for i, p := range ring {
			before, after := ring[(i+len(ring)-1)%len(ring)], ring[(i+1)%len(ring)]
			if added := turn(before, p, after); added < area {
				least, area, base = i, added, after.Sub(before).Len()
			}
		}
		if len(ring) <= contact.MaxCorners && area > float64(tolerance)*float64(base) {
			break
		}
		ring = slices.Delete(ring, least, least+1)
	}
	return ring
}
