package convex

import (
	"math"

	"github.com/throughput/throughput/geom"
)

const (
	// HalfFace maps a coordinate on a cube's face from [-1, 1] to just within [-½, ½], so that no index needs a clamp.
	HalfFace = 0.49999

	// Tiny stands in for zero as a divisor.
	Tiny = 1e-30
)

// Cell returns the cell that a direction points at, on a cube with resolution² cells on each face. The faces are
// +x, +y, +z, -x, -y and -z. A resolution of 0 gives the one cell 0.
func Cell(d geom.Vec3, resolution float32) int32 {
	if resolution == 0 {
		return 0
	}
	face, major, u, v := int32(0), d.X, d.Y, d.Z
	if abs(d.Y) > abs(major) {
		face, major, u, v = 1, d.Y, d.Z, d.X
	}
	if abs(d.Z) > abs(major) {
		face, major, u, v = 2, d.Z, d.X, d.Y
	}
	if major < 0 {
		face += 3
	}
	scale, n := HalfFace/(abs(major)+Tiny), int32(resolution)
	return (face*n+int32((v*scale+0.5)*resolution))*n + int32((u*scale+0.5)*resolution)
}

// Direction returns the direction through the point of a face at (u, v), each from 0 to 1.
func Direction(face int, u, v float64) (d [3]float64) {
	d[face%3] = float64(1 - face/3*2)
	d[(face+1)%3] = (u - 0.5) / HalfFace
	d[(face+2)%3] = (v - 0.5) / HalfFace
	return d
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
