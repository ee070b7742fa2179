package convex

import "github.com/throughput/throughput/geom"

// Width is the number of pairs in a wave: two of the widest vectors, so that their latencies overlap.
const Width = 32

// Vectors holds a vector for each lane.
type Vectors struct{ X, Y, Z [Width]float32 }

// Get returns one lane's vector.
func (v *Vectors) Get(lane int) geom.Vec3 { return geom.V(v.X[lane], v.Y[lane], v.Z[lane]) }

// Set changes one lane's vector.
func (v *Vectors) Set(lane int, to geom.Vec3) { v.X[lane], v.Y[lane], v.Z[lane] = to.X, to.Y, to.Z }

// Points holds a [Point] for each lane.
type Points struct{ At, OnA Vectors }

// Get returns one lane's point.
func (p *Points) Get(lane int) Point { return Point{p.At.Get(lane), p.OnA.Get(lane)} }

// Set changes one lane's point.
func (p *Points) Set(lane int, to Point) {
	p.At.Set(lane, to.At)
	p.OnA.Set(lane, to.OnA)
}

// A Probe holds each lane's support query on one of its two shapes.
type Probe struct {
	FirstCell  [Width]int32
	Resolution [Width]float32

	// The assembly's working space.
	Cell             [Width]int32
	Direction, Found Vectors
}

// A Wave is the state of GJK on Width pairs. A lane whose Steps is 0 begins from the difference of the centres.
// The zero Wave is safe to step.
type Wave struct {
	Axes  [3]Vectors // of B, in the frame of A
	Shift Vectors    // from A's centre to B's
	Scale [Width]float32
	Steps [Width]float32
	A, B  Probe

	Corners [3]Points
	Nearest Points
}

// SoloLanes is the length of the narrowest vector, which has room for the three sides.
const SoloLanes = 4

// A Solo is the state of GJK on one pair.
type Solo struct {
	Axes    [3]geom.Vec3 // of B, in the frame of A
	Shift   geom.Vec3    // from A's centre to B's
	Scale   float32
	Nearest Point

	Rows [11][SoloLanes]float32 // the assembly's working space
}
