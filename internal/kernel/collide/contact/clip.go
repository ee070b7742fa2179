package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// facing returns the face of a core that looks most nearly along d. For a core without faces it has the vertices as corners.
func (s *State) facing(c Core, d geom.Vec3) Face {
	if c.Faces == 0 {
		return Face{Corner: c.Vertex, Corners: c.Vertices}
	}
	return s.Faces[c.Face+s.furthest(c.Vertex+c.Vertices, c.Faces, d)]
}

// clipFaces clips the face of B that looks at A to the face of A that looks at B, as seen along the normal, by the
// method of Sutherland and Hodgman.
func (s *State) clipFaces(q *Query, g *Gauge, r *Result) {
	a, b, winding := s.facing(g.A, r.Normal), s.facing(g.B, q.Axes.In(r.Normal).Neg()), float32(1)
	if q.Side != 0 {
		a.Normal = s.Triangles[g.part].Normal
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
