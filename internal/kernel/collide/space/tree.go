package space

import (
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/mem"
)

const (
	// The leaves are put in order again once the items have left their boxes so many times each.
	movesPerOrder = 12

	// An item that is new, or put somewhere else, is out of order at once, and counts as so many moves.
	movesPerJump = 256

	// Items that are so many times the mean size get their own part of the tree, so as not to enlarge its other nodes.
	largeRatio = 6
)

// A tree is what the host knows of the items' bounding volume hierarchy. The backend fits its boxes, and now and then the
// host orders its leaves. That order affects only the speed.
type tree struct {
	centres []contact.Centre
	leaves  []int32
	moves   int64 // since the leaves were ordered
	tight   bool  // it fits the items as they are
}

// Moved tells the tree that items have moved, of which so many may have jumped.
func (s *Space) Moved(jumps int) {
	s.tree.tight = false
	s.tree.moves += movesPerJump * int64(jumps)
}

// fit fits the tree to the items' enlarged boxes, or to the items themselves.
func (s *Space) fit(tight bool) {
	m, state, t := s.Machine, s.State, &s.tree
	if known := len(t.leaves); known < s.Items || t.moves > movesPerOrder*int64(s.Items) {
		for i := known; i < s.Items; i++ {
			t.leaves, t.moves = append(t.leaves, int32(i)), t.moves+movesPerJump
		}
		if t.moves > movesPerOrder*int64(s.Items) {
			s.order()
		}
		spmd.Set(m, &state.Leaves, t.leaves)
	}
	level := contact.Range{Count: int32(max(mem.CeilDiv(s.Items, contact.Fanout), 1))}
	spmd.Grow(m, &state.Nodes, int(level.Count+level.Count/(contact.Fanout-1))+16, 0)
	if state.Settings.Tight = 0; tight {
		state.Settings.Tight = 1
	}
	s.Run(kernel.FitLeaves, int(level.Count), HeavyTask)
	for level.Count > 1 {
		above := contact.Range{First: level.First + level.Count, Count: (level.Count + contact.Fanout - 1) / contact.Fanout}
		level.Other = above.First
		state.Range, level = level, above
		s.Run(kernel.FitNodes, int(above.Count), HeavyTask/4)
	}
	if state.Settings.Root, t.tight = level.First, tight; !m.OK() {
		t.leaves, t.tight = t.leaves[:0], false
	}
}

func (s *Space) order() {
	m, t := s.Machine, &s.tree
	t.centres = slices.Grow(t.centres[:0], s.Items)[:s.Items]
	spmd.Grow(m, &s.State.Centres, s.Items, 0)
	s.Run(kernel.FindCentre, s.Items, MediumTask)
	if spmd.Read(m, t.centres, &s.State.Centres, 0); !m.OK() {
		return
	}
	var sum float64
	for i := range t.centres {
		sum += float64(t.centres[i].Size)
	}
	small, limit := s.Items, float32(largeRatio*sum/float64(s.Items))
	for i := s.Items - 1; i >= 0; i-- {
		if t.centres[i].Size > limit {
			small--
			t.centres[i], t.centres[small] = t.centres[small], t.centres[i]
		}
	}
	workers := m.Workers
	if m.OnDevice() {
		workers = m.Handle().Host().Workers
	}
	shape.Order(t.centres, 0, small, workers)
	shape.Order(t.centres, small, s.Items, workers)
	for i := range t.centres {
		t.leaves[i] = t.centres[i].Index
	}
	t.moves = 0
}
