// Package impulse is the arithmetic of one constraint of package rigid, and the layout that its generated kernels
// rely on. The method is Catto's sequential impulses ("Iterative Dynamics with Temporal Coherence", 2005).
//
// Contacts and joints all become three rows, so that one loop without branches solves them all. Rotation is measured
// along a body's principal axes, each scaled by the root of its inertia. In those units the inertia is 1, and one
// vector is both a row's angular Jacobian and the change of angular velocity that a unit impulse causes.
package impulse

import (
	"math"

	"github.com/throughput/throughput/geom"
)

// Tiny stands in for zero as a divisor.
const Tiny = 1e-37

// A Motion is what the impulses so far have added to a body's velocity.
type Motion struct {
	Linear      geom.Vec3
	InverseMass float32
	Angular     geom.Vec3
	_           float32
}

// A Row holds two bodies to a relative speed along one direction.
type Row struct {
	Direction geom.Vec3
	Mass      float32 // the impulse that changes the speed by 1
	AngularA  geom.Vec3
	Target    float32 // the change of speed that is wanted
	AngularB  geom.Vec3
	Impulse   float32 // so far: added to B and taken from A
}

// A Constraint keeps its first impulse above Floor, and the length of the other two below Friction times the first,
// less Floor. That is Coulomb's cone for a contact, and no limit for a joint.
type Constraint struct {
	A, B            int32
	Friction, Floor float32
	Rows            [3]Row
}

// Warm applies the impulses that the constraint starts with.
func (c *Constraint) Warm(a, b *Motion) {
	for i := range c.Rows {
		c.Rows[i].apply(a, b, c.Rows[i].Impulse)
	}
}

// Relax satisfies the constraint, as if it were the only one.
func (c *Constraint) Relax(a, b *Motion) {
	normal, s, t := &c.Rows[0], &c.Rows[1], &c.Rows[2]
	normal.change(a, b, max(normal.unclampedImpulse(a, b), c.Floor))

	x, y := s.unclampedImpulse(a, b), t.unclampedImpulse(a, b)
	if limit := c.Friction*normal.Impulse - c.Floor; x*x+y*y > limit*limit {
		scale := limit / float32(math.Sqrt(float64(x*x+y*y)))
		x, y = x*scale, y*scale
	}
	s.change(a, b, x)
	t.change(a, b, y)
}

// Total returns the impulse on B.
func (c *Constraint) Total() (sum geom.Vec3) {
	for i := range c.Rows {
		sum = sum.AddScaled(c.Rows[i].Direction, c.Rows[i].Impulse)
	}
	return sum
}

// unclampedImpulse returns the impulse that would meet the target.
func (r *Row) unclampedImpulse(a, b *Motion) float32 {
	speed := r.Direction.Dot(b.Linear.Sub(a.Linear)) + r.AngularB.Dot(b.Angular) - r.AngularA.Dot(a.Angular)
	return r.Impulse + r.Mass*(r.Target-speed)
}

func (r *Row) change(a, b *Motion, impulse float32) {
	r.apply(a, b, impulse-r.Impulse)
	r.Impulse = impulse
}

func (r *Row) apply(a, b *Motion, impulse float32) {
	a.Linear, a.Angular = a.Linear.AddScaled(r.Direction, -impulse*a.InverseMass), a.Angular.AddScaled(r.AngularA, -impulse)
	b.Linear, b.Angular = b.Linear.AddScaled(r.Direction, impulse*b.InverseMass), b.Angular.AddScaled(r.AngularB, impulse)
}
