package contact

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// edgeSlack widens a triangle by this share, so that rounding lets no ray through the seam between two.
const edgeSlack = 1e-5

// A Ray has the fields of collide.Ray.
type Ray struct {
	Origin, Direction geom.Vec3
	Length            float32
}

// A Hit has the fields of collide.Hit.
type Hit struct {
	Object, Triangle int32
	Distance         float32
	Normal           geom.Vec3
}

// Valid reports whether a ray can be cast.
func (r *Ray) Valid() bool {
	square := r.Direction.Dot(r.Direction)
	return r.Origin.Dot(r.Origin) <= MaxCoordinate*MaxCoordinate && square >= 1e-24 && square <= 1e24 && r.Length >= 0
}

// CheckRay reports an invalid ray.
func (s *State) CheckRay(i int32) {
	if !s.Rays[i].Valid() {
		lane.AtomicMin(&s.Tally[TallyFault], i)
	}
}

// A trace is a search of a tree for the leaves that a ray meets, with the nearer children first.
type trace struct {
	origin, inverse geom.Vec3
	depth           int32
	stack           [stackSize + Fanout]int32 // nodes, and the complements of leaves
	entries         [stackSize + Fanout]float32
}

func (t *trace) begin(root int32, origin, direction geom.Vec3) {
	t.origin, t.inverse = origin, geom.V(reciprocal(direction.X), reciprocal(direction.Y), reciprocal(direction.Z))
	t.depth, t.stack[0], t.entries[0] = 1, root, 0
}

// entrySide returns how far the side by which a ray enters lies from the low side, in Boxes.
func entrySide(direction float32) uint32 { return math.Float32bits(direction) >> 31 * 3 }

// next returns another leaf whose box the ray enters within the given length, or -1.
func (t *trace) next(nodes []Node, length float32) int32 {
	for t.depth > 0 {
		t.depth--
		index, bottom := t.stack[t.depth], t.depth
		if t.entries[bottom] > length {
			continue
		}
		if index < 0 {
			return ^index
		}
		n, origin, inverse := &nodes[index], t.origin, t.inverse
		x, y, z := entrySide(inverse.X), entrySide(inverse.Y), entrySide(inverse.Z)
		nearX, nearY, nearZ, farX, farY, farZ := &n.Boxes[x], &n.Boxes[1+y], &n.Boxes[2+z], &n.Boxes[3-x], &n.Boxes[4-y], &n.Boxes[5-z]
		var entries [Fanout]int32
		missed := uint32(0)
		for i := range Fanout {
			// A few units in the last place make up for rounding.
			entries[i] = max(ordered((nearX[i]-origin.X)*inverse.X), ordered((nearY[i]-origin.Y)*inverse.Y), ordered((nearZ[i]-origin.Z)*inverse.Z), 8) - 8
			exit := min(ordered((farX[i]-origin.X)*inverse.X), ordered((farY[i]-origin.Y)*inverse.Y), ordered((farZ[i]-origin.Z)*inverse.Z), ordered(length))
			missed |= uint32(max(exit, -1)-entries[i]) >> 31 << i
		}
		for met := n.Used &^ missed; met != 0; met &= met - 1 {
			child := lane.LowestBit(met)
			entry := math.Float32frombits(uint32(entries[child]))
			at := t.depth
			for ; at > bottom && t.entries[at-1] < entry; at-- {
				t.stack[at], t.entries[at] = t.stack[at-1], t.entries[at-1]
			}
			if t.stack[at], t.entries[at] = n.First+child, entry; n.First < 0 {
				t.stack[at] = n.First - child
			}
			t.depth++
		}
	}
	return -1
}

// CastRay finds the first object that a ray meets.
func (s *State) CastRay(i int32) {
	ray := s.Rays[i]
	hit := s.firstHit(ray.Origin, ray.Direction.Scale(1/ray.Direction.Len()), min(lane.Abs(ray.Length), Far/2), -1)
	if hit.Object < 0 {
		hit.Distance = ray.Length
	}
	s.Hits[i] = hit
}

// Reachable returns how far toward a place an item can go, if its centre is not to pass through a static item at rest.
// Contacts are found along the path that was predicted, and this stops an item that a blow has sent along another.
func (s *State) Reachable(i int32, to geom.Vec3) geom.Vec3 {
	from, thin := s.Items[i].Pose.Position, s.Shapes[s.Items[i].Shape].Thin
	if move := to.Sub(from); move.Dot(move) > thin*thin {
		direction := move.Unit()
		if hit := s.firstHit(from, direction, move.Len(), i); hit.Object >= 0 && hit.Distance > 0 {
			return from.AddScaled(direction, max(hit.Distance-thin/max(-direction.Dot(hit.Normal), tiny), 0))
		}
	}
	return to
}

// blocks reports whether an item is static and at rest, and collides with those of a group.
func (item *Item) blocks(group int32) bool {
	return item.Size == Far && item.Sweep.Dot(item.Sweep)+item.Turn == 0 && (group == 0 || item.Group != group)
}

