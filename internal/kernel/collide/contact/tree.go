package contact

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	Fanout    = 8
	stackSize = 64 // seven for each level of a tree with 8⁹ leaves, and one more

	// An item's box is enlarged by this share of its size, and for this many more steps at its velocity.
	skinShare, stepsAhead = 0.08, 2
)

// An AABB is a box along the axes.
type AABB struct{ Lo, Hi geom.Vec3 }

// Empty returns the box that overlaps nothing.
func Empty() AABB { return AABB{splat(Far), splat(-Far)} }

// Union returns the box around two.
func (b AABB) Union(c AABB) AABB { return AABB{min3(b.Lo, c.Lo), max3(b.Hi, c.Hi)} }

func (b AABB) grown(by float32) AABB { return AABB{b.Lo.Sub(splat(by)), b.Hi.Add(splat(by))} }

// Padded returns the box grown by a few roundings, so that no ray misses it and hits what it holds.
func (b AABB) Padded() AABB { return b.grown(4e-7 * abs3(b.Lo).Add(abs3(b.Hi)).Dot(splat(1))) }

func (b AABB) swept(by geom.Vec3) AABB {
	return AABB{b.Lo.Add(min3(by, geom.Vec3{})), b.Hi.Add(max3(by, geom.Vec3{}))}
}

func (b *AABB) holds(c *AABB) bool {
	return b.Lo.X <= c.Lo.X && b.Lo.Y <= c.Lo.Y && b.Lo.Z <= c.Lo.Z && b.Hi.X >= c.Hi.X && b.Hi.Y >= c.Hi.Y && b.Hi.Z >= c.Hi.Z
}

func (b *AABB) girth() float32 { return b.Hi.Sub(b.Lo).Dot(splat(1)) }

// Boxes are those of a node's children: their low sides along x, y and z, and then their high sides.
type Boxes [6][Fanout]float32

// overlaps returns a bit for each box that overlaps b. It tests signs, since branches here could not be predicted.
func (c *Boxes) overlaps(b *AABB) uint32 {
	lo, hi, apart := b.Lo, b.Hi, uint32(0)
	for i := range Fanout {
		signs := math.Float32bits(hi.X-c[0][i]) | math.Float32bits(hi.Y-c[1][i]) | math.Float32bits(hi.Z-c[2][i]) |
			math.Float32bits(c[3][i]-lo.X) | math.Float32bits(c[4][i]-lo.Y) | math.Float32bits(c[5][i]-lo.Z)
		apart |= signs >> 31 << i
	}
	return ^apart
}

// A Node of a bounding volume hierarchy has the boxes of its children, which are consecutive nodes or leaves.
type Node struct {
	Boxes Boxes
	First int32  // child; its complement for a leaf
	Moved uint32 // a bit for each child that holds a static item with a new box
	Moves int32  // the new boxes below it
	Used  uint32 // a bit for each child that has a box
}

// Set sets a child's box, once Used has been cleared.
func (n *Node) Set(child int32, b AABB) {
	if !(b.Lo.X <= b.Hi.X && b.Lo.Y <= b.Hi.Y && b.Lo.Z <= b.Hi.Z) {
		b = Empty()
	} else {
		n.Used |= 1 << child
	}
	c := &n.Boxes
	c[0][child], c[1][child], c[2][child], c[3][child], c[4][child], c[5][child] = b.Lo.X, b.Lo.Y, b.Lo.Z, b.Hi.X, b.Hi.Y, b.Hi.Z
}

func (n *Node) box(child int32) AABB {
	c := &n.Boxes
	return AABB{geom.V(c[0][child], c[1][child], c[2][child]), geom.V(c[3][child], c[4][child], c[5][child])}
}

// Whole returns the box around a node's children.
func (n *Node) Whole() AABB {
	b := Empty()
	for child := range int32(Fanout) {
		b = b.Union(n.box(child))
	}
	return b
}

// A walk is a search of a tree for the leaves that overlap a box.
type walk struct {
	box    AABB
	forced uint32 // the children that count although they have not moved
	leaves uint32 // found, and yet to be returned
	first  int32  // the leaf of bit 0
	depth  int32
	stack  [stackSize]int32
}

func (w *walk) begin(root int32, box AABB) {
	w.box, w.forced, w.leaves, w.depth, w.stack[0] = box, 1<<Fanout-1, 0, 1, root
}

// next returns another leaf, or -1.
func (w *walk) next(nodes []Node) int32 {
	for w.leaves == 0 {
		if w.depth == 0 {
			return -1
		}
		w.depth--
		n := &nodes[w.stack[w.depth]]
		found := n.Boxes.overlaps(&w.box) & (n.Moved | w.forced) & n.Used
		if n.First < 0 {
			w.leaves, w.first, found = found, ^n.First, 0
		}
		for ; found != 0; found &= found - 1 {
			w.stack[w.depth] = n.First + lane.LowestBit(found)
			w.depth++
		}
	}
	leaf := w.first + lane.LowestBit(w.leaves)
	w.leaves &= w.leaves - 1
	return leaf
}

