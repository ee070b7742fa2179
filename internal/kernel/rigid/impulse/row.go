package impulse

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// A Row holds two bodies to a relative speed along a direction, which its owner keeps.
type Row struct {
	AngularA, AngularB geom.Vec3
	Mass               float32 // the impulse that changes the speed by 1
	Closing            float32 // the speed at the start of the step, negated
	Impulse            float32 // in this sub-step: added to B and taken from A
}

// A Batch is what the constraints that one task prepares have in common.
type Batch struct {
	Last  int32 // the highest ID of a constraint; one above it is padding
	Spare int32 // the motion that stands for static bodies. It stays zero, and keeps workers from all writing to the ground's.

	// Warm turns what the last step left into the impulse to start from: a time for a manifold's forces, and a share for a
	// link's impulse.
	Warm float32
}

// A Pair is the slots of a constraint's two motions.
type Pair struct{ A, B int32 }

// frames returns the frames of the bodies that p names, and then changes p to their slots. Padding has no mass.
func (p *Pair) frames(id int32, frames []Frame, batch *Batch) (a, b Frame) {
	a, b = frames[p.A], frames[p.B]
	if id > batch.Last {
		a.InverseMass, b.InverseMass = 0, 0
	}
	if a.InverseMass == 0 {
		p.A = batch.Spare
	}
	if b.InverseMass == 0 {
		p.B = batch.Spare
	}
	return a, b
}

func (p *Pair) store(motions []Motion, a, b *Motion) {
	if a.InverseMass > 0 {
		motions[p.A] = *a
	}
	if b.InverseMass > 0 {
		motions[p.B] = *b
	}
}

// set makes r the row whose unit impulse is the given force and torques. It has no mass if nothing yields to those.
func (r *Row) set(a, b *Frame, force, torqueA, torqueB geom.Vec3, warm float32) {
	angularA, angularB, inverseMass := a.Axes.times(torqueA), b.Axes.times(torqueB), a.InverseMass+b.InverseMass
	r.AngularA, r.AngularB = angularA, angularB
	r.Closing = a.Velocity.Sub(b.Velocity).Dot(force) + a.Spin.Dot(torqueA) - b.Spin.Dot(torqueB)
	yield := inverseMass*force.Dot(force) + angularA.Dot(angularA) + angularB.Dot(angularB)
	var mass, impulse float32
	if min(inverseMass, yield) > Tiny {
		mass, impulse = 1/yield, warm
	}
	r.Mass, r.Impulse = mass, impulse
}

// speed returns what two motions add to the row's speed, or two shifts to its gap.
func (r *Row) speed(d geom.Vec3, a, b *Motion) float32 {
	return d.Dot(b.Linear.Sub(a.Linear)) + r.turning(a, b)
}

// wanted returns the impulse that would give the row a speed of target, when the motions add so much to it.
func (r *Row) wanted(speed, target float32) float32 {
	return r.Impulse + r.Mass*(r.Closing+target-speed)
}

// turning is the part of speed that comes from rotation.
func (r *Row) turning(a, b *Motion) float32 {
	return r.AngularB.Dot(b.Angular) - r.AngularA.Dot(a.Angular)
}

// turn sets the impulse, and applies the change to the rotations alone.
func (r *Row) turn(a, b *Motion, impulse float32) {
	change := impulse - r.Impulse
	a.Angular, b.Angular, r.Impulse = a.Angular.AddScaled(r.AngularA, -change), b.Angular.AddScaled(r.AngularB, change), impulse
}

func (r *Row) apply(d geom.Vec3, a, b *Motion, impulse float32) {
	back := -impulse
	a.Linear, b.Linear = a.Linear.AddScaled(d, back*a.InverseMass), b.Linear.AddScaled(d, impulse*b.InverseMass)
	a.Angular, b.Angular = a.Angular.AddScaled(r.AngularA, back), b.Angular.AddScaled(r.AngularB, impulse)
}

func (r *Row) change(d geom.Vec3, a, b *Motion, impulse float32) {
	r.apply(d, a, b, impulse-r.Impulse)
	r.Impulse = impulse
}

// A Stop is a row that only pushes, and only once its gap has closed.
type Stop struct {
	Row     Row
	Start   float32 // the gap at the start of the step; negative for an overlap
	Reach   float32 // the gap below which it bounces, which it does once
	Rebound float32 // the speed of that bounce

	// The speeds for this sub-step.
	Least    float32 // that keeps the gap from being crossed
	Recovery float32 // that pushes out of an overlap, if that is more; otherwise 0
}

// never is the reach of a stop that does not bounce.
const never = -math.MaxFloat32

