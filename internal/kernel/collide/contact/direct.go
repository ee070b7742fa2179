package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// The direct tests have no loop or return that depends on the data, so that each lane of a vector can take a pair.

// A Slot is the index of a pair among those that are tested together.
type Slot struct{ Index int32 }

// RoundRound tests two spheres or capsules.
func (s *Slot) RoundRound(queries []Query, results []Result) {
	q, r := queries[s.Index].Placing, Result{}
	q.roundRound(&r)
	results[s.Index] = r
}

// BoxRound tests a box against a sphere or capsule.
func (s *Slot) BoxRound(queries []Query, results []Result) {
	q, r := queries[s.Index].Placing, Result{}
	q.boxRound(&r)
	results[s.Index] = r
}

// BoxBox tests two boxes.
func (s *Slot) BoxBox(queries []Query, results []Result) {
	q, r := queries[s.Index].Placing, Result{}
	q.boxBox(&r)
	results[s.Index] = r
}

// An interval is the part of a line from lo to hi.
type interval struct{ lo, hi float32 }

// within narrows v to where start + t·rate lies within limit of 0.
func (v *interval) within(start, rate, limit float32) {
	inverse := reciprocal(rate)
	middle, half := -start*inverse, limit*lane.Abs(inverse)
	v.lo, v.hi = max(v.lo, middle-half), min(v.hi, middle+half)
}

// segment sets the points of a segment: the two ends of the part that faces A, and the nearest point if it is deeper.
func (q *Placing) segment(r *Result, first, second, nearest Point) {
	if min(first.Gap, second.Gap) < nearest.Gap+q.Tolerance/8 {
		nearest.Gap = Far
	}
	r.Points = [4]Point{first, second, nearest, {Gap: Far}}
}

func (q *Placing) roundRound(r *Result) {
	along, a, b := q.Axes.Y, q.HalfA.Y, q.HalfB.Y
	t := clamp((along.Y*q.Shift.Y-along.Dot(q.Shift))/(along.X*along.X+along.Z*along.Z+1e-12), b)
	y := clamp(q.Shift.Y+along.Y*t, a)
	t = clamp(along.Y*y-along.Dot(q.Shift), b)
	at := q.Shift.AddScaled(along, t)
	apart := geom.V(at.X, at.Y-clamp(at.Y, a), at.Z)
	r.Gap = apart.Len()
	if r.Gap <= q.Tolerance/64 { // the axes cross
		apart = geom.V(along.Z+1e-6, 0, -along.X)
	}
	r.Normal = apart.Scale(1 / lane.Sqrt(apart.Dot(apart)+tiny))

	beside := interval{-b, b}
	beside.within(q.Shift.Y, along.Y, a)
	var ends [2]Point
	ends[0].At, ends[1].At = q.Shift.AddScaled(along, clamp(beside.lo, b)), q.Shift.AddScaled(along, clamp(beside.hi, b))
	for i := range 2 {
		ends[i].Gap = ends[i].At.X*r.Normal.X + ends[i].At.Z*r.Normal.Z
		aside := ends[i].At.X*r.Normal.Z - ends[i].At.Z*r.Normal.X
		if beside.lo >= beside.hi || lane.Abs(aside) > q.Tolerance || lane.Abs(r.Normal.Y) > 0.05 {
			ends[i].Gap = Far
		}
	}
	q.segment(r, ends[0], ends[1], Point{at, r.Gap})
}

// A boxFace is the face of a box that looks most nearly along a direction.
type boxFace struct {
	normal, x, y geom.Vec3
	extent       geom.Vec3 // half-widths along x, y and the normal
}

func (f *boxFace) choose(axes *Axes, half, toward geom.Vec3) {
	f.normal, f.x, f.y, f.extent = axes.Z, axes.X, axes.Y, half
	x, y, best := axes.X.Dot(toward), axes.Y.Dot(toward), axes.Z.Dot(toward)
	if lane.Abs(x) > lane.Abs(best) {
		f.normal, f.x, f.y, f.extent, best = axes.X, axes.Y, axes.Z, geom.V(half.Y, half.Z, half.X), x
	}
	if lane.Abs(y) > lane.Abs(best) {
		f.normal, f.x, f.y, f.extent, best = axes.Y, axes.Z, axes.X, geom.V(half.Z, half.X, half.Y), y
	}
	f.normal = f.normal.Scale(lane.Sign(best))
}

// project drops v along the normal of contact, onto the plane at the given height along the face's normal.
func (f *boxFace) project(v, normal geom.Vec3, height float32) spot {
	gap := (v.Dot(f.normal) - height) / normal.Dot(f.normal)
	foot := v.AddScaled(normal, -gap)
	return spot{foot.Dot(f.x), foot.Dot(f.y), gap}
}

func (p spot) plus(d spot, t float32) spot { return spot{p.x + d.x*t, p.y + d.y*t, p.gap + d.gap*t} }

// clip returns the ends of the part of the segment from middle - half to middle + half that lies over a face.
func (f *boxFace) clip(middle, half spot, slack float32) (first, second spot) {
	over := interval{-1, 1}
	over.within(middle.x, half.x, f.extent.X+slack)
	over.within(middle.y, half.y, f.extent.Y+slack)
	first, second = middle.plus(half, clamp(over.lo, 1)), middle.plus(half, clamp(over.hi, 1))
	if over.lo > over.hi || lane.Abs(first.x) > f.extent.X+2*slack || lane.Abs(first.y) > f.extent.Y+2*slack {
		first.gap, second.gap = Far, Far
	}
	return first, second
}

func (q *Placing) faceOfA(f *boxFace, normal geom.Vec3) chart {
	axes := Axes{geom.V(1, 0, 0), geom.V(0, 1, 0), geom.V(0, 0, 1)}
	f.choose(&axes, q.HalfA, normal)
	return chart{f.normal.Scale(f.extent.Z), f.x, f.y}
}

