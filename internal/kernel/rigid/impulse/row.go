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

// turn sets the impulse, applies the change to the rotations alone, and returns it.
func (r *Row) turn(a, b *Motion, impulse float32) float32 {
	change := impulse - r.Impulse
	a.Angular, b.Angular, r.Impulse = a.Angular.AddScaled(r.AngularA, -change), b.Angular.AddScaled(r.AngularB, change), impulse
	return change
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
	Gap     float32 // and at the start of the sub-step
	Reach   float32 // the gap below which it bounces in this sub-step
	Rebound float32 // the speed of that bounce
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
	s.Start, s.Gap, s.Reach, s.Rebound = gap, gap, reach, restitution*impact
}

// least returns the lowest speed that keeps the gap from being crossed. Within Slop of touching, the gap is ignored.
func (s *Stop) least(rules *Rules) float32 {
	speed := min(rules.Slop-s.Gap, 0) * rules.Rate
	if s.Gap < s.Reach {
		speed = s.Rebound
	}
	return speed
}

// solved returns the impulse that also pushes out of an overlap, as a damped spring would.
func (s *Stop) solved(speed float32, rules *Rules) float32 {
	target, scale := s.least(rules), float32(1)
	if recovery := min(-(s.Gap+rules.Slop)*rules.Recovery, rules.MaxRecoverySpeed); recovery > max(target, 0) {
		target, scale = recovery+recovery*rules.Softness, rules.Firmness
	}
	return max(scale*s.Row.wanted(speed, target), 0)
}

// relaxed returns the impulse that takes back the speed which undid an overlap.
func (s *Stop) relaxed(speed float32, rules *Rules) float32 {
	return max(s.Row.wanted(speed, s.least(rules)), 0)
}

// follow ends a sub-step, by which the shifts have added so much to the gap.
func (s *Stop) follow(opened float32, rules *Rules) {
	if s.Gap < s.Reach {
		s.Reach = never
	}
	s.Gap = s.Start + opened - s.Row.Closing*rules.Elapsed
}

// A Grip is friction at a point: two rows whose impulse is limited to a disc.
type Grip struct {
	Tangents [2]geom.Vec3
	Rows     [2]Row
}

func (g *Grip) set(a, b *Frame, normal, armA, armB, warm geom.Vec3) {
	g.Tangents[0], g.Tangents[1] = normal.Basis()
	for i := range 2 {
		d := g.Tangents[i]
		g.Rows[i].set(a, b, d, armA.Cross(d), armB.Cross(d), warm.Dot(d))
	}
	// With one mass for both tangents, friction opposes the slip whatever their directions.
	mass := min(g.Rows[0].Mass, g.Rows[1].Mass)
	g.Rows[0].Mass, g.Rows[1].Mass = mass, mass
}

func (g *Grip) warm(a, b *Motion) {
	for i := range 2 {
		g.Rows[i].apply(g.Tangents[i], a, b, g.Rows[i].Impulse)
	}
}

func (g *Grip) solve(a, b *Motion, limit float32) {
	x, y := g.Rows[0].wanted(g.Rows[0].speed(g.Tangents[0], a, b), 0), g.Rows[1].wanted(g.Rows[1].speed(g.Tangents[1], a, b), 0)
	if square := x*x + y*y; square > limit*limit {
		scale := limit / lane.Sqrt(square)
		x, y = x*scale, y*scale
	}
	g.Rows[0].change(g.Tangents[0], a, b, x)
	g.Rows[1].change(g.Tangents[1], a, b, y)
}

func (g *Grip) impulse() geom.Vec3 {
	return g.Tangents[0].Scale(g.Rows[0].Impulse).AddScaled(g.Tangents[1], g.Rows[1].Impulse)
}
