package shape

import (
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

// An incidence is a triangle as seen from one of its corners.
type incidence struct {
	triangle int32
	others   [2]int32
}

// A topology says which triangles meet at each vertex. Vertices at the same place count as one, so that a mesh whose
// triangles share none, as in an STL file, is still a surface.
type topology struct {
	welded     []int32
	starts     []int32
	incidences []incidence
}

func newTopology(s Shape) *topology {
	t := &topology{welded: make([]int32, len(s.points)), starts: make([]int32, len(s.points)+2), incidences: make([]incidence, 3*len(s.triangles))}
	seen := make(map[geom.Vec3]int32, len(s.points))
	for i, p := range s.points {
		if _, ok := seen[p]; !ok {
			seen[p] = int32(i)
		}
		t.welded[i] = seen[p]
	}
	for _, corners := range s.triangles {
		for _, v := range corners {
			t.starts[t.welded[v]+2]++
		}
	}
	for i := 2; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	for id, corners := range s.triangles {
		for i, v := range corners {
			cursor := &t.starts[t.welded[v]+1]
			t.incidences[*cursor] = incidence{int32(id), [2]int32{t.welded[corners[(i+1)%3]], t.welded[corners[(i+2)%3]]}}
			*cursor++
		}
	}
	return t
}

func (t *topology) around(vertex int32) []incidence {
	return t.incidences[t.starts[vertex]:t.starts[vertex+1]]
}

// opposite returns the third vertex of another triangle on the edge from a to b, or -1.
func (t *topology) opposite(triangle, a, b, own int32) int32 {
	if len(t.around(b)) < len(t.around(a)) {
		a, b = b, a
	}
	for _, other := range t.around(a) {
		if i := slices.Index(other.others[:], b); i >= 0 && other.triangle != triangle && other.others[1-i] != own {
			return other.others[1-i]
		}
	}
	return -1
}

// addMesh appends a mesh's triangles in the order of its tree, and returns the root.
func (t *Table) addMesh(s Shape) int32 {
	links, rings := newTopology(s), make([]contact.Ring, len(s.points))
	var neighbours []int32
	for v, p := range s.points {
		neighbours = neighbours[:0]
		for _, other := range links.around(int32(v)) {
			neighbours = append(neighbours, other.others[:]...)
		}
		slices.Sort(neighbours)
		rings[v].First = int32(len(t.Points))
		for _, w := range slices.Compact(neighbours) {
			t.Points = append(t.Points, s.points[w].Sub(p).Unit())
		}
		rings[v].End = int32(len(t.Points))
	}
	centres := make([]contact.Centre, len(s.triangles))
	for i, c := range s.triangles {
		sum := s.points[c[0]].Add(s.points[c[1]]).Add(s.points[c[2]])
		centres[i] = contact.Centre{At: [3]float32{sum.X, sum.Y, sum.Z}, Index: int32(i)}
	}
	Order(centres, 0, len(centres), 1)

	first, boxes := int32(len(t.Triangles)), make([]contact.AABB, len(centres))
	t.Triangles = slices.Grow(t.Triangles, len(centres))
	for leaf, centre := range centres {
		v := s.triangles[centre.Index]
		v = [3]int32{links.welded[v[0]], links.welded[v[1]], links.welded[v[2]]}
		p := [3]geom.Vec3{s.points[v[0]], s.points[v[1]], s.points[v[2]]}
		triangle := contact.Triangle{ID: centre.Index, Corner: int32(len(t.Points)), Normal: areaVector(p[0], p[1], p[2]).unit(), Size: longestEdge(p[0], p[1], p[2])}
		for i := range 3 {
			triangle.Rings[i] = rings[v[i]]
			if far := links.opposite(centre.Index, v[i], v[(i+1)%3], v[(i+2)%3]); far >= 0 {
				triangle.Wings[i] = areaVector(p[i], p[(i+1)%3], s.points[far]).cross(wide(p[(i+1)%3]).sub(wide(p[i]))).unit()
			}
		}
		t.Triangles, t.Points, boxes[leaf] = append(t.Triangles, triangle), append(t.Points, p[:]...), bound(p[:]).Padded()
	}
	return t.addTree(boxes, first)
}

// addTree appends the nodes above some leaves, level by level, and returns the root.
func (t *Table) addTree(boxes []contact.AABB, first int32) int32 {
	for leaves := true; leaves || len(boxes) > 1; leaves = false {
		level, above := int32(len(t.Nodes)), boxes[:0]
		for children := range slices.Chunk(boxes, contact.Fanout) {
			n := contact.Node{First: first}
			if leaves {
				n.First = ^first
			}
			for i := range contact.Fanout {
				box := contact.Empty()
				if i < len(children) {
					box = children[i]
				}
				n.Set(int32(i), box)
			}
			t.Nodes, above, first = append(t.Nodes, n), append(above, n.Whole()), first+contact.Fanout
		}
		boxes, first = above, level
	}
	return first
}
