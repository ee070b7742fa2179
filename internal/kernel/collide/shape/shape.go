// Package shape is the inside of collide.Shape. It checks shapes, finds their mass, and lays them out for package contact.
package shape

import (
	"fmt"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

const (
	maxPoints    = 1 << 14 // of a hull: keeps one step of a wave near 100 µs
	maxTriangles = 1 << 24 // of all meshes: keeps the indices of their points within an int32
)

// A Shape is what a constructor was given.
type Shape struct {
	kind      int32
	points    []geom.Vec3 // a convex shape is all that lies within radius of their hull
	radius    float32
	sizes     geom.Vec3
	triangles [][3]int32
}

// Hull is collide.Hull.
func Hull(points []geom.Vec3) Shape { return Shape{kind: contact.Hull, points: points} }

// Box is collide.Box.
func Box(half geom.Vec3) Shape {
	s := Shape{kind: contact.Box, sizes: half}
	for i := range 8 {
		sign := func(bit int) float32 { return float32(i>>bit&1*2 - 1) }
		s.points = append(s.points, geom.V(sign(0)*half.X, sign(1)*half.Y, sign(2)*half.Z))
	}
	return s
}

// Sphere is collide.Sphere.
func Sphere(radius float32) Shape {
	return Shape{kind: contact.Round, points: []geom.Vec3{{}}, radius: radius}
}

// Capsule is collide.Capsule.
func Capsule(radius, halfLength float32) Shape {
	return Shape{kind: contact.Round, points: []geom.Vec3{{Y: -halfLength}, {Y: halfLength}}, radius: radius, sizes: geom.Vec3{Y: halfLength}}
}

// Mesh is collide.Mesh.
func Mesh(vertices []geom.Vec3, triangles [][3]int32) Shape {
	return Shape{kind: contact.Mesh, points: vertices, triangles: triangles}
}

// IsMesh reports whether the shape came from Mesh.
func (s Shape) IsMesh() bool { return s.kind == contact.Mesh }

// Core returns the points and radius of a convex shape.
func (s Shape) Core() ([]geom.Vec3, float32) { return s.points, s.radius }

// Fault says what is wrong with the shape, if anything.
func (s Shape) Fault() string {
	for _, size := range []float32{s.radius, s.sizes.X, s.sizes.Y, s.sizes.Z} {
		if !(size >= 0 && size <= contact.MaxCoordinate) {
			return fmt.Sprintf("has a size of %v, want 0 to %g", size, contact.MaxCoordinate)
		}
	}
	if s.IsMesh() && (len(s.triangles) == 0 || len(s.triangles) > maxTriangles) {
		return fmt.Sprintf("has %d triangles, want 1 to %d", len(s.triangles), maxTriangles)
	}
	if !s.IsMesh() && (len(s.points) == 0 || len(s.points) > maxPoints) {
		return fmt.Sprintf("has %d points, want 1 to %d", len(s.points), maxPoints)
	}
	for i, p := range s.points {
		if !(p.Dot(p) <= contact.MaxCoordinate*contact.MaxCoordinate) {
			return fmt.Sprintf("has point %d at %v, want it within %g of the origin", i, p, contact.MaxCoordinate)
		}
	}
	for i, t := range s.triangles {
		if uint(min(t[0], t[1], t[2])) >= uint(len(s.points)) || int(max(t[0], t[1], t[2])) >= len(s.points) {
			return fmt.Sprintf("has triangle %d with the indices %v, and %d vertices", i, t, len(s.points))
		}
		a, b, c := s.points[t[0]], s.points[t[1]], s.points[t[2]]
		if longest := float64(longestEdge(a, b, c)); !(areaVector(a, b, c).length() > 1e-7*longest*longest && longest > 0) {
			return fmt.Sprintf("has triangle %d without an area: its corners are %v, %v and %v", i, a, b, c)
		}
	}
	return ""
}

func longestEdge(a, b, c geom.Vec3) float32 {
	return max(a.Sub(b).Len(), b.Sub(c).Len(), c.Sub(a).Len())
}
