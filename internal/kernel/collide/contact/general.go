package contact

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	shallow     = 8  // tolerances: an overlap along a guess that is so small is near enough to the least
	maxLifts    = 5  // runs of GJK for one pair
	maxSteps    = 32 // of each
	sampleFaces = 32 // of each core, that give the first guess for a deep overlap

	// ghostSine is how far a neighbouring triangle must rise toward B for a contact on their edge to be left to it.
	// It is twice reuseShare, so that a ball that rolls across the edge has a contact on one side or the other.
	ghostSine = 2 * reuseShare
)

// cores are the two convex parts of a query.
type cores struct {
	a, b Core
	size float32
	part int32
}

// support returns the vertex of a core that lies furthest along d.
func (s *State) support(c Core, d geom.Vec3) geom.Vec3 {
	// Positive floats compare as their bits do, and integers need no branch.
	best, most, first := c.Vertex, int32(0), s.Points[c.Vertex].Dot(d)
	for i := c.Vertex + 1; i < c.Vertex+c.Vertices; i++ {
		if reach := int32(math.Float32bits(s.Points[i].Dot(d) - first)); reach > most {
			best, most = i, reach
		}
	}
	return s.Points[best]
}

// extremes returns the point of B - A that lies furthest against a direction.
func (s *State) extremes(q *Query, c *cores, d geom.Vec3) convex.Point {
	onA, onB := s.support(c.a, d), s.support(c.b, q.Axes.In(d).Neg())
	return convex.Point{At: q.Axes.Out(onB).Add(q.Shift.Sub(onA)), OnA: onA}
}

// general tests any two cores, of which the first is a polytope or a triangle.
func (s *State) general(q *Query, r *Result) {
	p := &s.Pairs[q.Pair]
	shapeA, shapeB := &s.Shapes[s.Items[p.A].Shape], &s.Shapes[s.Items[p.B].Shape]
	c := cores{shapeA.Core, shapeB.Core, shapeA.Reach + shapeB.Reach + shapeB.Radius, p.Part}
	guess := q.Shift.Sub(shapeA.Centre).Add(q.Axes.Out(shapeB.Centre))
	if q.Side != 0 {
		t := &s.Triangles[p.Part]
		c.a, c.size, guess = Core{Vertex: t.Corner, Vertices: 3}, t.Size+shapeB.Reach+shapeB.Radius, t.Normal.Scale(q.Side)
	}
	if r.Normal = q.Axis; !(q.Axis.Dot(q.Axis) > 0.5) {
		r.Normal = guess.AddScaled(geom.V(0, 1, 0), 1e-9*c.size).Unit()
	}
	r.Points = [4]Point{{Gap: Far}, {Gap: Far}, {Gap: Far}, {Gap: Far}}
	extreme := s.extremes(q, &c, r.Normal)
	if r.Gap = extreme.At.Dot(r.Normal); r.Gap > q.Margin+max(-q.Sweep.Dot(r.Normal), 0) {
		return // the last separating axis still parts them
	}
	onA := s.separate(q, &c, r, extreme)
	if r.Gap > q.Margin {
		return
	}
	ghost := q.Side != 0 && s.isGhost(&s.Triangles[p.Part], onA, r.Normal)
	if ghost || q.Side != 0 && r.Normal.Dot(guess) > 1-ghostSine*ghostSine {
		r.Normal = guess
	}
	nearest := Point{onA.AddScaled(r.Normal, r.Gap), r.Gap}
	if c.b.Vertices > 1 {
		s.clipFaces(q, &c, r)
	}
	if ghost {
		for i := range 4 {
			if r.Gap > 0 && r.Points[i].Gap < 0 {
				r.Points[i].Gap = Far // B is under the triangle's plane, and not through it
			}
		}
	} else if r.Points[0].Gap == Far {
		r.Points[0] = nearest
	} else if r.Points[0].Gap > r.Gap+q.Tolerance/2 {
		r.Points[3] = nearest
	}
}

// separate improves the normal and gap of r, from the extreme point along it, and returns the nearest point of A.
//
// GJK measures only cores that are apart. Those that overlap are lifted just apart along the normal so far, and the
// direction between their nearest points is then a better one. That ends at a least depth among the nearby directions.
func (s *State) separate(q *Query, c *cores, r *Result, extreme convex.Point) geom.Vec3 {
	clearance, scale := max(q.Tolerance/2, 2e-5*c.size), 1/c.size
	onA, doubtful := extreme.OnA, r.Gap < -shallow*q.Tolerance
	for range maxLifts {
		var lift geom.Vec3
		if !doubtful {
			lift = r.Normal.Scale(max(clearance-r.Gap, 0))
		}
		w := convex.Point{At: extreme.At.Add(lift).Scale(scale), OnA: extreme.OnA}
		simplex := convex.Simplex{Corners: [3]convex.Point{w, w, w}, Nearest: w}
		for range maxSteps {
			w = s.extremes(q, c, simplex.Nearest.At)
			if w.At = w.At.Add(lift).Scale(scale); simplex.Advance(w) {
				break
			}
		}
		distance := simplex.Nearest.At.Len() * c.size
		if distance < clearance/2 {
			if !doubtful {
				break
			}
			s.tryFaces(q, c, r)
			extreme, doubtful = s.extremes(q, c, r.Normal), false
			r.Gap = extreme.At.Dot(r.Normal)
			continue
		}
		normal := simplex.Nearest.At.Scale(c.size / distance)
		settled := doubtful || r.Gap >= clearance || normal.Dot(r.Normal) > 1-1e-4
		onA, r.Normal, r.Gap = simplex.Nearest.OnA, normal, distance-lift.Dot(normal)
		if settled {
			break
		}
		extreme = s.extremes(q, c, normal)
	}
	return onA
}

