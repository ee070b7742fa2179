package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	// A manifold is kept while its items move less than this share of the thinner one's half-width.
	reuseShare = 0.01

	// A new point continues an old one that lies within this many tolerances of it.
	matchRange = 20

	// A sphere that is flat across a shape has a radius of at least so many tolerances, which reuseShare implies.
	flatRatio = 0.5 / (reuseShare * reuseShare)

	maxAdvances = 12 // of Newton's method, along a fast item's path
)

// The tests that a pair can need.
const (
	RoundRound = iota
	BoxRound
	BoxBox
	General
	NoTest
)

// A Placing is two cores, in the coordinates of A: all that a direct test reads.
type Placing struct {
	Axes         Axes      // of B
	Shift        geom.Vec3 // B's origin
	HalfA, HalfB geom.Vec3
	Keep         float32 // the widest gap between the cores at a point that is kept
	Tolerance    float32 // a length that does not matter
}

// A Query is a pair that is to be measured.
type Query struct {
	Placing
	Pair, Test int32
	Frame      Axes      // of A
	Sweep      geom.Vec3 // of B in the coming step
	Axis       geom.Vec3 // a guess at the normal
	Radii      [2]float32
	Margin     float32 // the widest gap between the cores that gets points, with room for their turning
	Side       float32 // 1 if B is in front of A's triangle, -1 if it is behind, and 0 if A is no mesh
}

// A Result is how two cores lie, in the coordinates of A.
type Result struct {
	Normal geom.Vec3
	Gap    float32 // along the normal
	Points [4]Point
}

// A Point lies on B's core. Its gap is Far if there is no such point.
type Point struct {
	At  geom.Vec3
	Gap float32
}

// Due reports whether a pair must be measured again: once it has used up its slack, or may do so and cross half the margin
// too. Call it once for each time that the items have moved.
func (s *State) Due(i int32) bool {
	p := &s.Pairs[i]
	a, b := s.Paces[p.A], s.Paces[p.B]
	p.Slack -= a.Past + b.Past
	return !(p.Slack >= max(a.Next+b.Next-s.Settings.Margin/2, 0))
}

// Ask sets up the query for a pair. If bounding spheres part it, it concludes it instead, and sets no test.
func (s *State) Ask(i int32, q *Query) {
	p := &s.Pairs[i]
	a, b := &s.Items[p.A], &s.Items[p.B]
	shapeA, shapeB := &s.Shapes[a.Shape], &s.Shapes[b.Shape]
	shift, sweep, radii := b.Pose.Position.Sub(a.Pose.Position), b.Sweep.Sub(a.Sweep), shapeA.Radius+shapeB.Radius
	distance, speed := shift.Len(), sweep.Len()
	if gap := distance - shapeA.Reach - shapeB.Reach - radii - s.Settings.Margin; gap > 0 && gap*distance > -shift.Dot(sweep) {
		p.Count, p.Tag, p.Slack, q.Test = 0, 0, gap, NoTest
		return
	}
	q.Frame, q.Axes = AxesOf(a.Pose.Rotation), AxesOf(a.Pose.Rotation.Conj().Mul(b.Pose.Rotation))
	q.Shift, q.Sweep, q.Axis = q.Frame.In(shift), q.Frame.In(sweep), q.Frame.In(p.Normal)
	q.HalfA, q.HalfB, q.Radii = shapeA.Half, shapeB.Half, [2]float32{shapeA.Radius, shapeB.Radius}
	q.Margin = s.Settings.Margin + radii + a.Turn*min(shapeA.Reach, distance+shapeB.Reach) + b.Turn*shapeB.Reach
	q.Keep = q.Margin + speed
	q.Tolerance = max(min(s.Settings.Margin/4, reuseShare*min(shapeA.Thin, shapeB.Thin)), 1e-5*shapeB.Reach)
	q.Pair, q.Test, q.Side = i, General, 0
	switch {
	case shapeA.Kind == Mesh:
		t := &s.Triangles[p.Part]
		q.Side = lane.Sign(q.Axes.Out(shapeB.Centre).Add(q.Shift.Sub(s.Points[t.Corner])).Dot(t.Normal))
	case shapeA.Kind != Hull:
		q.Test = shapeA.Kind + shapeB.Kind
	}
}

