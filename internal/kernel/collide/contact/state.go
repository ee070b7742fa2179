// Package contact finds which objects touch, and where, in the subset of Go that asm/spmd compiles. Package space calls
// its kernels in order.
//
// Each object has an enlarged bounding box, which it keeps until it leaves it. Pairs are those of the boxes that
// overlap, with one for each triangle of a mesh. A pair keeps its manifold until its objects have moved further than
// its slack.
package contact

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	Far           = 1e30 // stands in for an infinite length
	MaxCoordinate = 1e15 // keeps squared lengths within a float32
	NoShape       = -1
	tiny          = 1e-30 // stands in for zero as a divisor
)

// A State is the shapes, the objects and their pairs.
type State struct {
	Settings Settings
	Range    Range

	Shapes    []Shape
	Points    []geom.Vec3 // vertices, the corners of faces and triangles, and the directions of a mesh's edges
	Faces     []Face
	Triangles []Triangle
	MeshNodes []Node

	Items  []Item
	Paces  []Pace
	Bounds []Bounds
	Leaves []int32 // the items, in the tree's order
	Nodes  []Node

	Stash, Spill      []Partner // StashSize for each item; and the whole lists of those that have more
	Starts, OldStarts []int32   // where each item's pairs begin, and where the last end
	Pairs, OldPairs   []Pair

	// A pair takes the next slot when it first touches. Now and then the manifolds are compacted, from OldManifolds.
	// Slot 0 is for the padding of a solver's vectors.
	Manifolds, OldManifolds []Manifold
	LastSlot                []int32 // one number

	Sums  []int32 // the working space of a prefix sum
	Tally []int32 // what the kernels tell the host

	// The arguments of the current call.
	Objects []Object
	Rays    []Ray
	Hits    []Hit
	Couples []Couple
	Reports []Report
	Centres []Centre
}

// Settings are the numbers that the kernels share.
type Settings struct {
	Margin  float32 // the widest gap that gets a contact
	Count   int32   // of the items
	Listed  int32   // items that the old pairs cover
	Root    int32   // of the tree
	Shapes  int32
	Unseen  int32 // 1 if the pairs have yet to see the last moves
	Tight   int32 // 1 to fit the tree to the objects as they are, and not to their enlarged boxes
	Compact int32 // 1 to move the manifolds as the pairs are listed
	Room    int32 // in the call's output
}

// A Range is the part of an array that a kernel works on, and where the level next to it begins.
type Range struct{ First, Count, Other int32 }

// The elements of State.Tally.
const (
	TallyFault = iota // the first invalid argument
	TallyMoved        // not 0 if some item has a new box
	TallyCrowd        // the pairs of the items that have more than a stash holds
	TallyMoves        // how many items have a new box
	TallySize
)

// The kinds of shape. A pair's first object has the higher kind.
const (
	Round = iota // a capsule along y, or a sphere
	Box
	Hull
	Mesh
)

// A Shape is all that lies within Radius of a core.
type Shape struct {
	Kind         int32
	Centre, Half geom.Vec3 // of the core's bounding box
	Radius       float32
	Reach        float32 // from the origin to the furthest point of the core
	Thin         float32 // half the least width
	Core         Core
	Root         int32 // of a mesh's tree
}

// A Core is a convex polytope, as ranges of State.Points and State.Faces. The faces' normals follow its vertices.
// A segment and a triangle list no faces.
type Core struct{ Vertex, Vertices, Face, Faces int32 }

// A Face is a polygon whose corners go anticlockwise as seen from outside.
type Face struct {
	Normal          geom.Vec3
	Offset          float32
	Corner, Corners int32
}

// A Triangle is part of a mesh. Edge i runs from corner i to the next.
type Triangle struct {
	ID     int32 // its index as the user gave it
	Corner int32 // the first of three in State.Points
	Normal geom.Vec3
	Size   float32      // the longest edge
	Wings  [3]geom.Vec3 // from each edge into the triangle beyond it, square to the edge; zero if there is none
	Rings  [3]Ring
}

// A Ring is the directions of the edges that leave a vertex, in State.Points.
type Ring struct{ First, End int32 }

// An Object has the fields of collide.Object.
type Object struct {
	Shape int32
	Pose  geom.Pose
}

