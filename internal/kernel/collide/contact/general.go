package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

const (
	shallow     = 8  // tolerances: an overlap along a guess that is so small is near enough to the least
	maxLifts    = 5  // runs of GJK for one pair
	MaxSteps    = 32 // of each
	sampleFaces = 32 // of each core, that give the first guess for a deep overlap

	// ghostSine is how far a neighbouring triangle must rise toward B for a contact on their edge to be left to it.
	// It is twice reuseShare, so that a ball that rolls across the edge has a contact on one side or the other.
	ghostSine = 2 * reuseShare
)

// A Gauge is the general test of a query, which takes any two cores of which the first is a polytope or a triangle. It is
// Approach, then GJK and Refine until that is done, and then Touch. The CPU runs the GJK of many gauges together.
//
// GJK measures only cores that are apart. Those that overlap are lifted just apart along the normal so far, and the
// direction between their nearest points is then a better one. That ends at a least depth among the nearby directions.
type Gauge struct {
	A, B   Core
	Shapes [2]int32
	Size   float32
	Lift   geom.Vec3    // of B, for the next run of GJK
	Start  convex.Point // and its first point, in units of Size

	part, runs int32
	doubtful   bool      // the normal so far is too poor to lift along
	up         geom.Vec3 // a triangle's normal, on B's side
	onA        geom.Vec3 // the nearest point so far
}

// support returns the vertex of a core that lies furthest along d.
func (s *State) support(c Core, d geom.Vec3) geom.Vec3 {
	return s.Points[c.Vertex+s.furthest(c.Vertex, c.Vertices, d)]
}

// furthest returns which of n points lies furthest along d.
func (s *State) furthest(first, n int32, d geom.Vec3) int32 {
	points := s.Points[first:][:n]
	best, most, base := 0, int32(0), points[0].Dot(d)
	for i := 1; i < int(n); i++ {
		if reach := ordered(points[i].Dot(d) - base); reach > most {
			best, most = i, reach
		}
	}
	return int32(best)
}

// extremes returns the point of B - A that lies furthest against a direction.
func (s *State) extremes(q *Query, g *Gauge, d geom.Vec3) convex.Point {
	onA, onB := s.support(g.A, d), s.support(g.B, q.Axes.In(d).Neg())
	return convex.Point{At: q.Axes.Out(onB).Add(q.Shift.Sub(onA)), OnA: onA}
}

func (s *State) general(q *Query, r *Result) {
	var g Gauge
	if !s.Approach(q, r, &g) {
		return
	}
	for more := true; more; {
		simplex := convex.Simplex{Corners: [3]convex.Point{g.Start, g.Start, g.Start}, Nearest: g.Start}
		for range MaxSteps {
			w := s.extremes(q, &g, simplex.Nearest.At)
			if w.At = w.At.Add(g.Lift).Scale(1 / g.Size); simplex.Advance(w) {
				break
			}
		}
		more = s.Refine(q, r, &g, simplex.Nearest)
	}
	s.Touch(q, r, &g)
}

// Approach begins a test, and reports whether it must go on. It need not if the last separating axis still parts the cores.
func (s *State) Approach(q *Query, r *Result, g *Gauge) bool {
	p := &s.Pairs[q.Pair]
	g.Shapes = [2]int32{s.Items[p.A].Shape, s.Items[p.B].Shape}
	shapeA, shapeB := &s.Shapes[g.Shapes[0]], &s.Shapes[g.Shapes[1]]
	g.A, g.B, g.Size, g.part, g.runs = shapeA.Core, shapeB.Core, shapeA.Reach+shapeB.Reach+shapeB.Radius, p.Part, 0
	if q.Side != 0 {
		t := &s.Triangles[p.Part]
		g.A, g.Size, g.up = Core{Vertex: t.Corner, Vertices: 3}, t.Size+shapeB.Reach+shapeB.Radius, t.Normal.Scale(q.Side)
	}
	if r.Normal = q.Axis; !(q.Axis.Dot(q.Axis) > 0.5) {
		if r.Normal = g.up; q.Side == 0 {
			r.Normal = q.Shift.Sub(shapeA.Centre).Add(q.Axes.Out(shapeB.Centre)).AddScaled(geom.V(0, 1, 0), 1e-9*g.Size).Unit()
		}
	}
	for i := range 4 {
		r.Points[i].Gap = Far
	}
	extreme := s.extremes(q, g, r.Normal)
	r.Gap, g.onA = extreme.At.Dot(r.Normal), extreme.OnA
	g.doubtful = r.Gap < -shallow*q.Tolerance
	g.lift(q, r, extreme)
	return !(r.Gap > q.Margin+max(-q.Sweep.Dot(r.Normal), 0))
}

