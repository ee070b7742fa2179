package step

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// Pairs of one colour share no body that has a mass, so they can be solved at the same time. A pair keeps its colour, in
// its tag, for as long as it has points, and only the fresh ones are coloured in a step. Each takes the lowest colour that
// neither body has. The host does that in order. A device does it in rounds, in which a pair goes ahead if it has the
// highest priority at both its bodies (Jones and Plassmann, 1993).

const (
	Colours = 64

	// Overflow is the colour of the pairs for which no other is left. They are solved one by one.
	Overflow = Colours - 1

	unclaimed = math.MaxInt32
)

func isFresh(tag int32) bool { return tag == 0 || tag == Overflow+1 }

// priority is a permutation of the numbers below 2³⁰. In their own order, a row of bodies would take a round for each.
func priority(pair int32) int32 {
	x := uint32(pair) * 0x2545f491 & (1<<30 - 1)
	return int32((x ^ x>>15) * 0x2c1b3c6d & (1<<30 - 1))
}

func (s *State) hasMass(i int32) bool { return s.Solver.Bodies[i].Mass > 0 }

// MarkPair lists a pair that needs a colour, and marks its bodies.
func (s *State) MarkPair(i int32) {
	if p := &s.Space.Pairs[i]; p.Count > 0 && isFresh(p.Tag) {
		p.Tag, s.Fresh[lane.AtomicAdd(&s.Signals[SignalCount], 1)] = 0, i
		s.claim(p.A, 0)
		s.claim(p.B, 0)
	}
}

func (s *State) claim(body, priority int32) {
	if s.hasMass(body) {
		lane.AtomicMin(&s.Claims[body], priority)
	}
}

// GatherColours tells the marked bodies of a pair's colour.
func (s *State) GatherColours(i int32) {
	if p := &s.Space.Pairs[i]; p.Tag != 0 {
		colour := p.Tag - 1
		if s.Claims[p.A] != unclaimed {
			lane.AtomicOr(&s.Taken[2*p.A+colour>>5], int32(uint32(1)<<(colour&31)))
		}
		if s.Claims[p.B] != unclaimed {
			lane.AtomicOr(&s.Taken[2*p.B+colour>>5], int32(uint32(1)<<(colour&31)))
		}
	}
}

func (s *State) lowestFree(a, b int32) int32 {
	if free := ^uint32(s.Taken[2*a] | s.Taken[2*b]); free != 0 {
		return lane.LowestBit(free)
	}
	return 32 + lane.LowestBit(^uint32(s.Taken[2*a+1]|s.Taken[2*b+1])|1<<31)
}

// Colour colours a fresh pair.
func (s *State) Colour(pair int32) {
	p := &s.Space.Pairs[pair]
	colour := s.lowestFree(p.A, p.B)
	if p.Tag = colour + 1; s.hasMass(p.A) {
		s.Taken[2*p.A+colour>>5] |= int32(uint32(1) << (colour & 31))
	}
	if s.hasMass(p.B) {
		s.Taken[2*p.B+colour>>5] |= int32(uint32(1) << (colour & 31))
	}
}

// ClearClaims begins a round.
func (s *State) ClearClaims(i int32) {
	if p := &s.Space.Pairs[s.Fresh[i]]; p.Tag == 0 {
		if s.hasMass(p.A) {
			lane.AtomicOr(&s.Claims[p.A], unclaimed)
		}
		if s.hasMass(p.B) {
			lane.AtomicOr(&s.Claims[p.B], unclaimed)
		}
	}
}

// ClaimBodies has a pair claim its bodies, unless they have no colour left.
func (s *State) ClaimBodies(i int32) {
	switch p := &s.Space.Pairs[s.Fresh[i]]; {
	case p.Tag != 0:
	case s.lowestFree(p.A, p.B) == Overflow:
		p.Tag = Overflow + 1
	default:
		s.claim(p.A, priority(s.Fresh[i]))
		s.claim(p.B, priority(s.Fresh[i]))
	}
}

// TakeColour ends a round. A static body stays unclaimed.
func (s *State) TakeColour(i int32) {
	switch p := &s.Space.Pairs[s.Fresh[i]]; {
	case p.Tag != 0:
	case min(s.Claims[p.A], s.Claims[p.B]) == priority(s.Fresh[i]):
		s.Colour(s.Fresh[i])
	default:
		lane.AtomicOr(&s.Signals[SignalMore], 1)
	}
}

// isSolved reports whether a pair has a constraint in this step.
func (s *State) isSolved(i int32) bool {
	p := &s.Space.Pairs[i]
	return p.Tag != 0 && (s.Plan.Asleep == 0 || s.moves(p.A) || s.moves(p.B))
}

// CountColours is the first pass of a counting sort by colour. Space.Sums has the chunks' counts, colour after colour.
func (s *State) CountColours(chunk int32) {
	var counts [Colours]int32
	for i := chunk * s.Plan.Chunk; i < min((chunk+1)*s.Plan.Chunk, s.Plan.Pairs); i++ {
		if s.isSolved(i) {
			counts[s.Space.Pairs[i].Tag-1]++
		}
	}
	for colour := range int32(Colours) {
		s.Space.Sums[colour*s.Plan.Chunks+chunk] = counts[colour]
	}
}

// FindBins puts the number of pairs of lower colours in Bins, once the counts have been summed.
func (s *State) FindBins(colour int32) { s.Bins[colour] = s.Space.Sums[colour*s.Plan.Chunks] }

// PlacePairs is the second pass. The host has set Bins to what each colour's positions gain by padding.
func (s *State) PlacePairs(chunk int32) {
	var counts [Colours]int32
	for i := chunk * s.Plan.Chunk; i < min((chunk+1)*s.Plan.Chunk, s.Plan.Pairs); i++ {
		if s.isSolved(i) {
			colour := s.Space.Pairs[i].Tag - 1
			rank := s.Space.Sums[colour*s.Plan.Chunks+chunk] + counts[colour]
			if counts[colour]++; colour == Overflow {
				rank *= s.Plan.Lanes
			}
			s.Order[s.Bins[colour]+rank] = i
		}
	}
}