func (s *Stop) set(a, b *Frame, normal, armA, armB geom.Vec3, gap, restitution, warm float32, rules *Rules) {
	s.Row.set(a, b, normal, armA.Cross(normal), armB.Cross(normal), warm)
	// A bounce returns the speed from before this step's gravity. With that, a lively ball would never come to rest.
	impact, reach := s.Row.Closing, float32(never)
	if restitution > 0 && impact > rules.BounceSpeed {
		reach = rules.Slop + impact*rules.Time
	}
	s.Start, s.Reach, s.Rebound = gap, reach, restitution*impact
	s.aim(gap, rules)
}

// aim sets the speeds for a sub-step that starts with the given gap. Within Skin of touching, the gap is ignored.
func (s *Stop) aim(gap float32, rules *Rules) {
	least, recovery := min(rules.Skin-gap, 0)*rules.Rate, float32(0)
	if gap < s.Reach {
		least, s.Reach = s.Rebound, never
	}
	if speed := -(gap + rules.Slop) * rules.Recovery; speed > 0 && min(speed, rules.MaxRecoverySpeed) > least {
		recovery = min(speed, rules.MaxRecoverySpeed) / rules.Firmness
	}
	s.Least, s.Recovery = least, recovery
}

// solved returns the impulse that also pushes out of an overlap, as a damped spring would. It is negative if the stop
// would have to pull.
func (s *Stop) solved(speed float32, rules *Rules) float32 {
	target, scale := s.Least, float32(1)
	if s.Recovery > 0 {
		target, scale = s.Recovery, rules.Firmness
	}
	return scale * s.Row.wanted(speed, target)
}

// relaxed returns the impulse that takes back the speed which undid an overlap.
func (s *Stop) relaxed(speed float32) float32 { return s.Row.wanted(speed, s.Least) }

// follow ends a sub-step, by which the shifts have added so much to the gap.
func (s *Stop) follow(opened float32, rules *Rules) {
	s.aim(s.Start+opened-s.Row.Closing*rules.Elapsed, rules)
}

// A Grip is friction at a point: two rows whose impulse is limited to a disc. Memory bounds a pass, so it keeps only the
// first tangent. The second is the normal's cross product with that.
type Grip struct {
	Tangent geom.Vec3
	Rows    [2]Row
}

func (g *Grip) set(a, b *Frame, normal, armA, armB, warm geom.Vec3) {
	var tangents [2]geom.Vec3
	tangents[0], _ = normal.Basis()
	g.Tangent, tangents[1] = tangents[0], normal.Cross(tangents[0])
	for i := range 2 {
		d := tangents[i]
		g.Rows[i].set(a, b, d, armA.Cross(d), armB.Cross(d), warm.Dot(d))
	}
	// With one mass for both tangents, friction opposes the slip whatever their directions.
	mass := min(g.Rows[0].Mass, g.Rows[1].Mass)
	g.Rows[0].Mass, g.Rows[1].Mass = mass, mass
}

func (g *Grip) warm(a, b *Motion, normal geom.Vec3) {
	g.apply(a, b, g.impulse(normal), g.Rows[0].Impulse, g.Rows[1].Impulse)
}

// apply applies an impulse that has the given parts along the tangents.
func (g *Grip) apply(a, b *Motion, impulse geom.Vec3, x, y float32) {
	s, t := &g.Rows[0], &g.Rows[1]
	a.Linear, b.Linear = a.Linear.AddScaled(impulse, -a.InverseMass), b.Linear.AddScaled(impulse, b.InverseMass)
	a.Angular = a.Angular.AddScaled(s.AngularA, -x).AddScaled(t.AngularA, -y)
	b.Angular = b.Angular.AddScaled(s.AngularB, x).AddScaled(t.AngularB, y)
}

func (g *Grip) solve(a, b *Motion, normal geom.Vec3, limit float32) {
	s, t, slip, second := &g.Rows[0], &g.Rows[1], b.Linear.Sub(a.Linear), normal.Cross(g.Tangent)
	x, y := s.wanted(g.Tangent.Dot(slip)+s.turning(a, b), 0), t.wanted(second.Dot(slip)+t.turning(a, b), 0)
	if square := x*x + y*y; square > limit*limit {
		scale := limit / lane.Sqrt(square)
		x, y = x*scale, y*scale
	}
	changeX, changeY := x-s.Impulse, y-t.Impulse
	g.apply(a, b, g.Tangent.Scale(changeX).AddScaled(second, changeY), changeX, changeY)
	s.Impulse, t.Impulse = x, y
}

func (g *Grip) impulse(normal geom.Vec3) geom.Vec3 {
	return g.Tangent.Scale(g.Rows[0].Impulse).AddScaled(normal.Cross(g.Tangent), g.Rows[1].Impulse)
}