func (g *Gauge) clearance(q *Query) float32 { return max(q.Tolerance/2, 2e-5*g.Size) }

// lift sets up a run of GJK, from the extreme point along the normal.
func (g *Gauge) lift(q *Query, r *Result, extreme convex.Point) {
	if g.Lift = r.Normal.Scale(max(g.clearance(q)-r.Gap, 0)); g.doubtful {
		g.Lift = geom.Vec3{}
	}
	g.Start = convex.Point{At: extreme.At.Add(g.Lift).Scale(1 / g.Size), OnA: extreme.OnA}
}

// Refine takes the result of GJK, and reports whether it has set up another run.
func (s *State) Refine(q *Query, r *Result, g *Gauge, nearest convex.Point) bool {
	distance := nearest.At.Len() * g.Size
	switch g.runs++; {
	case distance >= g.clearance(q)/2:
		normal := nearest.At.Scale(g.Size / distance)
		settled := g.doubtful || r.Gap >= g.clearance(q) || normal.Dot(r.Normal) > 1-1e-4
		if g.onA, r.Normal, r.Gap = nearest.OnA, normal, distance-g.Lift.Dot(normal); settled || g.runs == maxLifts {
			return false
		}
	case g.doubtful:
		s.tryFaces(q, g, r)
		g.doubtful = false
	default:
		return false
	}
	g.lift(q, r, s.extremes(q, g, r.Normal))
	return true
}

// Touch finds the points, once the normal is known.
func (s *State) Touch(q *Query, r *Result, g *Gauge) {
	if r.Gap > q.Margin {
		return
	}
	ghost := false
	if q.Side != 0 {
		square := r.Normal.Dot(g.up) > 1-ghostSine*ghostSine/2
		if ghost = !square && s.isGhost(&s.Triangles[g.part], g.onA, r.Normal); ghost || square {
			r.Normal = g.up
		}
	}
	if g.B.Vertices > 1 {
		s.clipFaces(q, g, r)
	}
	switch nearest := (Point{g.onA.AddScaled(r.Normal, r.Gap), r.Gap}); {
	case ghost:
		for i := range 4 {
			if r.Gap > 0 && r.Points[i].Gap < 0 {
				r.Points[i].Gap = Far // B is under the triangle's plane, and not through it
			}
		}
	case r.Points[0].Gap == Far:
		r.Points[0] = nearest
	case r.Points[0].Gap > r.Gap+q.Tolerance/2:
		r.Points[3] = nearest
	}
}

// tryFaces takes the normal of a face instead, if the overlap along it is less.
func (s *State) tryFaces(q *Query, g *Gauge, r *Result) {
	faces := g.A.Faces + g.B.Faces
	for i := int32(-1); i < faces; i += 1 + faces/(2*sampleFaces) {
		normal := r.Normal
		switch {
		case i >= g.A.Faces:
			normal = q.Axes.Out(s.Faces[g.B.Face+i-g.A.Faces].Normal).Neg()
		case i >= 0:
			normal = s.Faces[g.A.Face+i].Normal
		case q.Side != 0:
			normal = g.up
		}
		if gap := s.extremes(q, g, normal).At.Dot(normal); gap > r.Gap {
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
