package contact

import "github.com/throughput/throughput/internal/kernel/spmd/lane"

const (
	StashSize = 32      // partners of one item that counting keeps, so that listing need not search again
	MaxPairs  = 1 << 26 // so that a solver's positions fit an int32
	SumBlock  = 64      // numbers for one item of a prefix sum
)

// A Partner is the other item of a pair, and the triangle of it. A pair is listed under its smaller item, so that the
// ground's pairs are spread over many.
type Partner struct{ Item, Part int32 }

func (p Partner) before(q Partner) bool {
	return p.Item < q.Item || p.Item == q.Item && p.Part < q.Part
}

func (p *Pair) partner(owner int32) Partner { return Partner{p.A + p.B - owner, p.Part} }

// oldRange returns where an item's pairs were.
func (s *State) oldRange(i int32) (first, end int32) {
	if i >= s.Settings.Listed {
		return 0, 0
	}
	return s.OldStarts[i], s.OldStarts[i+1]
}

// The searches for partners.
const (
	searchAll     = iota // for the item's own pairs
	searchStatic         // for those with static items that have new boxes
	searchAndTell        // as searchAll, and adds the item to the stashes of smaller ones that have their old boxes
)

// search puts an item's partners in list[first+count:], as far as there is room, and returns the new count.
func (s *State) search(i, how int32, list []Partner, first, count, room int32) int32 {
	item, bounds := &s.Items[i], &s.Bounds[i]
	var items, triangles walk
	if items.begin(s.Settings.Root, bounds.Box); how == searchStatic {
		items.forced = 0
	}
	for leaf := items.next(s.Nodes); leaf >= 0; leaf = items.next(s.Nodes) {
		j := s.Leaves[leaf]
		other := &s.Items[j]
		if j == i || item.Group > 0 && other.Group == item.Group {
			continue
		}
		if other.Size < item.Size || other.Size == item.Size && j < i {
			if how == searchAndTell && s.Bounds[j].Moved == 0 {
				if at := lane.AtomicAdd(&s.Sums[j], 1); at < StashSize {
					s.Stash[StashSize*j+at] = Partner{i, 0}
				}
			}
			continue
		}
		part, isMesh := int32(0), other.Size == Far && s.Shapes[other.Shape].Kind == Mesh
		if isMesh {
			triangles.begin(s.Shapes[other.Shape].Root, localBox(bounds.Box.grown(s.Settings.Margin/2+s.Bounds[j].Stride), other))
			part = triangles.next(s.MeshNodes)
		}
		for part >= 0 && count <= MaxPairs {
			if count < room {
				list[first+count] = Partner{j, part}
			}
			count++
			if part = -1; isMesh {
				part = triangles.next(s.MeshNodes)
			}
		}
	}
	return count
}

// localBox returns the box in an item's coordinates that bounds one in the world's.
func localBox(box AABB, item *Item) AABB {
	axes := AxesOf(item.Pose.Rotation.Conj())
	centre, half := axes.Out(box.Lo.Add(box.Hi).Scale(0.5).Sub(item.Pose.Position)), axes.extent(box.Hi.Sub(box.Lo).Scale(0.5))
	return AABB{centre.Sub(half), centre.Add(half)}
}

// KeepPairs counts into State.Sums the pairs of an item that has its old box, except those with a moving partner that has a
// new one. A static partner may have very many, so it does not search for them itself.
func (s *State) KeepPairs(i int32) {
	if s.Sums[i] = 0; s.Bounds[i].Moved == 0 && s.Items[i].Size != Far {
		count := int32(0)
		for k, end := s.oldRange(i); k < end; k++ {
			if p := s.OldPairs[k].partner(i); s.Bounds[p.Item].Moved == 0 {
				if count < StashSize {
					s.Stash[StashSize*i+count] = p
				}
				count++
			}
		}
		if s.Nodes[s.Settings.Root].Moved != 0 {
			count = s.search(i, searchStatic, s.Stash, StashSize*i, count, StashSize)
		}
		s.Sums[i] = count
	}
}

// FindPairs counts the pairs of an item that has a new box, under itself and under its partners. Once there are too many in
// all, it gives up at once.
func (s *State) FindPairs(i int32) {
	if s.Bounds[i].Moved != 0 && s.Items[i].Size != Far && lane.AtomicLoad(&s.Tally[TallyFault]) != 0 {
		count := s.search(i, searchAndTell, s.Stash, StashSize*i, 0, StashSize)
		if s.Sums[i] = count; count > StashSize && lane.AtomicAdd(&s.Tally[TallyCrowd], count) > MaxPairs-count {
			lane.AtomicMin(&s.Tally[TallyFault], 0)
		}
	}
}

// ListPairs writes an item's pairs, in the order of their partners. Those that it had before keep their manifolds.
func (s *State) ListPairs(i int32) {
	first, count := s.Sums[i], s.Sums[i+1]-s.Sums[i]
	if s.Starts[i] = first; i+1 == s.Settings.Count {
		s.Starts[i+1] = first + count
	}
	list, at := s.Stash, StashSize*i
	if count > StashSize {
		list, at = s.Spill, first
		// Boxes that have not changed overlap as they did, so a whole search finds just those that were counted.
		s.search(i, searchAll, list, at, 0, count)
	}
	shellSort(list, at, count)
	old, end := s.oldRange(i)
	for k := range count {
		p := list[at+k]
		for old < end && s.OldPairs[old].partner(i).before(p) {
			old++
		}
		pair := Pair{A: p.Item, B: i, Part: p.Part, Slack: -1}
		if s.Shapes[s.Items[i].Shape].Kind > s.Shapes[s.Items[p.Item].Shape].Kind {
			pair.A, pair.B = i, p.Item
		}
		if old < end && s.OldPairs[old].A == pair.A && s.OldPairs[old].B == pair.B && s.OldPairs[old].Part == pair.Part {
			pair = s.OldPairs[old]
		}
		if s.Settings.Compact != 0 {
			if pair.Count > 0 {
				s.Manifolds[1+first+k] = s.OldManifolds[pair.Slot]
			}
			pair.Slot = 1 + first + k
		}
		s.Pairs[first+k] = pair
	}
}

func shellSort(list []Partner, first, count int32) {
	stride := int32(1)
	for stride < count/9 {
		stride = 3*stride + 1
	}
	for ; stride > 0; stride /= 3 {
		for i := first + stride; i < first+count; i++ {
			p, j := list[i], i
			for ; j >= first+stride && p.before(list[j-stride]); j -= stride {
				list[j] = list[j-stride]
			}
			list[j] = p
		}
	}
}

// AddUp sums a block of the range of State.Sums into the level at Range.Other.
func (s *State) AddUp(block int32) {
	sum := int32(0)
	for i := block * SumBlock; i < min((block+1)*SumBlock, s.Range.Count); i++ {
		sum += s.Sums[s.Range.First+i]
	}
	s.Sums[s.Range.Other+block] = sum
}

// Spread replaces each number of a block by the sum of those before it. The level at Range.Other has had that done,
// unless there is only one block. The total follows the range.
func (s *State) Spread(block int32) {
	sum, end := int32(0), min((block+1)*SumBlock, s.Range.Count)
	if block > 0 {
		sum = s.Sums[s.Range.Other+block]
	}
	for i := s.Range.First + block*SumBlock; i < s.Range.First+end; i++ {
		s.Sums[i], sum = sum, sum+s.Sums[i]
	}
	if end == s.Range.Count {
		s.Sums[s.Range.First+end] = sum
	}
}
