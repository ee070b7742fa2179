package shape

import (
	"fmt"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

// A Table is shapes as contact.State holds them.
type Table struct {
	Shapes    []contact.Shape
	Points    []geom.Vec3
	Faces     []contact.Face
	Triangles []contact.Triangle
	Nodes     []contact.Node
}

// Add appends a shape, or says what is wrong with it.
func (t *Table) Add(s Shape) string {
	if fault := s.Fault(); fault != "" {
		return fault
	}
	if len(t.Triangles)+len(s.triangles) > maxTriangles || len(t.Points) > 1<<30 {
		return fmt.Sprintf("takes the shapes past %d triangles or 2³⁰ points in all", maxTriangles)
	}
	box := bound(s.points)
	r := contact.Shape{Kind: s.kind, Radius: s.radius, Centre: box.Lo.Add(box.Hi).Scale(0.5), Half: box.Hi.Sub(box.Lo).Scale(0.5)}
	for _, p := range s.points {
		r.Reach = max(r.Reach, p.Len())
	}
	r.Core.Face, r.Thin = int32(len(t.Faces)), min(r.Half.X, r.Half.Y, r.Half.Z)+r.Radius
	vertices := s.points
	switch s.kind {
	case contact.Mesh:
		vertices, r.Thin, r.Root = nil, r.Reach, t.addMesh(s)
	case contact.Box:
		t.addBoxFaces(s.sizes)
	case contact.Hull:
		h := newHull(s.points)
		if h == nil {
			return noVolume
		}
		vertices = h.vertices()
		for normal, corners := range h.faces {
			t.addFace(normal, corners)
		}
	}
	r.Thin = max(r.Thin, min(r.Reach/100, 1), 1e-9)
	r.Core.Vertex, r.Core.Vertices, r.Core.Faces = int32(len(t.Points)), int32(len(vertices)), int32(len(t.Faces))-r.Core.Face
	t.Shapes, t.Points = append(t.Shapes, r), append(t.Points, vertices...)
	for _, f := range t.Faces[r.Core.Face:] {
		t.Points = append(t.Points, f.Normal)
	}
	return ""
}

func (t *Table) addFace(normal geom.Vec3, corners []geom.Vec3) {
	f := contact.Face{Normal: normal, Offset: -contact.Far, Corner: int32(len(t.Points)), Corners: int32(len(corners))}
	for _, p := range corners {
		f.Offset = max(f.Offset, p.Dot(normal))
	}
	t.Faces, t.Points = append(t.Faces, f), append(t.Points, corners...)
}

func (t *Table) addBoxFaces(half geom.Vec3) {
	axes, halves := [3]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}, [3]float32{half.X, half.Y, half.Z}
	for face := range 6 {
		i, j, k, sign := face%3, (face+1)%3, (face+2)%3, float32(1-face/3*2)
		centre, x, y := axes[i].Scale(sign*halves[i]), axes[j].Scale(sign*halves[j]), axes[k].Scale(halves[k])
		t.addFace(axes[i].Scale(sign), []geom.Vec3{centre.Add(x).Add(y), centre.Sub(x).Add(y), centre.Sub(x).Sub(y), centre.Add(x).Sub(y)})
	}
}
