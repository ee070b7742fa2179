package lbm

import (
	"cmp"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// A Body is a [Surface] placed on a grid. It takes memory in proportion to its area, and is safe for concurrent use.
type Body struct {
	// The box around it has these rows, each of which lists in order where it passes into the body and out again.
	firstY, firstZ, ny, nz int
	starts                 []int
	bounds                 []float64

	tree triangleTree
}

// maxBodyRows bounds the time and memory of Voxelize.
const maxBodyRows = 1 << 26

// Voxelize places a closed mesh on a grid of cells that are spacing wide. In the mesh's coordinates, the centre of cell
// (0, 0, 0) is at origin. A cell is in the body if its centre is, so a part thinner than a cell may vanish.
//
// Solids that overlap are joined, if the order of each triangle's vertices tells its outside, as in any valid STL file.
// Otherwise every triangle separates inside from outside. Cracks between vertices less than 1/1024 of a cell apart, which
// rounding leaves in many files, are closed.
//
// A mesh with a hole is backend.ErrInvalid. So is one that reaches more than 2¹⁷ cells from the origin, or whose box is
// more than 2²⁶ cells in cross-section.
func Voxelize(m Surface, origin [3]float64, spacing float64) (_ *Body, err error) {
	const op = "lbm.Voxelize"
	defer dev.Recover(op, &err)
	b := new(Body)
	if err := b.findRows(op, m, origin, spacing); err != nil {
		return nil, err
	}
	m, oriented, err := m.watertight(op, origin, spacing)
	if err != nil {
		return nil, err
	}
	triangles := scratch.Slice[triangle](len(m))
	for n, t := range m {
		triangles[n] = place(t, origin, point{spacing, spacing, spacing})
	}
	b.findBounds(triangles, oriented)
	b.tree = newTriangleTree(triangles)
	return b, nil
}

// findRows checks the arguments of Voxelize, and sets the rows of the box.
func (b *Body) findRows(op string, m Surface, origin point, spacing float64) error {
	lo, hi := m.Bounds()
	switch {
	case len(m) == 0 || len(m) > maxTriangles:
		return dev.Errorf(op, dev.ErrInvalid, "the mesh has %d triangles; it needs from 1 to %d", len(m), maxTriangles)
	case !(norm(lo)+norm(hi) <= math.MaxFloat64):
		return dev.Errorf(op, dev.ErrInvalid, "the mesh reaches from %v to %v; its vertices must be finite", lo, hi)
	case !(spacing > 0 && spacing <= math.MaxFloat64):
		return dev.Errorf(op, dev.ErrInvalid, "spacing is %v; it must be positive and finite", spacing)
	}
	for axis := range lo {
		lo[axis], hi[axis] = math.Floor((lo[axis]-origin[axis])/spacing), math.Ceil((hi[axis]-origin[axis])/spacing)
	}
	near := min(lo[0], lo[1], lo[2]) >= -maxCoordinate && max(hi[0], hi[1], hi[2]) <= maxCoordinate
	if !near || (hi[1]-lo[1])*(hi[2]-lo[2]) > maxBodyRows {
		return dev.Errorf(op, dev.ErrInvalid, "with origin %v and spacing %v, the mesh reaches from cell %v to %v, which passes the limits; "+
			"give both in the mesh's units", origin, spacing, lo, hi)
	}
	b.firstY, b.firstZ, b.ny, b.nz = int(lo[1]), int(lo[2]), int(hi[1]-lo[1])+1, int(hi[2]-lo[2])+1
	return nil
}

// findBounds follows each row through the triangles. It is inside where its winding number is not 0, or if they are
// not oriented, where that is odd.
func (b *Body) findBounds(triangles []triangle, oriented bool) {
	type crossing struct {
		x    float64
		row  int32
		side int8
	}
	var crossings []crossing
	for _, t := range triangles {
		t.eachCrossing(func(y, z int, x float64, side int8) {
			crossings = scratch.Append(crossings, crossing{x, int32(y - b.firstY + b.ny*(z-b.firstZ)), side})
		})
	}
	slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.x, b.x)) })

	b.starts = scratch.Slice[int](b.ny*b.nz + 1)
	winding, inside := 0, false // both return to these at the end of each row, as the mesh is closed
	for _, c := range crossings {
		if winding += int(c.side); !oriented {
			winding &= 1
		}
		if inside != (winding != 0) {
			inside, b.bounds = !inside, scratch.Append(b.bounds, c.x)
			b.starts[c.row+1]++
		}
	}
	for row := range b.ny * b.nz {
		b.starts[row+1] += b.starts[row]
	}
}

// Contains reports whether the centre of cell (x, y, z) is inside the body. It suits [Simulation.Force].
func (b *Body) Contains(x, y, z int) bool {
	if y < b.firstY || y >= b.firstY+b.ny || z < b.firstZ || z >= b.firstZ+b.nz {
		return false
	}
	row := y - b.firstY + b.ny*(z-b.firstZ)
	passed, _ := slices.BinarySearchFunc(b.bounds[b.starts[row]:b.starts[row+1]], float64(x), func(bound, x float64) int {
		if bound <= x {
			return -1
		}
		return 1
	})
	return passed%2 == 1
}

// Distance returns the share of a step from the centre of cell (x, y, z) that comes before the body's surface.
// It suits Config.WallDistance, and is ½ if the step ends outside the body, as it does at any other wall.
func (b *Body) Distance(x, y, z int, step [3]int) float64 {
	if b.Contains(x+step[0], y+step[1], z+step[2]) {
		from, along := point{float64(x), float64(y), float64(z)}, point{float64(step[0]), float64(step[1]), float64(step[2])}
		if share := b.tree.firstHit(from, along); share <= 1 {
			return share
		}
	}
	return 0.5
}
