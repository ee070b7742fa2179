// Package space runs the kernels of package contact in order, on any backend. It is what collide.Scene and rigid.World
// share.
package space

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/mem"
)

const (
	MaxItems = 1 << 24

	// Items in one task, for kernels that take some nanoseconds for each, some tens, and some hundreds.
	LightTask, MediumTask, HeavyTask = 1024, 128, 32

	// Grain is the number of items that justifies one more worker.
	Grain = 256

	pairsPerItem = 4 // that take as long, since most keep their manifolds

	scanTask = 256 // blocks of a prefix sum
	noFault  = math.MaxInt32
)

// A Space is a state on a machine, and what the host knows about it.
type Space struct {
	Machine *spmd.Machine
	State   *contact.State
	Items   int
	Pairs   int

	tree   tree
	slots  int  // of manifolds
	relist bool // a call failed before the pairs were listed
	tally  [contact.TallySize]int32
	word   [1]int32
	lanes  []*lanes // for each worker
	cores  cores
}

// Init lays out the shapes, or fails the call at the first bad one.
func (s *Space) Init(m *spmd.Machine, state *contact.State, shapes []shape.Shape, margin float32) {
	s.Machine, s.State = m, state
	var t shape.Table
	for i := 0; i < len(shapes) && m.OK(); i++ {
		if fault := t.Add(shapes[i]); fault != "" {
			m.Invalid("shape %d %s", i, fault)
		}
	}
	if s.hasVectors() {
		s.cores = newCores(&t, kernel.Lanes(m.CPU.ISA))
	}
	state.Settings.Margin, state.Settings.Shapes = margin, int32(len(shapes))
	spmd.Set(m, &state.Shapes, t.Shapes)
	spmd.Set(m, &state.Points, t.Points)
	spmd.Set(m, &state.Faces, t.Faces)
	spmd.Set(m, &state.Triangles, t.Triangles)
	spmd.Set(m, &state.MeshNodes, t.Nodes)
	spmd.Grow(m, &state.Tally, contact.TallySize, 0)
	spmd.Grow(m, &state.LastSlot, 1, 0)
}

// Share gives the call its workers, for the items, their last pairs, and so many more things that cost as an item does.
func (s *Space) Share(more int) { s.Machine.Share(s.Items+more+s.Pairs/pairsPerItem, Grain/2) }

// Run runs one of package contact's kernels.
func (s *Space) Run(k *spmd.Kernel[contact.State], n, task int) {
	program := ""
	if dev.OpenCL && s.Machine.OnDevice() {
		program = kernel.Source
	}
	spmd.Run(s.Machine, program, k, s.State, n, task)
}

// ClearTally comes before a kernel that checks arguments or places items.
func (s *Space) ClearTally() {
	s.tally = [contact.TallySize]int32{contact.TallyFault: noFault}
	spmd.Write(s.Machine, &s.State.Tally, 0, s.tally[:])
}

// Fault returns the first argument that a kernel has found invalid, or -1.
func (s *Space) Fault() int {
	if spmd.Read(s.Machine, s.tally[:], &s.State.Tally, 0); !s.Machine.OK() || s.tally[contact.TallyFault] == noFault {
		return -1
	}
	return int(s.tally[contact.TallyFault])
}

// Reserve makes room for n items.
func (s *Space) Reserve(n int) bool {
	m, state, keep := s.Machine, s.State, min(n, s.Items)
	if n > MaxItems {
		m.Invalid("there are %d objects, want at most %d", n, MaxItems)
	}
	spmd.Grow(m, &state.Items, n, keep)
	spmd.Grow(m, &state.Paces, n, keep)
	return spmd.Grow(m, &state.Bounds, n, keep)
}

// Resize sets the number of items, once there is room. The caller must replace the new ones. With fewer than before,
// it must replace them all.
func (s *Space) Resize(n int) {
	if n < s.Items {
		s.Forget()
	}
	s.Items, s.State.Settings.Count = n, int32(n)
}

// Forget drops every pair.
func (s *Space) Forget() {
	s.Pairs, s.State.Settings.Listed, s.tree, s.relist = 0, 0, tree{centres: s.tree.centres, leaves: s.tree.leaves[:0]}, true
}