// firstHit casts a ray with a unit direction at the items that block a mover, or at all if that is -1.
func (s *State) firstHit(from, direction geom.Vec3, length float32, mover int32) Hit {
	best := Hit{Object: -1, Distance: length}
	var t trace
	t.begin(s.Settings.Root, from, direction)
	for leaf := t.next(s.Nodes, lane.Abs(best.Distance)); leaf >= 0; leaf = t.next(s.Nodes, lane.Abs(best.Distance)) {
		item := &s.Items[s.Leaves[leaf]]
		if mover >= 0 && !item.blocks(s.Items[mover].Group) {
			continue
		}
		shape, axes := &s.Shapes[item.Shape], AxesOf(item.Pose.Rotation)
		origin, along := axes.In(from.Sub(item.Pose.Position)), axes.In(direction)
		hit := Hit{Object: s.Leaves[leaf], Distance: Far}
		switch {
		case shape.Kind == Round:
			hitRound(&hit, shape.Half.Y, shape.Radius, origin, along)
		case shape.Kind == Mesh:
			s.hitMesh(&hit, shape.Root, origin, along, best.Distance)
		default:
			s.hitPolytope(&hit, shape.Core, origin, along)
		}
		if hit.Distance < best.Distance || hit.Distance == best.Distance && uint32(hit.Object) < uint32(best.Object) {
			hit.Normal = axes.Out(hit.Normal)
			best = hit
		}
	}
	return best
}

// enterBall returns where a line enters a ball about the origin, or Far. It works from the nearest point of the line,
// which keeps the digits that the quadratic formula loses for a distant ball.
func enterBall(origin, along geom.Vec3, radius float32) float32 {
	square := along.Dot(along)
	if square < 1e-12 {
		return Far
	}
	middle := -origin.Dot(along) / square
	nearest := origin.AddScaled(along, middle)
	if room := radius*radius - nearest.Dot(nearest); room >= 0 && middle >= 0 {
		return middle - lane.Sqrt(room/square)
	}
	return Far
}

func hitRound(hit *Hit, half, radius float32, origin, along geom.Vec3) {
	if geom.V(origin.X, origin.Y-clamp(origin.Y, half), origin.Z).Len() <= radius {
		hit.Distance, hit.Normal = 0, along.Neg()
		return
	}
	end := geom.V(0, half, 0)
	distance := min(enterBall(origin.Sub(end), along, radius), enterBall(origin.Add(end), along, radius))
	if side := enterBall(geom.V(origin.X, 0, origin.Z), geom.V(along.X, 0, along.Z), radius); side >= 0 && lane.Abs(origin.Y+along.Y*side) <= half {
		distance = min(distance, side)
	}
	if distance < Far {
		at := origin.AddScaled(along, distance)
		hit.Distance, hit.Normal = max(distance, 0), geom.V(at.X, at.Y-clamp(at.Y, half), at.Z).Unit()
	}
}

func (s *State) hitPolytope(hit *Hit, c Core, origin, along geom.Vec3) {
	entry, exit, normal := float32(0), float32(Far), along.Neg()
	for i := c.Face; i < c.Face+c.Faces && entry <= exit; i++ {
		f := &s.Faces[i]
		above, rate := f.Normal.Dot(origin)-f.Offset, f.Normal.Dot(along)
		switch {
		case rate > 0:
			exit = min(exit, -above/rate)
		case above > -rate*entry:
			entry, normal = above/max(-rate, tiny), f.Normal
		}
	}
	if entry <= exit {
		hit.Distance, hit.Normal = entry, normal
	}
}

// hitMesh uses the test of Möller and Trumbore.
func (s *State) hitMesh(hit *Hit, root int32, origin, along geom.Vec3, length float32) {
	var t trace
	t.begin(root, origin, along)
	for leaf := t.next(s.MeshNodes, length); leaf >= 0; leaf = t.next(s.MeshNodes, length) {
		triangle := &s.Triangles[leaf]
		corner := s.Points[triangle.Corner]
		e, f, from := s.Points[triangle.Corner+1].Sub(corner), s.Points[triangle.Corner+2].Sub(corner), origin.Sub(corner)
		p, q := along.Cross(f), from.Cross(e)
		inverse, slack := reciprocal(p.Dot(e)), edgeSlack+5e-7*from.Len()/triangle.Size
		u, v, distance := from.Dot(p)*inverse, along.Dot(q)*inverse, f.Dot(q)*inverse
		if u >= -slack && v >= -slack && u+v <= 1+slack && distance >= 0 && distance <= length && p.Dot(e) != 0 {
			length = lane.Abs(distance)
			hit.Triangle, hit.Distance, hit.Normal = triangle.ID, distance, triangle.Normal.Scale(-lane.Sign(triangle.Normal.Dot(along)))
		}
	}
}
