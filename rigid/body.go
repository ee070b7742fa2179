package rigid

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

// A Body is a rigid body.
type Body struct {
	Pose     geom.Pose
	Velocity geom.Vec3
	Spin     geom.Vec3 // the angular velocity

	// Mass is 0 for a static body, which ignores gravity and impulses, and keeps whatever velocity it is given.
	// Otherwise it is from 1e-12 to 1e15.
	Mass float32

	// Inertia holds the moments about the body's own axes. They must be positive unless the body is static.
	// With +Inf, nothing can turn the body about that axis.
	Inertia geom.Vec3
}

// BoxInertia returns the inertia of a solid box that reaches from -half to half.
func BoxInertia(mass float32, half geom.Vec3) geom.Vec3 {
	x, y, z := half.X*half.X, half.Y*half.Y, half.Z*half.Z
	return geom.V(y+z, z+x, x+y).Scale(mass / 3)
}

// SphereInertia returns the inertia of a solid ball.
func SphereInertia(mass, radius float32) geom.Vec3 {
	return geom.V(1, 1, 1).Scale(0.4 * mass * radius * radius)
}

// begin sets up the body for a step in which gravity adds fall to its velocity.
func (b *Body) begin(f *impulse.Frame, m *impulse.Motion, fall geom.Vec3) {
	*f = impulse.Frame{Position: b.Pose.Position, Velocity: b.Velocity, Spin: b.Spin}
	if b.Mass > 0 {
		root := func(x float32) float32 { return float32(math.Sqrt(float64(x))) }
		x, y, z := b.Pose.Rotation.Axes()
		f.Axes[0], f.Axes[1], f.Axes[2] = x.Scale(1/root(b.Inertia.X)), y.Scale(1/root(b.Inertia.Y)), z.Scale(1/root(b.Inertia.Z))
		f.InverseMass, f.Velocity = 1/b.Mass, b.Velocity.Add(fall)
	}
	*m = impulse.Motion{InverseMass: f.InverseMass}
}

// end gives the body its new velocity, and moves it for the given time by the semi-implicit Euler rule.
func (b *Body) end(f *impulse.Frame, m *impulse.Motion, time float32) {
	b.Velocity = f.Velocity.Add(m.Linear)
	b.Spin = f.Spin.AddScaled(f.Axes[0], m.Angular.X).AddScaled(f.Axes[1], m.Angular.Y).AddScaled(f.Axes[2], m.Angular.Z)
	b.Pose.Position = b.Pose.Position.AddScaled(b.Velocity, time)
	if half := b.Spin.Scale(time / 2); half != (geom.Vec3{}) {
		b.Pose.Rotation = geom.Quat{X: half.X, Y: half.Y, Z: half.Z, W: 1}.Mul(b.Pose.Rotation).Unit()
	}
}
