package shape

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

// A Solid is how a shape's volume is spread.
type Solid struct {
	Volume  float64
	Frame   geom.Pose // the centroid and the principal axes
	Inertia geom.Vec3 // about those, for a mass of 1
}

const noVolume = "is a hull without a volume: its points lie in a plane"

// Solid measures a shape, or says what is wrong with it.
func (s Shape) Solid() (Solid, string) {
	if fault := s.Fault(); fault != "" {
		return Solid{}, fault
	}
	solid := Solid{Frame: geom.At(0, 0, 0)}
	switch x, y, z := float64(s.sizes.X), float64(s.sizes.Y), float64(s.sizes.Z); s.kind {
	case contact.Mesh:
		return solid, "is a mesh, which has no volume"
	case contact.Hull:
		h := newHull(s.points)
		if h == nil {
			return solid, noVolume
		}
		return h.solid(), ""
	case contact.Box:
		solid.Volume, solid.Inertia = 8*x*y*z, vector[float64]{y*y + z*z, z*z + x*x, x*x + y*y}.scaled(1.0/3)
	default:
		r := float64(s.radius)
		caps := 1.0 // their share of the volume
		if y > 0 {
			caps = 4 * r / (4*r + 6*y)
		}
		across := (1-caps)*(r*r/4+y*y/3) + caps*(0.4*r*r+y*y+0.75*y*r)
		solid.Volume, solid.Inertia = math.Pi*r*r*(2*y+4*r/3), vector[float64]{across, (0.5 - 0.1*caps) * r * r, across}.scaled(1)
	}
	return solid, ""
}

// solid sums the moments of the tetrahedra between one vertex and each facet.
func (h *hull) solid() Solid {
	origin := wide(h.points[h.facets[0].corners[0]])
	var volume float64
	var first vector[float64]
	var second [3]vector[float64]
	for _, f := range h.facets {
		a, b, c := wide(h.points[f.corners[0]]).sub(origin), wide(h.points[f.corners[1]]).sub(origin), wide(h.points[f.corners[2]]).sub(origin)
		v := a.dot(b.cross(c)) / 6
		volume += v
		for i := range 3 {
			first[i] += v * (a[i] + b[i] + c[i]) / 4
			for j := range 3 {
				second[i][j] += v * ((a[i]+b[i]+c[i])*(a[j]+b[j]+c[j]) + a[i]*a[j] + b[i]*b[j] + c[i]*c[j]) / 20
			}
		}
	}
	for i := range 3 {
		origin[i] += first[i] / volume
		for j := range 3 {
			second[i][j] = (second[i][j] - first[i]*first[j]/volume) / volume
		}
	}
	rotation := diagonalize(&second)
	x, y, z := second[0][0], second[1][1], second[2][2]
	return Solid{volume, geom.Pose{Position: origin.scaled(1), Rotation: rotation}, vector[float64]{y + z, z + x, x + y}.scaled(1)}
}

// diagonalize is Jacobi's method for a symmetric matrix. It returns the rotation whose axes are the eigenvectors.
func diagonalize(m *[3]vector[float64]) geom.Quat {
	rotation := geom.Identity()
	for step := range 24 {
		axis, i, j := step%3, (step+1)%3, (step+2)%3
		if math.Abs(m[i][j]) <= 1e-7*math.Sqrt(m[i][i]*m[j][j]) {
			continue
		}
		angle := math.Atan(2*m[i][j]/(m[i][i]-m[j][j])) / 2
		sin, cos := math.Sincos(angle)
		for k := range 3 {
			m[k][i], m[k][j] = cos*m[k][i]+sin*m[k][j], cos*m[k][j]-sin*m[k][i]
		}
		for k := range 3 {
			m[i][k], m[j][k] = cos*m[i][k]+sin*m[j][k], cos*m[j][k]-sin*m[i][k]
		}
		var about vector[float64]
		about[axis] = 1
		rotation = rotation.Mul(geom.AxisAngle(about.unit(), float32(angle))).Unit()
	}
	return rotation
}

// In returns a convex shape as it is in the coordinates of its own principal frame.
func (s Shape) In(frame geom.Pose) Shape {
	if s.kind == contact.Hull {
		points := make([]geom.Vec3, len(s.points))
		for i, p := range s.points {
			points[i] = frame.Local(p)
		}
		s.points = points
	}
	return s
}
