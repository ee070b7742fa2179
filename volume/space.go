package volume

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
)

// A vector is a geom.Vec3 in float64, which neither overflows nor loses a voxel however far away a camera is.
type vector [3]float64

func widen(v geom.Vec3) vector { return vector{float64(v.X), float64(v.Y), float64(v.Z)} }

func (v vector) narrow() [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }
func (v vector) vec3() geom.Vec3    { return geom.V(float32(v[0]), float32(v[1]), float32(v[2])) }

func (v vector) scale(s float64) vector { return vector{s * v[0], s * v[1], s * v[2]} }
func (v vector) dot(w vector) float64   { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vector) length() float64        { return math.Sqrt(v.dot(v)) }
func (v vector) unit() vector           { return v.scale(1 / v.length()) }
func (v vector) largest() float64       { return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) }

func (v vector) addScaled(w vector, s float64) vector {
	return vector{v[0] + s*w[0], v[1] + s*w[1], v[2] + s*w[2]}
}

func (v vector) negating(which [3]bool) vector {
	for a, negated := range which {
		if negated {
			v[a] = -v[a]
		}
	}
	return v
}

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// A space places a grid in the world, with its middle at the origin.
type space struct {
	size    [3]int
	spacing vector
	finest  float64
	edges   [3]vector // from a voxel to the next along each axis
	duals   [3]vector // the rows of the inverse of edges

	origin   vector // as in a Scan
	reversed [3]bool
}

// flattest is the least volume of the cell that three unit axes span.
const flattest = 0.01

func spansSpace(axes [3]vector) bool {
	return math.Abs(axes[0].unit().dot(axes[1].unit().cross(axes[2].unit()))) >= flattest
}

func newSpace(c *dev.Call, scan *Scan) space {
	s := space{size: scan.size, spacing: widen(scan.Spacing), origin: widen(scan.Origin), reversed: scan.Reversed}
	if s.spacing == (vector{}) {
		s.spacing = vector{1, 1, 1}
	}
	if s.finest = min(s.spacing[0], s.spacing[1], s.spacing[2]); !scan.Spacing.IsFinite() || s.finest <= 0 {
		c.Invalid("Spacing is %v; each must be positive and finite", scan.Spacing)
	}
	axes := [3]vector{widen(scan.Axes[0]), widen(scan.Axes[1]), widen(scan.Axes[2])}
	if axes == ([3]vector{}) {
		axes = [3]vector{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	if !spansSpace(axes) {
		c.Invalid("Axes are %v; they must be finite and not lie in one plane", scan.Axes)
	}
	for a := range axes {
		s.edges[a] = axes[a].unit().scale(s.spacing[a])
	}
	for a := range axes {
		normal := s.edges[(a+1)%3].cross(s.edges[(a+2)%3])
		s.duals[a] = normal.scale(1 / normal.dot(s.edges[a]))
	}
	return s
}

// inVoxels returns a displacement in the world as one in the grid.
func (s *space) inVoxels(v vector) vector {
	return vector{s.duals[0].dot(v), s.duals[1].dot(v), s.duals[2].dot(v)}
}

// inWorld is the inverse of inVoxels.
func (s *space) inWorld(v vector) vector {
	return s.edges[0].scale(v[0]).addScaled(s.edges[1], v[1]).addScaled(s.edges[2], v[2])
}

// reverse turns a displacement in the world into one in the file's coordinates, or back.
func (s *space) reverse(v vector) vector { return v.negating(s.reversed) }

// middle returns the grid's coordinates of the world's origin.
func (s *space) middle() vector {
	return vector{float64(s.size[0]-1) / 2, float64(s.size[1]-1) / 2, float64(s.size[2]-1) / 2}
}

// reach returns how far the volume extends from the origin along a unit vector.
func (s *space) reach(direction vector) (distance float64) {
	for a, edge := range s.edges {
		distance += math.Abs(edge.dot(direction)) * float64(s.size[a]) / 2
	}
	return distance
}

// radius returns the distance of the furthest corner from the origin.
func (s *space) radius() (distance float64) {
	for _, signs := range [4]vector{{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}} {
		var corner vector
		for a, edge := range s.edges {
			corner = corner.addScaled(edge, signs[a]*float64(s.size[a])/2)
		}
		distance = max(distance, corner.length())
	}
	return distance
}
