package collide

import (
	"github.com/throughput/throughput/geom"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/machine"
)

// minSize is used as the size of a pair of coincident points, in place of 0.
const minSize = 1e-18

// A batch is a query in host memory.
type batch struct {
	table
	isa     machine.ISA
	objects []Object
	pairs   []Pair
	dst     []Result
}

func (q *query) onHost(isa machine.ISA) batch {
	t := table{lanes: kernel.Lanes(isa), records: q.records.Host, cells: q.cells.Host, vertices: q.vertices.Host}
	return batch{t, isa, q.objects.Host, q.pairs.Host, q.dst.Host}
}

// farthest returns the vertex of a shape that lies furthest along d.
func (b *batch) farthest(r *record, d geom.Vec3) geom.Vec3 {
	blocks := b.blocks(r.firstCell + convex.Cell(d, r.resolution))
	i := kernel.Farthest(b.isa, blocks, d.X, d.Y, d.Z)
	return geom.V(blocks[i], blocks[i+b.lanes], blocks[i+2*b.lanes])
}

// A difference is the Minkowski difference B - A of a pair's hulls, without their radii. Its coordinates are along
// A's axes, from A's centre.
type difference struct {
	a, b    record
	pose    geom.Pose // of A
	x, y, z geom.Vec3 // B's axes
	shift   geom.Vec3 // B's centre
	size    float32
}

func (b *batch) place(d *difference, first, second *Object) {
	d.a, d.b, d.pose = b.records[first.Shape], b.records[second.Shape], first.Pose
	d.x, d.y, d.z = d.pose.Rotation.Conj().Mul(second.Pose.Rotation).Axes()
	d.shift = d.pose.Local(second.Pose.Position).Sub(d.a.centre).Add(d.rotate(d.b.centre))
	d.size = max(d.a.reach+d.b.reach, d.shift.Len(), minSize)
}

// rotate converts a vector from B's axes to A's.
func (d *difference) rotate(v geom.Vec3) geom.Vec3 {
	return d.x.Scale(v.X).AddScaled(d.y, v.Y).AddScaled(d.z, v.Z)
}

// support returns the support point of the difference in direction -v.
func (b *batch) support(d *difference, v geom.Vec3) convex.Point {
	onA := b.farthest(&d.a, v)
	onB := b.farthest(&d.b, geom.V(-d.x.Dot(v), -d.y.Dot(v), -d.z.Dot(v)))
	return convex.Point{At: d.rotate(onB).Add(d.shift).Sub(onA).Scale(1 / d.size), OnA: onA}
}

// worldResult applies the shapes' radii, and converts to world coordinates.
func (d *difference) worldResult(r *Result, distance float32, normal, onA geom.Vec3) {
	r.Distance = distance*d.size - d.a.radius - d.b.radius
	r.Normal = d.pose.Rotation.Rotate(normal)
	r.PointA = d.pose.Apply(onA.Add(d.a.centre).AddScaled(normal, d.a.radius))
	r.PointB = r.PointA.AddScaled(r.Normal, r.Distance)
}