// tight returns the box around an item.
func (s *State) tight(item *Item) AABB {
	if item.Shape == NoShape {
		return Empty()
	}
	shape, at := &s.Shapes[item.Shape], item.Pose.Position
	box := AABB{at, at}.grown(shape.Reach)
	if shape.Reach > 0 {
		axes := AxesOf(item.Pose.Rotation)
		centre, half := axes.Out(shape.Centre).Add(at), axes.extent(shape.Half)
		box = AABB{max3(box.Lo, centre.Sub(half)), min3(box.Hi, centre.Add(half))}
	}
	return box.grown(shape.Radius)
}

// Replace gives an item a new shape or role. Predict must follow before the pairs are next listed.
func (s *State) Replace(i, shape, group int32, pose geom.Pose, static bool) {
	size := float32(Far)
	if !static && shape != NoShape && s.Shapes[shape].Kind != Mesh {
		size = s.Shapes[shape].Reach + s.Shapes[shape].Radius
	}
	s.Items[i] = Item{Pose: pose, Shape: shape, Group: group, Size: size, Changed: 1}
}

// Move gives an item a new pose.
func (s *State) Move(i int32, pose geom.Pose) {
	item, pace := &s.Items[i], &s.Paces[i]
	if s.Settings.Unseen == 0 {
		pace.Past = 0
	}
	pace.Past += pose.Position.Sub(item.Pose.Position).Len()
	if item.Shape != NoShape {
		p, q := pose.Rotation, item.Pose.Rotation
		change := geom.V(p.X-q.X, p.Y-q.Y, p.Z-q.Z)
		pace.Past += 2 * s.Shapes[item.Shape].Reach * lane.Sqrt(change.Dot(change)+(p.W-q.W)*(p.W-q.W))
	}
	item.Pose = pose
}

// IsNew reports whether the pairs have yet to be listed for an item as it is.
func (s *State) IsNew(i int32) bool { return s.Items[i].Changed != 0 || i >= s.Settings.Listed }

// Predict says how an item will move in the coming step, and gives it a new box if that may take it out of its own.
func (s *State) Predict(i int32, sweep geom.Vec3, turn float32) {
	item, pace, bounds := &s.Items[i], &s.Paces[i], &s.Bounds[i]
	if bounds.Moved = 0; s.IsNew(i) {
		item.Changed, pace.Past, bounds.Box, bounds.Moved = 0, Far, Empty(), 1
	}
	item.Sweep, item.Turn, pace.Next = sweep, min(turn, 1), sweep.Len()
	if item.Shape != NoShape {
		shape := &s.Shapes[item.Shape]
		spin := shape.Reach * item.Turn
		pace.Next += spin
		needed := s.tight(item).swept(sweep).grown(s.Settings.Margin/2 + spin)
		roomy := needed.swept(sweep.Scale(stepsAhead)).grown(skinShare * min(shape.Reach+shape.Radius, 2*shape.Thin))
		if !(roomy.girth() < Far) {
			roomy = Empty() // it has left the range of the numbers
		}
		// A mesh's triangles have no enlarged boxes, so any move of it counts.
		if !bounds.Box.holds(&needed) || bounds.Box.girth() > 1.25*roomy.girth() || shape.Kind == Mesh && pace.Past+pace.Next > 0 {
			*bounds = Bounds{roomy, 1, pace.Next}
		}
	}
	if bounds.Moved != 0 {
		lane.AtomicOr(&s.Tally[TallyMoved], 1)
	}
}

// FitLeaves fits a node of the lowest level, which comes first in State.Nodes.
func (s *State) FitLeaves(i int32) {
	n := &s.Nodes[i]
	n.First, n.Moved, n.Moves, n.Used = ^(Fanout * i), 0, 0, 0
	for child := range int32(Fanout) {
		box := Empty()
		if leaf := Fanout*i + child; leaf < s.Settings.Count {
			bounds := &s.Bounds[s.Leaves[leaf]]
			if n.Moves += bounds.Moved; bounds.Moved != 0 && s.Items[s.Leaves[leaf]].Size == Far {
				n.Moved |= 1 << child
			}
			if box = bounds.Box; s.Settings.Tight != 0 {
				box = s.tight(&s.Items[s.Leaves[leaf]]).Padded()
			}
		}
		n.Set(child, box)
	}
}

// FitNodes fits a node of the level at Range.Other to the level that Range covers.
func (s *State) FitNodes(i int32) {
	n := &s.Nodes[s.Range.Other+i]
	n.First, n.Moved, n.Moves, n.Used = s.Range.First+Fanout*i, 0, 0, 0
	for child := range int32(Fanout) {
		box := Empty()
		if Fanout*i+child < s.Range.Count {
			below := &s.Nodes[n.First+child]
			box = below.Whole()
			n.Moved |= min(below.Moved, 1) << child
			n.Moves += below.Moves
		}
		n.Set(child, box)
	}
	if s.Range.Count <= Fanout {
		s.Tally[TallyMoves] = n.Moves
	}
}

// A Centre is what a leaf's place in a tree depends on.
type Centre struct {
	At    [3]float32
	Size  float32
	Index int32
}

// FindCentre describes an item for the host, which orders the leaves.
func (s *State) FindCentre(i int32) {
	item, c := &s.Items[i], Centre{Index: i}
	if box := s.tight(item); box.girth() >= 0 && box.girth() < Far {
		at := box.Lo.Add(box.Hi).Scale(0.5)
		c.At, c.Size = [3]float32{at.X, at.Y, at.Z}, box.girth()
	}
	s.Centres[i] = c
}
