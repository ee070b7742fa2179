// Package convex holds what package collide and its generated kernels must agree on: one step of GJK, the cells of
// a support map, and the layout of a wave of pairs.
//
// GJK seeks the point nearest the origin in B - A, the set of all differences between a point of B and one of A.
// Lengths here are fractions of the pair's size, so the tolerances are constants.
package convex

import (
	"math"

	"github.com/throughput/throughput/geom"
)

const (
	Tolerance = 1e-6  // of a distance: a few roundings of a support point
	Sliver    = 1e-12 // the squared sine of an angle at which a triangle counts as a line
	MaxSteps  = 64    // of GJK; round hulls of thousands of points take about 15

	// EdgeEnd is how far along an edge the nearest point may lie. A foot just short of the far corner rounds to 1 or
	// beyond, and taking the corner in its place would repeat the last step for ever.
	EdgeEnd = 1 + 5e-7
)

// A Point is a point of B - A, with the point of A that it came from.
type Point struct{ At, OnA geom.Vec3 }

// A Simplex is a triangle in B - A, whose corners may coincide, and its point nearest the origin.
type Simplex struct {
	Corners [3]Point
	Nearest Point
}

// Touches reports whether the simplex has reached the origin, so that the shapes touch or overlap.
func (s *Simplex) Touches() bool { return s.Nearest.At.Dot(s.Nearest.At) <= Tolerance*Tolerance }

// Advance takes w, the point of B - A that lies furthest against Nearest, and reports whether the search is over.
//
// The new nearest point lies on one of the three sides that join w to the triangle. They are ranked by how far a
// corner still lies beyond each one's nearest point. Ranking by distance would stall in float32, since the distance
// improves only by the square of that.
func (s *Simplex) Advance(w Point) (done bool) {
	v := s.Nearest.At
	if v.Dot(v.Sub(w.At)) <= Tolerance*v.Len() {
		return true
	}
	var (
		best     side
		first    int
		least    = float32(math.MaxFloat32)
		enclosed = v.Dot(w.At) < 0
	)
	e, f, g, sides := s.Corners[0].At.Sub(w.At), s.Corners[1].At.Sub(w.At), s.Corners[2].At.Sub(w.At), 3
	if same(f, g) { // a point has one side, and a segment two
		if sides = 2; same(e, f) {
			sides = 1
		}
	}
	for i := 0; i < sides && least > 0; i++ {
		side := nearestOnSide(w.At, e, f, g)
		enclosed = enclosed && side.facesAway
		if side.excess < least {
			best, first, least = side, i, side.excess
		}
		e, f, g = f, g, e
	}
	if enclosed && least > 0 {
		best.nearest = geom.Vec3{}
	}
	p, q := s.Corners[first], s.Corners[(first+1)%3]
	s.Corners = [3]Point{w, p, q}
	s.Nearest = Point{best.nearest, w.OnA.AddScaled(p.OnA.Sub(w.OnA), best.s).AddScaled(q.OnA.Sub(w.OnA), best.t)}
	return s.Touches()
}

func same(v, w geom.Vec3) bool { return v.X == w.X && v.Y == w.Y && v.Z == w.Z }

// A side is what one face of a tetrahedron offers as the nearest point.
type side struct {
	nearest   geom.Vec3 // w + s·e + t·f
	s, t      float32
	excess    float32 // not above 0 if no point of the tetrahedron is nearer
	facesAway bool    // the origin is on the inner side of the face
}

// nearestOnSide looks at the face between the edges e and f from w, and at e itself. The third edge is g.
// Cross products keep the result square to the face or edge however short it is, as a weighted sum would not.
func nearestOnSide(w, e, f, g geom.Vec3) side {
	perLength := 1 / e.Dot(e)
	along, foot := -w.Dot(e)*perLength, e.Cross(w.Cross(e)).Scale(perLength)
	lean := e.Dot(f) * perLength
	up := f.AddScaled(e, -lean)
	var facesAway bool
	if height := up.Dot(up); height > Sliver*f.Dot(f) {
		normal := e.Cross(up)
		v := normal.Scale(normal.Dot(foot) / normal.Dot(normal))
		t := -foot.Dot(up) / height
		s, excess := along-lean*t, -v.Dot(g)
		// Around the origin, the far corner is higher above this face than the origin is. Asking for half of that,
		// and not just for a sign, keeps rounding from making a flat tetrahedron enclose a distant point.
		facesAway = excess > v.Dot(v)/2
		if s >= 0 && t >= 0 && s+t <= 1 {
			return side{v, s, t, excess, facesAway}
		}
	}
	switch {
	case !(along > 0):
		foot, along = w, 0
	case along > EdgeEnd:
		foot, along = w.Add(e), 1
	}
	return side{foot, along, 0, foot.Dot(e)*along - min(foot.Dot(e), foot.Dot(f), foot.Dot(g), 0), facesAway}
}