// Measure runs a query's test.
func (s *State) Measure(q *Query, r *Result) {
	switch {
	case q.Test == RoundRound:
		q.Placing.roundRound(r)
	case q.Test == BoxRound:
		q.Placing.boxRound(r)
	case q.Test == BoxBox:
		q.Placing.boxBox(r)
	default:
		s.general(q, r)
	}
}

// Collide brings a pair's manifold up to date.
func (s *State) Collide(i int32) {
	if s.Due(i) {
		var q Query
		var r Result
		if s.Ask(i, &q); q.Test != NoTest {
			s.Conclude(&q, &r, false)
		}
	}
}

// Conclude measures a pair, unless r holds its result already, and stores its manifold.
//
// A contact acts as a whole plane, which would stop a fast item that merely passes by. So an item that would cross the
// plane is advanced along its path until it touches, and gets the contact from there, or none if it misses.
func (s *State) Conclude(q *Query, r *Result, measured bool) {
	p, radii := &s.Pairs[q.Pair], q.Radii[0]+q.Radii[1]
	touching, time := q.Margin-0.75*s.Settings.Margin, float32(0)
	p.Slack = -1
	for range maxAdvances {
		if !measured {
			s.Measure(q, r)
		}
		gap, closing := r.Gap-radii, -q.Sweep.Dot(r.Normal)
		arrived := r.Gap <= touching && min(r.Points[0].Gap, r.Points[1].Gap, r.Points[2].Gap) < Far
		if time == 0 && (arrived || closing <= max(gap, s.Settings.Margin)) {
			if p.Slack, arrived = max(gap-s.Settings.Margin, q.Tolerance), true; r.Gap > q.Margin {
				break
			}
		}
		if arrived {
			if q.Radii[1] > flatRatio*q.Tolerance {
				s.standOnCorners(p, q, r)
			}
			if closing > s.Settings.Margin {
				s.guard(p, q, r, closing*(1-time))
			}
			s.store(p, q, r)
			return
		}
		advance := (max(gap, 0) + q.Tolerance/4) / closing
		if time += advance; !(closing > 0 && time <= 1 && gap > -s.Settings.Margin) {
			break
		}
		q.Shift, q.Axis, measured = q.Shift.AddScaled(q.Sweep, advance), r.Normal, false
	}
	p.Count, p.Tag, p.Normal = 0, 0, q.Frame.Out(r.Normal)
}

// standOnCorners gives a polytope the corners of its face as points, on a sphere that is flat across it to within the
// tolerance. The one nearest point would leap from side to side in each step, and rock it for ever.
func (s *State) standOnCorners(p *Pair, q *Query, r *Result) {
	a := &s.Shapes[s.Items[p.A].Shape]
	if a.Core.Faces == 0 || s.Shapes[s.Items[p.B].Shape].Reach > 0 || a.Reach*a.Reach > 2*q.Tolerance*q.Radii[1] {
		return
	}
	face := s.facing(a.Core, r.Normal)
	for i := range int32(4) {
		r.Points[i] = under(s.Points[face.Corner+i*face.Corners/4], q, r)
	}
	if deepest := under(s.support(a.Core, r.Normal), q, r); deepest.Gap < min(r.Points[0].Gap, r.Points[1].Gap, r.Points[2].Gap, r.Points[3].Gap)-q.Tolerance/2 {
		r.Points[3] = deepest
	}
}

// under returns the point for a vertex of A against a sphere.
func under(vertex geom.Vec3, q *Query, r *Result) Point {
	gap := q.Shift.Sub(vertex).Len()
	return Point{vertex.AddScaled(r.Normal, gap), gap}
}