// try makes a unit axis the normal if the cores are further apart along it, by more than the handicap.
func (q *Placing) try(r *Result, axis geom.Vec3, handicap float32) {
	centre := q.Shift.Dot(axis)
	if gap := lane.Abs(centre) - abs3(axis).Dot(q.HalfA) - abs3(q.Axes.In(axis)).Dot(q.HalfB); gap > r.Gap+handicap {
		r.Normal, r.Gap = axis.Scale(lane.Sign(centre)), gap
	}
}

func (q *Placing) tryFacesOfA(r *Result) {
	r.Gap = -Far
	q.try(r, geom.V(1, 0, 0), 0)
	q.try(r, geom.V(0, 1, 0), 0)
	q.try(r, geom.V(0, 0, 1), 0)
}

// tryEdges tries the axes that are square to an edge of B and to each edge of A.
func (q *Placing) tryEdges(r *Result, edge geom.Vec3) {
	axes := [3]geom.Vec3{geom.V(0, -edge.Z, edge.Y), geom.V(edge.Z, 0, -edge.X), geom.V(-edge.Y, edge.X, 0)}
	for i := range 3 {
		if square := axes[i].Dot(axes[i]); square > 1e-6 {
			q.try(r, axes[i].Scale(1/lane.Sqrt(square)), q.Tolerance/4)
		}
	}
}

// outside returns how far a point lies beyond A, which is a box.
func (q *Placing) outside(p geom.Vec3) geom.Vec3 {
	return geom.V(p.X-clamp(p.X, q.HalfA.X), p.Y-clamp(p.Y, q.HalfA.Y), p.Z-clamp(p.Z, q.HalfA.Z))
}

// boxRound finds where the slope of the squared distance along the segment is zero. That slope rises, and is linear between
// the places where the segment crosses the planes of the box.
func (q *Placing) boxRound(r *Result) {
	half := q.Axes.Y.Scale(q.HalfB.Y)
	starts, rates, limits := [3]float32{q.Shift.X, q.Shift.Y, q.Shift.Z}, [3]float32{half.X, half.Y, half.Z}, [3]float32{q.HalfA.X, q.HalfA.Y, q.HalfA.Z}
	around, slopes := interval{-1, 1}, interval{q.outside(q.Shift.Sub(half)).Dot(half), q.outside(q.Shift.Add(half)).Dot(half)}
	for axis := range 3 {
		inverse := reciprocal(rates[axis])
		planes := [2]float32{limits[axis], -limits[axis]}
		for side := range 2 {
			t := clamp((planes[side]-starts[axis])*inverse, 1)
			slope := q.outside(q.Shift.AddScaled(half, t)).Dot(half)
			if slope <= 0 && t > around.lo {
				around.lo, slopes.lo = t, slope
			}
			if slope > 0 && t < around.hi {
				around.hi, slopes.hi = t, slope
			}
		}
	}
	share := max(min(-slopes.lo/max(slopes.hi-slopes.lo, tiny), 1), 0)
	at := q.Shift.AddScaled(half, around.lo+(around.hi-around.lo)*share)
	apart := q.outside(at)
	q.tryFacesOfA(r)
	q.tryEdges(r, q.Axes.Y)
	if distance := apart.Len(); distance > q.Tolerance/16 {
		r.Normal, r.Gap = apart.Scale(1/distance), distance
	}

	var face boxFace
	c := q.faceOfA(&face, r.Normal)
	first, second := face.clip(face.project(q.Shift, r.Normal, face.extent.Z), face.project(half, r.Normal, 0), q.Tolerance/16)
	q.segment(r, c.point(first, r.Normal), c.point(second, r.Normal), Point{at, r.Gap})
}

// boxBox takes the normal from the separating axis test. Seen along that, the faces that look at each other are a
// rectangle and a parallelogram. The corners of their overlap are the ends of the clipped edges of the second, and the
// corners of the first that lie within it.
func (q *Placing) boxBox(r *Result) {
	q.tryFacesOfA(r)
	edges := [3]geom.Vec3{q.Axes.X, q.Axes.Y, q.Axes.Z}
	for i := range 3 {
		q.try(r, edges[i], q.Tolerance/16)
	}
	for i := range 3 {
		q.tryEdges(r, edges[i])
	}
	var a, b boxFace
	c := q.faceOfA(&a, r.Normal)
	b.choose(&q.Axes, q.HalfB, r.Normal.Neg())
	centre := a.project(q.Shift.AddScaled(b.normal, b.extent.Z), r.Normal, a.extent.Z)
	u, v := a.project(b.x.Scale(b.extent.X), r.Normal, 0), a.project(b.y.Scale(b.extent.Y), r.Normal, 0)

	var spots [maxSpots]spot
	signs, inverse := [2]float32{-1, 1}, reciprocal(u.x*v.y-u.y*v.x)
	for i := range 2 {
		spots[6*i], spots[6*i+1] = a.clip(centre.plus(u, signs[i]), v, q.Tolerance/16)
		spots[6*i+2], spots[6*i+3] = a.clip(centre.plus(v, signs[i]), u, q.Tolerance/16)
		for j := range 2 {
			corner := spot{signs[i] * a.extent.X, signs[j] * a.extent.Y, Far}
			x, y := corner.x-centre.x, corner.y-centre.y
			if s, t := (x*v.y-y*v.x)*inverse, (y*u.x-x*u.y)*inverse; max(lane.Abs(s), lane.Abs(t)) < 1 {
				corner.gap = centre.gap + u.gap*s + v.gap*t
			}
			spots[6*i+4+j] = corner
		}
	}
	q.reduce(r, &spots, 12, &c)
}
