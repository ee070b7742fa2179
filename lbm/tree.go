package lbm

import (
	"cmp"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A triangleTree is a bounding volume hierarchy. The triangles are in Morton order, and node n's children, 2n and 2n+1,
// take half of its own each. The root is node 1, and the second half of the nodes are leaves.
type triangleTree struct {
	triangles []triangle
	boxes     []box
}

const leafTriangles = 8

// A box is given by two corners.
type box struct{ lo, hi point }

func emptyBox() box {
	far := math.Inf(1)
	return box{point{far, far, far}, point{-far, -far, -far}}
}

func (b *box) include(other box) {
	for axis := range b.lo {
		b.lo[axis], b.hi[axis] = min(b.lo[axis], other.lo[axis]), max(b.hi[axis], other.hi[axis])
	}
}

func (b *box) meets(other *box) bool {
	for axis := range b.lo {
		if b.lo[axis] > other.hi[axis] || b.hi[axis] < other.lo[axis] {
			return false
		}
	}
	return true
}

func newTriangleTree(triangles []triangle) triangleTree {
	type keyed struct {
		code  uint64
		index int
	}
	order := scratch.Slice[keyed](len(triangles))
	for n, t := range triangles {
		order[n] = keyed{t.mortonCode(), n}
	}
	slices.SortFunc(order, func(a, b keyed) int { return cmp.Compare(a.code, b.code) })

	leaves := 1
	for leaves < mem.CeilDiv(len(triangles), leafTriangles) {
		leaves *= 2
	}
	tree := triangleTree{scratch.Slice[triangle](len(triangles)), scratch.Slice[box](2 * leaves)}
	mem.Fill(tree.boxes, emptyBox())
	for n, k := range order {
		tree.triangles[n] = triangles[k.index]
		for _, v := range tree.triangles[n] {
			tree.boxes[leaves+n/leafTriangles].include(box{v, v})
		}
	}
	for node := len(tree.boxes) - 1; node > 1; node-- {
		tree.boxes[node/2].include(tree.boxes[node])
	}
	return tree
}

// mortonCode interleaves the bits of the triangle's centre, in quarters of a cell.
func (t triangle) mortonCode() (code uint64) {
	const bits = 21
	for axis := range 3 {
		centre := uint64(4 * ((t[0][axis]+t[1][axis]+t[2][axis])/3 + maxCoordinate))
		for bit := range bits {
			code |= centre >> bit & 1 << (3*bit + axis)
		}
	}
	return code
}

// firstHit returns the least share of a step from a point at which it meets a triangle, or +Inf.
func (t *triangleTree) firstHit(from, step point) float64 {
	reach, to := box{from, from}, point{from[0] + step[0], from[1] + step[1], from[2] + step[2]}
	reach.include(box{to, to})
	var search func(node int) float64
	search = func(node int) float64 {
		first, leaf := math.Inf(1), node-len(t.boxes)/2
		switch {
		case !t.boxes[node].meets(&reach):
		case leaf < 0:
			first = min(search(2*node), search(2*node+1))
		default:
			for n := leaf * leafTriangles; n < min((leaf+1)*leafTriangles, len(t.triangles)); n++ {
				first = min(first, t.triangles[n].hit(from, step))
			}
		}
		return first
	}
	return search(1)
}

// hit is firstHit for one triangle, by the method of Möller and Trumbore (1997).
func (t *triangle) hit(from, step point) float64 {
	const slack = 1e-7 // so that rounding lets no step pass between two triangles
	first, second, offset := minus(t[1], t[0]), minus(t[2], t[0]), minus(from, t[0])
	p, q := cross(step, second), cross(offset, first)
	determinant := dot(first, p) // 0 for a step along the triangle, which then fails the tests below
	u, v, share := dot(offset, p)/determinant, dot(step, q)/determinant, dot(second, q)/determinant
	if u >= -slack && v >= -slack && u+v <= 1+slack && within(share, -slack, 1+slack) {
		return min(max(share, 0), 1)
	}
	return math.Inf(1)
}

func minus(a, b point) point { return point{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

func cross(a, b point) point {
	return point{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}
