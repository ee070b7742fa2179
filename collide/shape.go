package collide

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
)

const maxCoordinate = contact.MaxCoordinate

// A Shape is a convex solid or a mesh, in its own coordinates. It is checked and copied when it is registered.
type Shape shape.Shape

// Hull returns the convex hull of 1 to 16,384 points. They may repeat, or lie inside the hull. In a [Set] they may also
// span only a plane or a line.
func Hull(points []geom.Vec3) Shape { return Shape(shape.Hull(points)) }

// Box returns the box from -half to half.
func Box(half geom.Vec3) Shape { return Shape(shape.Box(half)) }

// Sphere returns the ball of the given radius about the origin.
func Sphere(radius float32) Shape { return Shape(shape.Sphere(radius)) }

// Capsule returns all that lies within radius of the y axis between -halfLength and halfLength.
func Capsule(radius, halfLength float32) Shape { return Shape(shape.Capsule(radius, halfLength)) }

// Mesh returns a surface of up to 2²⁴ triangles, for terrain and buildings in a [Scene]. Each is the indices of three
// vertices, and must have an area. The surface has two sides and no inside, so it may be open and wound either way. Two
// meshes do not collide.
func Mesh(vertices []geom.Vec3, triangles [][3]int32) Shape {
	return Shape(shape.Mesh(vertices, triangles))
}

// MassProperties describe a solid of even density.
type MassProperties struct {
	_ struct{}

	Mass    float32
	Frame   geom.Pose // the centre of mass and the principal axes, in the shape's coordinates
	Inertia geom.Vec3 // the moments about those axes
}

// MassProperties returns those of a convex shape of the given density.
func (s Shape) MassProperties(density float32) (MassProperties, error) {
	const op = "collide.Shape.MassProperties"
	solid, fault := shape.Shape(s).Solid()
	mass := solid.Volume * float64(density)
	switch {
	case fault != "":
		return MassProperties{}, dev.Errorf(op, dev.ErrInvalid, "the shape %s", fault)
	case !(density > 0 && mass <= math.MaxFloat32) || !solid.Inertia.Scale(float32(mass)).IsFinite():
		return MassProperties{}, dev.Errorf(op, dev.ErrInvalid, "density is %v, want it positive, and small enough for a finite inertia", density)
	}
	return MassProperties{Mass: float32(mass), Frame: solid.Frame, Inertia: solid.Inertia.Scale(float32(mass))}, nil
}

func inRange(p geom.Vec3) bool { return p.Dot(p) <= maxCoordinate*maxCoordinate }