// tryFaces takes the normal of a face instead, if the overlap along it is less.
func (s *State) tryFaces(q *Query, c *cores, r *Result) {
	faces := c.a.Faces + c.b.Faces
	for i := int32(-1); i < faces; i += 1 + faces/(2*sampleFaces) {
		normal := r.Normal
		switch {
		case i >= c.a.Faces:
			normal = q.Axes.Out(s.Faces[c.b.Face+i-c.a.Faces].Normal).Neg()
		case i >= 0:
			normal = s.Faces[c.a.Face+i].Normal
		case q.Side != 0:
			normal = s.Triangles[c.part].Normal.Scale(q.Side)
		}
		if gap := s.extremes(q, c, normal).At.Dot(normal); gap > r.Gap {
			r.Normal, r.Gap = normal, gap
		}
	}
}

// isGhost reports whether a contact lies on an edge or corner from which the mesh goes on toward B. Such a contact would
// make a sliding body stumble on the seams of a flat floor.
func (s *State) isGhost(t *Triangle, at, normal geom.Vec3) bool {
	near := 1e-4*t.Size + 3e-7*abs3(at).Dot(splat(1))
	for i := range int32(3) {
		from := at.Sub(s.Points[t.Corner+i])
		for k := t.Rings[i].First; from.Dot(from) <= near*near && k < t.Rings[i].End; k++ {
			if s.Points[k].Dot(normal) > ghostSine {
				return true
			}
		}
		if t.Wings[i].Dot(normal) > ghostSine {
			edge := s.Points[t.Corner+(i+1)%3].Sub(s.Points[t.Corner+i])
			if off := edge.Cross(from); off.Dot(off) <= near*near*edge.Dot(edge) {
				return true
			}
		}
	}
	return false
}

// facing returns the face of a core that looks most nearly along d. For a core without faces it has the vertices as corners.
func (s *State) facing(c Core, d geom.Vec3) Face {
	if c.Faces == 0 {
		return Face{Corner: c.Vertex, Corners: c.Vertices}
	}
	best, most := c.Face, float32(-Far)
	for i := c.Face; i < c.Face+c.Faces; i++ {
		if along := s.Faces[i].Normal.Dot(d); along > most {
			best, most = i, along
		}
	}
	return s.Faces[best]
}

// clipFaces clips the face of B that looks at A to the face of A that looks at B, as seen along the normal, by the
// method of Sutherland and Hodgman.
func (s *State) clipFaces(q *Query, c *cores, r *Result) {
	a, b, winding := s.facing(c.a, r.Normal), s.facing(c.b, q.Axes.In(r.Normal).Neg()), float32(1)
	if q.Side != 0 {
		a.Normal = s.Triangles[c.part].Normal
		winding = lane.Sign(a.Normal.Dot(r.Normal))
	}
	cosine := a.Normal.Dot(r.Normal)
	if cosine*winding < 0.05 {
		return
	}
	x, y := r.Normal.Basis()
	slope, origin := a.Normal.Scale(1/cosine), s.Points[a.Corner]
	onB, shift := Axes{q.Axes.In(x), q.Axes.In(y), q.Axes.In(slope)}, q.Shift.Sub(origin)
	centre := geom.V(shift.Dot(x), shift.Dot(y), shift.Dot(slope))

	var lists [2][maxSpots]spot
	count, now := b.Corners, 0
	for i := range count {
		p := onB.In(s.Points[b.Corner+i]).Add(centre)
		lists[0][i] = spot{p.X, p.Y, p.Z}
	}
	var from spot
	for i := a.Corners - 1; i >= 0 && count > 0; i-- {
		corner := s.Points[a.Corner+i].Sub(origin)
		to := spot{x: corner.Dot(x), y: corner.Dot(y)}
		count, from, now = clipEdge(&lists[1-now], &lists[now], count, from, to, -winding), to, 1-now
	}
	plane := chart{origin, x.AddScaled(r.Normal, -x.Dot(slope)), y.AddScaled(r.Normal, -y.Dot(slope))}
	q.Placing.reduce(r, &lists[now], count, &plane)
}

// clipEdge copies the part of a polygon that lies to the left of a line, or to its right if side is -1.
func clipEdge(dst, src *[maxSpots]spot, n int32, from, to spot, side float32) int32 {
	count, p := int32(0), src[n-1]
	before := side * area(from, to, p)
	for i := int32(0); i < n && count < maxSpots-1; i++ {
		next := src[i]
		inside := side * area(from, to, next)
		if (before < 0) != (inside < 0) {
			dst[count] = p.plus(next.plus(p, -1), before/(before-inside))
			count++
		}
		if inside >= 0 {
			dst[count] = next
			count++
		}
		p, before = next, inside
	}
	return count
}
