package shape

import (
	"math"

	"github.com/throughput/throughput/geom"
)

// A vector is in double precision, or on the grid on which hulls are found.
type vector[T int64 | float64] [3]T

func wide(v geom.Vec3) vector[float64] {
	return vector[float64]{float64(v.X), float64(v.Y), float64(v.Z)}
}

func (v vector[T]) sub(w vector[T]) vector[T] {
	return vector[T]{v[0] - w[0], v[1] - w[1], v[2] - w[2]}
}
func (v vector[T]) dot(w vector[T]) T { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v vector[T]) cross(w vector[T]) vector[T] {
	return vector[T]{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

func (v vector[T]) length() float64 {
	x, y, z := float64(v[0]), float64(v[1]), float64(v[2])
	return math.Sqrt(x*x + y*y + z*z)
}

func (v vector[T]) scaled(by float64) geom.Vec3 {
	return geom.V(float32(float64(v[0])*by), float32(float64(v[1])*by), float32(float64(v[2])*by))
}

func (v vector[T]) unit() geom.Vec3 { return v.scaled(1 / v.length()) }

// areaVector returns the normal of a triangle, times twice its area.
func areaVector(a, b, c geom.Vec3) vector[float64] {
	return wide(b).sub(wide(a)).cross(wide(c).sub(wide(a)))
}