// ListPairs brings the pairs up to date, after ClearTally and a kernel that has placed every item. If the call fails,
// the caller must Forget them.
func (s *Space) ListPairs() {
	m, state := s.Machine, s.State
	s.tree.tight = false
	if s.Fault(); s.tally[contact.TallyMoved] == 0 && !s.relist || s.Items == 0 {
		return
	}
	s.fit(false)
	spmd.Swap(m, &state.Starts, &state.OldStarts)
	spmd.Swap(m, &state.Pairs, &state.OldPairs)
	spmd.Grow(m, &state.Stash, contact.StashSize*s.Items, 0)
	spmd.Grow(m, &state.Starts, s.Items+1, 0)
	s.ReserveSums(s.Items)
	s.Run(kernel.KeepPairs, s.Items, MediumTask)
	s.Run(kernel.FindPairs, s.Items, HeavyTask)
	if s.Fault() >= 0 {
		m.Invalid("more than %d pairs of objects overlap", contact.MaxPairs)
	}
	s.tree.moves += int64(s.tally[contact.TallyMoves])
	s.Scan(s.Items)
	if s.Pairs = s.Total(s.Items); uint(s.Pairs) > contact.MaxPairs {
		m.Invalid("%d pairs of objects overlap, want at most %d", s.Pairs, contact.MaxPairs)
	}
	spmd.Grow(m, &state.Spill, s.Pairs, 0)
	spmd.Grow(m, &state.Pairs, s.Pairs+1, 0) // one more for the padding of a solver's vectors
	s.reserveSlots()
	s.Run(kernel.ListPairs, s.Items, MediumTask)
	state.Settings.Listed, s.relist = int32(s.Items), false
}

// reserveSlots sees to it that every pair could take a new manifold.
func (s *Space) reserveSlots() {
	m, state := s.Machine, s.State
	spmd.Read(m, s.word[:], &state.LastSlot, 0)
	if state.Settings.Compact = 0; int(s.word[0])+s.Pairs >= s.slots || s.relist {
		state.Settings.Compact, s.slots, s.word[0] = 1, 2*s.Pairs+s.Pairs/4+1, int32(s.Pairs)
		spmd.Swap(m, &state.Manifolds, &state.OldManifolds)
		spmd.Grow(m, &state.Manifolds, s.slots, 0)
		spmd.Write(m, &state.LastSlot, 0, s.word[:])
	}
}

// ReserveSums makes room for a prefix sum of n numbers.
func (s *Space) ReserveSums(n int) {
	spmd.Grow(s.Machine, &s.State.Sums, n+n/(contact.SumBlock-1)+16, 0)
}

// Scan replaces the first n of State.Sums by the sums of those before them, and puts the total after them.
func (s *Space) Scan(n int) { s.scan(0, int32(n)) }

func (s *Space) scan(first, n int32) {
	level, blocks := contact.Range{First: first, Count: n, Other: first + n + 1}, max(mem.CeilDiv(int(n), contact.SumBlock), 1)
	if s.State.Range = level; blocks > 1 {
		s.Run(kernel.AddUp, blocks, scanTask)
		s.scan(level.Other, int32(blocks))
	}
	s.State.Range = level
	s.Run(kernel.Spread, blocks, scanTask)
}

// Total returns the total of a Scan.
func (s *Space) Total(n int) int {
	s.word[0] = 0
	spmd.Read(s.Machine, s.word[:], &s.State.Sums, n)
	return int(s.word[0])
}

// Export counts the pairs that one kernel picks, and has another write as many as there is room for.
func (s *Space) Export(count, write *spmd.Kernel[contact.State], room int) int {
	s.State.Settings.Room = int32(min(room, s.Pairs))
	s.ReserveSums(s.Pairs)
	s.Run(count, s.Pairs, LightTask)
	s.Scan(s.Pairs)
	if room > 0 {
		s.Run(write, s.Pairs, MediumTask)
	}
	return s.Total(s.Pairs)
}

// Manifolds writes the manifolds that have points to dst, whose elements are collide.Manifold, and returns their number.
func Manifolds[T any](s *Space, dst dev.Span[T]) int {
	m := s.Machine
	spmd.Bind(m, &s.State.Reports, dev.InOut(&m.Call, "dst", dst))
	n := s.Export(kernel.CountReport, kernel.WriteReport, dst.Len())
	s.State.Reports = nil
	return n
}

// CastRays is collide.Scene.CastRays.
func CastRays[Hit, Ray any](s *Space, dst dev.Span[Hit], rays dev.Span[Ray]) {
	m, state, n := s.Machine, s.State, rays.Len()
	spmd.Bind(m, &state.Rays, dev.In(&m.Call, "rays", rays))
	spmd.Bind(m, &state.Hits, dev.Out(&m.Call, "dst", dst))
	if dst.Len() != n || n > math.MaxInt32-LightTask {
		m.Invalid("dst has %d elements and rays has %d, want the same number, below 2³¹", dst.Len(), n)
	}
	m.Share(n, Grain)
	s.ClearTally()
	s.Run(kernel.CheckRay, n, LightTask)
	if i := s.Fault(); i >= 0 {
		m.Invalid("ray %d needs an origin within %g, a direction of a length from 1e-12 to 1e12, and a length of at least 0: it is %+v",
			i, contact.MaxCoordinate, spmd.Element(m, &state.Rays, i))
	}
	if m.OK() && !s.tree.tight {
		s.fit(true)
	}
	s.Run(kernel.CastRay, n, HeavyTask)
	state.Rays, state.Hits = nil, nil
}
