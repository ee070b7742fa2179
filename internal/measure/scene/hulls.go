// Package scene makes the seeded inputs that the tests and benchmarks of collide and rigid share.
package scene

import (
	"math/rand/v2"

	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
)

// Direction returns a random unit vector.
func Direction(r *rand.Rand) geom.Vec3 {
	return geom.V(float32(r.NormFloat64()), float32(r.NormFloat64()), float32(r.NormFloat64())).Unit()
}

// Rotation returns a random rotation.
func Rotation(r *rand.Rand) geom.Quat { return geom.AxisAngle(Direction(r), 7*r.Float32()) }

// Hulls is a batch of pairs of point hulls.
type Hulls struct {
	Points  [][]geom.Vec3 // of each shape
	Objects []collide.Object
	Pairs   []collide.Pair
}

// NewHulls returns pairs drawn from 64 hulls, whose vertices lie on ellipsoids with half-axes from 0.7 to 1.
// The given share of the pairs have centres 0.8 to 1.2 apart, and so overlap; the rest are 2 to 3 apart.
func NewHulls(pairs, vertices int, overlaps float32) Hulls {
	r := rand.New(rand.NewPCG(1, 2))
	h := Hulls{Points: make([][]geom.Vec3, 64)}
	for i := range h.Points {
		y, z := 0.7+0.3*r.Float32(), 0.7+0.3*r.Float32()
		for range vertices {
			d := Direction(r)
			h.Points[i] = append(h.Points[i], geom.V(d.X, y*d.Y, z*d.Z))
		}
	}
	for i := range int32(pairs) {
		apart := 2 + r.Float32()
		if r.Float32() < overlaps {
			apart *= 0.4
		}
		at := Direction(r).Scale(100 * r.Float32())
		for _, position := range []geom.Vec3{at, at.AddScaled(Direction(r), apart)} {
			pose := geom.Pose{Position: position, Rotation: Rotation(r)}
			h.Objects = append(h.Objects, collide.Object{Shape: r.Int32N(int32(len(h.Points))), Pose: pose})
		}
		h.Pairs = append(h.Pairs, collide.Pair{A: 2 * i, B: 2*i + 1})
	}
	return h
}

// Shapes returns the hulls for collide.NewSet.
func (h Hulls) Shapes() []collide.Shape {
	shapes := make([]collide.Shape, len(h.Points))
	for i, points := range h.Points {
		shapes[i] = collide.Hull(points)
	}
	return shapes
}
