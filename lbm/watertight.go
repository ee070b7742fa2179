package lbm

import (
	"cmp"
	"math"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// weldDistance is the width in cells of the cracks that are closed. A body is tens or hundreds of cells wide, so that
// covers the last digit of a text file, and no flow can tell.
const weldDistance = 1.0 / 1024

// watertight returns m, or a copy in which the cracks that rounding has left are closed. A hole is an error.
// It also reports whether the triangles agree on which side is out.
func (m Surface) watertight(op string, origin point, spacing float64) (_ Surface, oriented bool, err error) {
	open, oriented := m.openEdges()
	if len(open) > 0 {
		m = m.weld(open, origin, spacing*weldDistance)
		open, oriented = m.openEdges()
	}
	if len(open) > 0 {
		return nil, false, dev.Errorf(op, dev.ErrInvalid, "the mesh is open, so it has no inside: %d edges, such as the one from %v to %v, "+
			"lack a triangle on one side; fill its holes and merge its close vertices", len(open), open[0][0], open[0][1])
	}
	return m, oriented, nil
}

// openEdges returns the edges that belong to an odd number of triangles. It also reports whether the triangles run
// along each edge as often one way as the other.
func (m Surface) openEdges() (open [][2]geom.Vec3, oriented bool) {
	type edge struct{ from, to, sense int32 } // from is the lesser number
	numbers, vertices := map[geom.Vec3]int32{}, []geom.Vec3(nil)
	edges := scratch.Slice[edge](3 * len(m))[:0]
	for _, t := range m {
		var corners [3]int32
		for n, v := range t {
			number, ok := numbers[v]
			if !ok {
				number, vertices = int32(len(vertices)), scratch.Append(vertices, v)
				numbers[v] = number
			}
			corners[n] = number
		}
		for n, from := range corners {
			if to := corners[(n+1)%3]; from != to {
				edges = append(edges, edge{min(from, to), max(from, to), int32(cmp.Compare(to, from))})
			}
		}
	}
	key := func(e edge) int64 { return int64(e.from)<<32 | int64(e.to) }
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(key(a), key(b)) })

	oriented = true
	balance := int32(0)
	for n, e := range edges {
		if balance += e.sense; n+1 < len(edges) && key(edges[n+1]) == key(e) {
			continue
		}
		if balance%2 != 0 {
			open = scratch.Append(open, [2]geom.Vec3{vertices[e.from], vertices[e.to]})
		}
		oriented, balance = oriented && balance == 0, 0
	}
	return open, oriented
}

// weld returns a copy of m in which each end of an open edge has moved to an earlier one, if that lies within the
// distance along every axis. None moves by more than three times the distance, so the rim of a hole cannot collapse.
func (m Surface) weld(open [][2]geom.Vec3, origin point, distance float64) Surface {
	// Boxes twice the distance wide each hold at most one end that stays. Those near a point are in eight of them.
	kept, moved := map[[3]int32]geom.Vec3{}, map[geom.Vec3]geom.Vec3{}
	target := func(v geom.Vec3) geom.Vec3 {
		var own, step [3]int32
		for axis, x := range pointOf(v) {
			at := (x - origin[axis]) / (2 * distance)
			nearest := math.Round(at)
			own[axis], step[axis] = int32(nearest), int32(math.Copysign(1, at-nearest))
		}
		for n := range int32(8) {
			if near, ok := kept[[3]int32{own[0] + n&1*step[0], own[1] + n>>1&1*step[1], own[2] + n>>2*step[2]}]; ok {
				return near
			}
		}
		kept[own] = v
		return v
	}
	for _, edge := range open {
		for _, v := range edge {
			if _, ok := moved[v]; !ok {
				moved[v] = target(v)
			}
		}
	}

	welded := scratch.Slice[[3]geom.Vec3](len(m))
	for i, t := range m {
		for n, v := range t {
			if to, ok := moved[v]; ok {
				t[n] = to
			}
		}
		welded[i] = t
	}
	return welded
}
