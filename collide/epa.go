package collide

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	maxCorners     = 256 // the most vertices of EPA's polytope, so that a byte can index them
	maxFaces       = 2*maxCorners - 4
	depthTolerance = 8 * convex.Tolerance // well above the margin by which a point counts as visible from a face
)

// A polytope grows inside a difference until its face nearest the origin lies on the surface.
type polytope struct {
	corners [maxCorners]geom.Vec3
	faces   [maxFaces]face
	horizon [3 * maxFaces][2]uint8
	nFaces  int
}

type face struct {
	normal   geom.Vec3 // outward
	distance float32   // negative if the origin is outside
	corners  [3]uint8  // anticlockwise from outside
}

// epa is the expanding polytope algorithm. It returns the shortest move of B that takes the origin out of the
// difference.
//
// It begins with a large tetrahedron, not with GJK's last simplex, which is flat whenever the shapes are aligned. A
// face with the origin outside it counts as the nearest, so the polytope soon contains the origin.
func (b *batch) epa(d *difference) (depth float32, normal geom.Vec3) {
	depth = math.MaxFloat32
	// probe returns the support point along a unit vector, and updates the least penetration so far.
	probe := func(along geom.Vec3) geom.Vec3 {
		w := b.support(d, along.Neg()).At
		if reach := w.Dot(along); reach < depth {
			depth, normal = reach, along.Neg()
		}
		return w
	}
	block := scratch.Get[polytope](1)
	defer block.Put()
	p := &block.S[0]

	c, along := &p.corners, geom.V(0, -1, 0)
	for n := 1; n < 4; n++ {
		front, back := probe(along), probe(along.Neg())
		if front.Sub(back).Dot(along) <= depthTolerance {
			return depth, normal // the difference is flat
		}
		if n == 1 {
			c[0] = back
		}
		if c[n] = front; front.Sub(c[0]).Dot(along) < c[0].Sub(back).Dot(along) {
			c[n] = back
		}
		if n == 1 {
			along, _ = c[1].Sub(c[0]).Unit().Basis()
		} else {
			along = normalOf(c[0], c[1], c[2])
		}
	}
	if c[3].Sub(c[0]).Dot(along) > 0 {
		c[1], c[2] = c[2], c[1]
	}
	p.nFaces = 0
	for _, f := range [4][3]uint8{{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}} {
		p.addFace(f[0], f[1], f[2])
	}

	for n := 4; n < maxCorners; n++ {
		nearest := p.nearest()
		c[n] = probe(nearest.normal)
		if depth-nearest.distance <= depthTolerance || !p.expand(uint8(n)) {
			break
		}
	}
	return depth, normal
}

func (p *polytope) nearest() face {
	best, least := 0, p.faces[0].distance
	for i := range p.faces[:p.nFaces] {
		if distance := p.faces[i].distance; distance < least {
			best, least = i, distance
		}
	}
	return p.faces[best]
}

// expand replaces the faces that are visible from a new vertex with a fan from it, and reports whether the polytope
// is still valid.
func (p *polytope) expand(corner uint8) bool {
	w, horizon := p.corners[corner], p.horizon[:0]
	for i := p.nFaces - 1; i >= 0; i-- {
		f := &p.faces[i]
		if f.normal.Dot(w)-f.distance > convex.Tolerance {
			a, b, c := f.corners[0], f.corners[1], f.corners[2]
			horizon = toggle(toggle(toggle(horizon, a, b), b, c), c, a)
			p.nFaces--
			*f = p.faces[p.nFaces]
		}
	}
	for _, edge := range horizon {
		if p.nFaces == maxFaces || !p.addFace(edge[0], edge[1], corner) {
			return false
		}
	}
	return len(horizon) > 0
}

// toggle adds an edge to the horizon, or removes it if the face on its other side has been removed too.
func toggle(horizon [][2]uint8, from, to uint8) [][2]uint8 {
	for i, edge := range horizon {
		if edge == [2]uint8{to, from} {
			horizon[i] = horizon[len(horizon)-1]
			return horizon[:len(horizon)-1]
		}
	}
	return append(horizon, [2]uint8{from, to})
}

// addFace adds a face, and reports whether it has a nonzero area.
func (p *polytope) addFace(a, b, c uint8) bool {
	normal := normalOf(p.corners[a], p.corners[b], p.corners[c])
	p.faces[p.nFaces] = face{normal, normal.Dot(p.corners[a]), [3]uint8{a, b, c}}
	p.nFaces++
	return normal.Dot(normal) > 0.5
}

// normalOf first makes one edge orthogonal to the other, which keeps the normal of a thin triangle perpendicular to
// its long side.
func normalOf(a, b, c geom.Vec3) geom.Vec3 {
	e, f := b.Sub(a), c.Sub(a)
	return e.Cross(f.AddScaled(e, -e.Dot(f)/e.Dot(e))).Unit()
}