// guard adds a point that keeps the smaller item's centre from reaching the other, if it could in the given travel. The
// solver takes a turn as a straight line, so a corner alone would let a fast item roll through a thin wall.
func (s *State) guard(p *Pair, q *Query, r *Result, travel float32) {
	shapeA, shapeB := &s.Shapes[s.Items[p.A].Shape], &s.Shapes[s.Items[p.B].Shape]
	deepest, widest := r.Points[0], 0
	for i := range 4 {
		if r.Points[i].Gap < deepest.Gap {
			deepest = r.Points[i]
		}
		if r.Points[i].Gap >= r.Points[widest].Gap {
			widest = i
		}
	}
	// The point moves from the deepest to the line through the centre, and inward along that.
	small, onCore, outward := shapeB, deepest.At.Sub(q.Shift), r.Normal.Neg()
	if shapeA.Reach+shapeA.Radius < shapeB.Reach+shapeB.Radius {
		small, onCore, outward = shapeA, deepest.At.AddScaled(r.Normal, -deepest.Gap), r.Normal
	}
	height := onCore.Dot(outward)
	inward := max(height+small.Radius-small.Thin/2, 0)
	flat := r.Points[widest].Gap < deepest.Gap+inward/2 // four corners arrive first, and hold it level
	if deepest.Gap+inward-q.Radii[0]-q.Radii[1] < travel && deepest.Gap < Far && small.Reach > 0 && !flat {
		at := deepest.At.Sub(onCore).AddScaled(outward, height)
		if outward.Dot(r.Normal) < 0 {
			at = at.AddScaled(r.Normal, inward)
		}
		r.Points[widest] = r.Points[3]
		r.Points[3] = Point{at, deepest.Gap + inward}
	}
}

// store makes a result a pair's manifold. A point that continues an old one takes its ID and load, and the others
// share the load that is left.
func (s *State) store(p *Pair, q *Query, r *Result) {
	if p.Slot == 0 {
		p.Slot = 1 + lane.AtomicAdd(&s.LastSlot[0], 1)
	}
	m := &s.Manifolds[p.Slot]
	if p.Count == 0 {
		*m = Manifold{}
	}
	var anchors [4]Anchor
	var ids [4]int32
	var pushes [4]float32
	count, unmatched, taken, square := int32(0), float32(0), int32(0), q.Tolerance*q.Tolerance
	for i := range 4 {
		at, gap := r.Points[i].At, r.Points[i].Gap
		if !(gap <= q.Keep) {
			continue
		}
		onA, onB := at.AddScaled(r.Normal, -gap), q.Axes.In(at.Sub(q.Shift))
		for j := range count {
			if squareDistance(onB, anchors[j].OnB) <= square {
				gap = Far
			}
		}
		if gap == Far {
			continue
		}
		match, least := int32(-1), ordered(matchRange*matchRange*square)
		for j := range p.Count {
			if d := min(ordered(squareDistance(onA, m.Anchors[j].OnA)), ordered(squareDistance(onB, m.Anchors[j].OnB))); d <= least && taken>>j&1 == 0 {
				match, least = j, d
			}
		}
		if anchors[count].OnA, anchors[count].OnB = onA, onB; match >= 0 {
			ids[count], pushes[count], m.Load.Push[match] = m.IDs[match], m.Load.Push[match], 0
			taken |= 1 << match
		} else {
			ids[count], pushes[count] = m.Serial, -1
			m.Serial++
			unmatched++
		}
		count++
	}
	left := m.Load.Push[0] + m.Load.Push[1] + m.Load.Push[2] + m.Load.Push[3]
	for i := range 4 {
		if m.IDs[i], m.Load.Push[i] = ids[i], pushes[i]; pushes[i] < 0 {
			m.Load.Push[i] = left / unmatched
		}
	}
	m.Anchors, m.Radii = anchors, q.Radii
	if p.Count, p.Normal = count, q.Frame.Out(r.Normal); count == 0 {
		p.Tag = 0
	}
}

func squareDistance(v, w geom.Vec3) float32 {
	d := v.Sub(w)
	return d.Dot(d)
}
