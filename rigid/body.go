package rigid

import "github.com/throughput/throughput/geom"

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
