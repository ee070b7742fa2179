package contact

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// A Couple has the fields of collide.Pair.
type Couple struct{ A, B int32 }

// A Report has the fields of collide.Manifold.
type Report struct {
	A, B, Triangle int32
	Normal         geom.Vec3
	Count          int32
	Points         [4]ReportedPoint
}

// A ReportedPoint has the fields of collide.ContactPoint.
type ReportedPoint struct {
	Position geom.Vec3
	Distance float32
	ID       int32
}

// CheckObject reports an invalid object.
func (s *State) CheckObject(i int32) {
	if o := &s.Objects[i]; uint32(o.Shape) >= uint32(s.Settings.Shapes) || !ValidPose(o.Pose) {
		lane.AtomicMin(&s.Tally[TallyFault], i)
	}
}

// PlaceObject makes an item of an object that is at rest.
func (s *State) PlaceObject(i int32) {
	o := &s.Objects[i]
	if i >= s.Settings.Listed || o.Shape != s.Items[i].Shape {
		s.Replace(i, o.Shape, 0, o.Pose, false)
	}
	s.Move(i, o.Pose)
	s.Predict(i, geom.Vec3{}, 0)
}

// CountCouple counts a pair into State.Sums, unless it is only another triangle for the same two items.
func (s *State) CountCouple(i int32) {
	if s.Sums[i] = 1; i > 0 && s.Pairs[i].A == s.Pairs[i-1].A && s.Pairs[i].B == s.Pairs[i-1].B {
		s.Sums[i] = 0
	}
}

// WriteCouple writes a pair that was counted.
func (s *State) WriteCouple(i int32) {
	if p, at := &s.Pairs[i], s.Sums[i]; s.Sums[i+1] > at && at < s.Settings.Room {
		s.Couples[at] = Couple{min(p.A, p.B), max(p.A, p.B)}
	}
}

// CountReport counts a pair into State.Sums if it has points, and neither item has been replaced since they were found.
func (s *State) CountReport(i int32) {
	p := &s.Pairs[i]
	if s.Sums[i] = 0; p.Count > 0 && s.Items[p.A].Changed+s.Items[p.B].Changed == 0 {
		s.Sums[i] = 1
	}
}

// WriteReport writes the manifold of a pair that was counted, for where its items now are.
func (s *State) WriteReport(i int32) {
	p := &s.Pairs[i]
	if s.Sums[i+1] == s.Sums[i] || s.Sums[i] >= s.Settings.Room {
		return
	}
	a, b, m := &s.Items[p.A], &s.Items[p.B], &s.Manifolds[p.Slot]
	r := Report{A: p.A, B: p.B, Normal: p.Normal, Count: p.Count}
	if s.Shapes[a.Shape].Kind == Mesh {
		r.Triangle = s.Triangles[p.Part].ID
	}
	for k := range p.Count {
		onA := a.Pose.Rotation.Rotate(m.Anchors[k].OnA).AddScaled(p.Normal, m.Radii[0])
		onB := b.Pose.Rotation.Rotate(m.Anchors[k].OnB).AddScaled(p.Normal, -m.Radii[1])
		apart := b.Pose.Position.Sub(a.Pose.Position).Add(onB.Sub(onA))
		r.Points[k] = ReportedPoint{a.Pose.Position.Add(onA).AddScaled(apart, 0.5), apart.Dot(p.Normal), m.IDs[k]}
	}
	s.Reports[s.Sums[i]] = r
}
