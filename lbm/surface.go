package lbm

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/geom"
)

// A Surface is the mesh of triangles that bounds a solid.
type Surface [][3]geom.Vec3

type point = [3]float64

func pointOf(v geom.Vec3) point { return point{float64(v.X), float64(v.Y), float64(v.Z)} }

// Bounds returns the corners of the box around the mesh, which are 0 if it is empty.
func (m Surface) Bounds() (lo, hi [3]float64) {
	if len(m) > 0 {
		lo, hi = pointOf(m[0][0]), pointOf(m[0][0])
	}
	for _, t := range m {
		for _, v := range t {
			for axis, x := range pointOf(v) {
				lo[axis], hi[axis] = min(lo[axis], x), max(hi[axis], x)
			}
		}
	}
	return lo, hi
}

// FrontalArea returns the area of the mesh's outline as seen along x, to which a drag coefficient refers.
// It counts the points of a grid of 2,048² that the mesh covers. It is NaN if a vertex is not finite.
func (m Surface) FrontalArea() float64 {
	const side = 2048
	lo, hi := m.Bounds()
	if !(norm(lo)+norm(hi) <= math.MaxFloat64) {
		return math.NaN()
	}
	spacing := point{1, (hi[1] - lo[1]) / side, (hi[2] - lo[2]) / side}
	if spacing[1] == 0 || spacing[2] == 0 {
		return 0
	}
	origin, covered, count := point{0, lo[1] + spacing[1]/2, lo[2] + spacing[2]/2}, make([]bool, side*side), 0
	for _, t := range m {
		place(t, origin, spacing).eachCrossing(func(y, z int, _ float64, _ int8) {
			if !covered[y+side*z] {
				covered[y+side*z] = true
				count++
			}
		})
	}
	return float64(count) * spacing[1] * spacing[2]
}

// A triangle is one of a mesh's, in the coordinates of a grid.
type triangle [3]point

const (
	// Vertices are rounded to 1/subcells of a cell, and lie within maxCoordinate cells of the origin. The tests of
	// eachCrossing are then exact in 64 bits.
	subcells      = 1 << 12
	maxCoordinate = 1 << 17
)

func place(t [3]geom.Vec3, origin, spacing point) (placed triangle) {
	for n, v := range t {
		for axis, x := range pointOf(v) {
			placed[n][axis] = math.Round((x-origin[axis])/spacing[axis]*subcells) / subcells
		}
	}
	return placed
}

// eachCrossing calls visit for each row of the grid that passes through the triangle, with the x at which it does,
// and 1 or -1 for the side that it comes from. A row that meets an edge is taken as moved by a tiny step along y, and
// a tinier one along z, so that it passes through just one of the triangles there.
func (t triangle) eachCrossing(visit func(y, z int, x float64, side int8)) {
	var ys, zs [3]int64
	for n, v := range t {
		ys[n], zs[n] = int64(v[1]*subcells), int64(v[2]*subcells)
	}
	area := (ys[1]-ys[0])*(zs[2]-zs[0]) - (zs[1]-zs[0])*(ys[2]-ys[0])
	side := int64(cmp.Compare(area, 0))
	if side == 0 {
		return
	}
	for z := int(math.Ceil(min(t[0][2], t[1][2], t[2][2]))); float64(z) <= max(t[0][2], t[1][2], t[2][2]); z++ {
		lo, hi := t.extent(float64(z))
	rows:
		for y := int(math.Floor(lo)); float64(y) <= math.Ceil(hi); y++ {
			x := 0.0
			for n := range t {
				a, b := (n+1)%3, (n+2)%3
				dy, dz := ys[b]-ys[a], zs[b]-zs[a]
				weight := dy*(int64(z)*subcells-zs[a]) - dz*(int64(y)*subcells-ys[a]) // of vertex n
				if cmp.Or(weight, -dz, dy)*side < 0 {
					continue rows
				}
				x += float64(weight) / float64(area) * (t[n][0] - t[0][0])
			}
			visit(y, z, t[0][0]+x, int8(side))
		}
	}
}

// extent returns the range of y that the triangle has at a z which it reaches.
func (t triangle) extent(z float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for n, a := range t {
		if b := t[(n+1)%3]; a[2] != b[2] && within(z, min(a[2], b[2]), max(a[2], b[2])) {
			y := a[1] + (b[1]-a[1])*(z-a[2])/(b[2]-a[2])
			lo, hi = min(lo, y), max(hi, y)
		}
	}
	return lo, hi
}
