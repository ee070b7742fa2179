package impulse

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// A matrix is three rows.
type matrix [3]geom.Vec3

func inverseRoot(x float32) float32 { return 1 / lane.Sqrt(x) }

func diagonal(x float32) matrix { return matrix{geom.V(x, 0, 0), geom.V(0, x, 0), geom.V(0, 0, x)} }

// times returns m·v.
func (m *matrix) times(v geom.Vec3) geom.Vec3 { return geom.V(m[0].Dot(v), m[1].Dot(v), m[2].Dot(v)) }

// combine returns mᵀ·v.
func (m *matrix) combine(v geom.Vec3) geom.Vec3 {
	return m[0].Scale(v.X).AddScaled(m[1], v.Y).AddScaled(m[2], v.Z)
}

// timesTransposed returns m·nᵀ.
func (m *matrix) timesTransposed(n *matrix) matrix {
	return matrix{n.times(m[0]), n.times(m[1]), n.times(m[2])}
}

// symmetricProduct is timesTransposed where that is symmetric.
func (m *matrix) symmetricProduct(n *matrix) matrix {
	first, cross := n.times(m[0]), m[1].Dot(n[2])
	return matrix{first, geom.V(first.Y, m[1].Dot(n[1]), cross), geom.V(first.Z, cross, m[2].Dot(n[2]))}
}

// add adds s·n to m.
func (m *matrix) add(n matrix, s float32) {
	for i := range 3 {
		m[i] = m[i].AddScaled(n[i], s)
	}
}

func (m *matrix) trace() float32 { return m[0].X + m[1].Y + m[2].Z }

// inverse inverts a symmetric matrix, and returns zero unless that is positive definite. It eliminates, since cofactors
// cancel when one eigenvalue is far below the others.
func (m *matrix) inverse() matrix {
	first := 1 / m[0].X
	y, z := m[0].Y*first, m[0].Z*first
	pivotY, cross := m[1].Y-y*m[0].Y, m[1].Z-y*m[0].Z
	second := 1 / pivotY
	lean := cross * second
	pivotZ := m[2].Z - z*m[0].Z - lean*cross
	inverse := matrix{geom.V(first+y*y*second, -y*second, 0), geom.V(-y*second, second, 0), geom.Vec3{}}
	inverse.add(outer(geom.V(y*lean-z, -lean, 1)), 1/pivotZ)
	if !(m[0].X > 1e-30 && pivotY > 1e-30 && pivotZ > 1e-30) {
		inverse = matrix{}
	}
	return inverse
}

// outer returns v·vᵀ.
func outer(v geom.Vec3) matrix { return matrix{v.Scale(v.X), v.Scale(v.Y), v.Scale(v.Z)} }