// An Item is an object, and how it is expected to move in the coming step.
type Item struct {
	Pose  geom.Pose
	Shape int32
	Sweep geom.Vec3
	Turn  float32 // in radians
	Group int32   // items of one group above 0 do not collide
	Size  float32 // Far for a static item, which does not collide with another

	Changed int32 // 1 if it has been replaced since the last step
	_       int32
}

// A Pace bounds how far any point of an item's core has moved since its pairs last saw it, and will move in the coming step.
type Pace struct{ Past, Next float32 }

// Bounds are an item's enlarged box.
type Bounds struct {
	Box   AABB
	Moved int32 // 1 if it is new since the pairs were listed

	Stride float32 // how far it was expected to move when the box was made
}

// A Pair is two items whose boxes overlap.
type Pair struct {
	A, B   int32
	Count  int32     // of its manifold's points
	Normal geom.Vec3 // from A to B; without points, the last separating axis
	Slot   int32     // of its manifold; 0 until it first has points
	Part   int32     // of A, in State.Triangles
	Slack  float32   // how far the items may move before it is measured again
	Tag    int32     // the solver's; it becomes 0 when the pair has no points
}

// A Manifold is up to four points of contact.
type Manifold struct {
	Anchors [4]Anchor
	Radii   [2]float32
	Serial  int32 // the next ID
	_       int32
	IDs     [4]int32
	Load    Load
}

// An Anchor is a point on each core, in its item's coordinates.
type Anchor struct{ OnA, OnB geom.Vec3 }

// A Load is the forces of the last step, which stay with their points for the solver to start from.
type Load struct {
	Push     [4]float32
	Friction geom.Vec3
	Twist    float32
}

func abs3(v geom.Vec3) geom.Vec3 { return geom.V(lane.Abs(v.X), lane.Abs(v.Y), lane.Abs(v.Z)) }

func min3(v, w geom.Vec3) geom.Vec3 {
	return geom.V(min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z))
}

func max3(v, w geom.Vec3) geom.Vec3 {
	return geom.V(max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z))
}

// ordered returns a number that is negative if x is, and otherwise compares as x does. Integers are compared without a branch.
func ordered(x float32) int32 { return int32(math.Float32bits(x)) }

func splat(x float32) geom.Vec3 { return geom.V(x, x, x) }

func clamp(x, limit float32) float32 { return max(min(x, limit), -limit) }

// reciprocal returns 1/x, or a large number if x is zero.
func reciprocal(x float32) float32 { return 1 / (x + lane.Sign(x)*1e-20) }

// Axes are the columns of a rotation matrix.
type Axes struct{ X, Y, Z geom.Vec3 }

// AxesOf returns the axes of a rotation.
func AxesOf(q geom.Quat) Axes {
	x, y, z := q.Axes()
	return Axes{x, y, z}
}

// Out rotates v.
func (a *Axes) Out(v geom.Vec3) geom.Vec3 {
	return geom.Vec3{
		X: a.X.X*v.X + a.Y.X*v.Y + a.Z.X*v.Z,
		Y: a.X.Y*v.X + a.Y.Y*v.Y + a.Z.Y*v.Z,
		Z: a.X.Z*v.X + a.Y.Z*v.Y + a.Z.Z*v.Z,
	}
}

// In undoes Out.
func (a *Axes) In(v geom.Vec3) geom.Vec3 {
	return geom.Vec3{
		X: a.X.X*v.X + a.X.Y*v.Y + a.X.Z*v.Z,
		Y: a.Y.X*v.X + a.Y.Y*v.Y + a.Y.Z*v.Z,
		Z: a.Z.X*v.X + a.Z.Y*v.Y + a.Z.Z*v.Z,
	}
}

// extent returns the half-widths of the box that bounds a rotated one.
func (a *Axes) extent(half geom.Vec3) geom.Vec3 {
	return abs3(a.X).Scale(half.X).AddScaled(abs3(a.Y), half.Y).AddScaled(abs3(a.Z), half.Z)
}

// ValidPose reports whether a pose is within range and has a unit quaternion.
func ValidPose(p geom.Pose) bool {
	return p.Position.Dot(p.Position) <= MaxCoordinate*MaxCoordinate && p.Rotation.IsUnit()
}
