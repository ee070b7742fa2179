package impulse

import (
	"math"

	"github.com/throughput/throughput/geom"
)

// A Frame is a body at the start of a step, after gravity.
type Frame struct {
	Position       geom.Vec3
	InverseMass    float32
	Velocity, Spin geom.Vec3
	Axes           [3]geom.Vec3 // the principal ones, each over the root of its inertia; zero for a static body
	_              float32
}

// A Contact has the fields of rigid.Contact.
type Contact struct {
	A, B                         int32
	Point, Normal                geom.Vec3
	Depth, Friction, Restitution float32
	Impulse                      geom.Vec3
}

// Rules are the options of one step.
type Rules struct {
	Rate             float32 // steps in a second
	Recovery         float32 // the speed at which an error of 1 is undone
	MaxRecoverySpeed float32
	Slop             float32
	BounceSpeed      float32
	Fall             geom.Vec3 // what gravity adds to a velocity
}

// A link is a point on each of two bodies.
type link struct {
	a, b       *Frame
	armA, armB geom.Vec3
	velocity   geom.Vec3 // of B's point, seen from A's
}

func (l *link) join(a, b *Frame, armA, armB geom.Vec3) {
	l.a, l.b, l.armA, l.armB = a, b, armA, armB
	l.velocity = b.Velocity.Add(b.Spin.Cross(armB)).Sub(a.Velocity.Add(a.Spin.Cross(armA)))
}

func (f *Frame) angularJacobian(torque geom.Vec3) geom.Vec3 {
	return geom.V(f.Axes[0].Dot(torque), f.Axes[1].Dot(torque), f.Axes[2].Dot(torque))
}

// speedFromGravity returns the speed along d that gravity has added in this step.
func (f *Frame) speedFromGravity(d geom.Vec3, rules *Rules) float32 {
	if f.InverseMass == 0 {
		return 0
	}
	return rules.Fall.Dot(d)
}

// setRow makes r a row that allows no relative motion along d. It has no mass if neither body can move.
func (l *link) setRow(r *Row, d geom.Vec3) {
	r.Direction, r.AngularA, r.AngularB = d, l.a.angularJacobian(l.armA.Cross(d)), l.b.angularJacobian(l.armB.Cross(d))
	r.Target, r.Mass, r.Impulse = -l.velocity.Dot(d), 0, 0
	if l.movable() {
		r.Mass = 1 / l.coupling(r, r)
	}
}

func (l *link) movable() bool { return l.a.InverseMass+l.b.InverseMass > 0 }

// coupling returns the speed along r that a unit impulse along s causes.
func (l *link) coupling(r, s *Row) float32 {
	return (l.a.InverseMass+l.b.InverseMass)*r.Direction.Dot(s.Direction) + r.AngularA.Dot(s.AngularA) + r.AngularB.Dot(s.AngularB)
}

// SetContact makes c a contact between a and b. It leaves c.A and c.B alone, as do the other setters.
func (c *Constraint) SetContact(k *Contact, a, b *Frame, rules *Rules) {
	var l link
	l.join(a, b, k.Point.Sub(a.Position), k.Point.Sub(b.Position))
	s, t := k.Normal.Basis()
	for i, d := range [3]geom.Vec3{k.Normal, s, t} {
		l.setRow(&c.Rows[i], d)
		if l.movable() {
			c.Rows[i].Impulse = k.Impulse.Dot(d)
		}
	}
	// With one mass for both tangents, friction opposes the slip whatever their directions.
	mass := min(c.Rows[1].Mass, c.Rows[2].Mass)
	c.Rows[1].Mass, c.Rows[2].Mass, c.Friction, c.Floor = mass, mass, k.Friction, 0

	closing := c.Rows[0].Target
	// Within Slop of touching, the depth is ignored: fed back through warm starts, it would rock a tall stack.
	separationSpeed := min(k.Depth+rules.Slop, 0)*rules.Rate + min(max(k.Depth-rules.Slop, 0)*rules.Recovery, rules.MaxRecoverySpeed)
	// A bounce returns the speed from before this step's gravity. With that, a lively ball would never come to rest.
	impact := closing - a.speedFromGravity(k.Normal, rules) + b.speedFromGravity(k.Normal, rules)
	if k.Restitution > 0 && impact > rules.BounceSpeed && closing > -separationSpeed {
		separationSpeed = max(separationSpeed, k.Restitution*impact)
	}
	c.Rows[0].Target += separationSpeed
}

// SetBall makes c a joint that holds the ends of two arms together. Its directions are chosen so that no row disturbs
// another, and one relaxation solves all three.
func (c *Constraint) SetBall(a, b *Frame, armA, armB, warm geom.Vec3, rules *Rules) {
	var l link
	var start Row
	l.join(a, b, armA, armB)
	l.setRow(&start, warm)
	gap := b.Position.Sub(a.Position).Add(armB.Sub(armA))
	for i, d := range [3]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		r := &c.Rows[i]
		l.setRow(r, d)
		for j := range i {
			earlier := &c.Rows[j]
			l.setRow(r, r.Direction.AddScaled(earlier.Direction, -l.coupling(r, earlier)*earlier.Mass))
		}
		r.Target -= rules.Recovery * gap.Dot(r.Direction)
		r.Impulse = l.coupling(r, &start) * r.Mass
	}
	c.Friction, c.Floor = 0, -math.MaxFloat32
}

// SetDistance makes c a joint that holds the ends of two arms length apart.
func (c *Constraint) SetDistance(a, b *Frame, armA, armB, warm geom.Vec3, length float32, rules *Rules) {
	var l link
	l.join(a, b, armA, armB)
	gap := b.Position.Sub(a.Position).Add(armB.Sub(armA))
	along := gap.Unit()
	if along == (geom.Vec3{}) {
		along.Y = 1
	}
	c.Friction, c.Floor, c.Rows = 0, -math.MaxFloat32, [3]Row{}
	r := &c.Rows[0]
	l.setRow(r, along)
	r.Target -= rules.Recovery * (gap.Len() - length)
	if l.movable() {
		r.Impulse = warm.Dot(along)
	}
}

// Slot returns the index of the motion that stands for this body. Static bodies use a spare one that stays zero, so
// that workers do not all write to the ground's.
func (f *Frame) Slot(body int32, spare int) int32 {
	if f.InverseMass == 0 {
		return int32(spare)
	}
	return body
}
