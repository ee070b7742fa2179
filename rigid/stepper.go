package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
)

const (
	taskItems   = 256  // bodies or constraints in a task
	taskLinks   = 64   // links in a task, on average
	workerGrain = 2000 // bodies and constraints that justify one more worker

	// Chains and trees that share a body are solved in turn. A warm start sums the errors that this leaves, and so does
	// the recovery, and the two sums make an oscillation that grows. It decays if the later ones start from only this share
	// of their impulses, as soft constraints do.
	iteratedKeep = 0.9
)

// A stepper is the order of a step on every backend, and its working memory.
type stepper struct {
	backend *dev.Handle // nil once it is closed
	options Options
	machine spmd.Machine
	state   *impulse.State

	nBodies  int
	subSteps int // 0 if the bodies do not move
	chains   chains
	bands    bands
	groups   chainGroups
	links    []impulse.Link // in the chains' order, on the host
	schedule schedule
	bundles  []float32 // the contacts' constraints

	starts, sequences []int32 // the schedule's, on a device
}

// A pass is one visit to every contact.
type pass struct {
	kind     passKind
	backward bool
	last     bool // the impulses are stored after it
	repeats  int  // more passes like it, which only a device with one stage is given
}

type passKind int

const (
	warmPass passKind = iota // it prepares the constraints too
	solvePass
	relaxPass
)

// A sweeper runs a pass over the contacts of a step.
type sweeper interface{ sweep(p pass) }

// begin checks dt and sets the rules.
func (s *stepper) begin(bodies int, dt float32, move bool) {
	if !(dt >= 1e-30 && nonNegative(dt)) {
		s.machine.Invalid("dt is %v, want it positive and finite", dt)
	}
	s.nBodies, s.subSteps = bodies, 0
	if move {
		s.subSteps = s.options.Iterations - s.options.Iterations/2
	}
	s.state.Rules = s.options.rules(dt, max(s.subSteps, 1))
	s.state.Batch.Warm = s.state.Rules.Share
}

// reserve makes room for the bodies, and for spare motions after them, of which it clears the first.
func (s *stepper) reserve(spares int) bool {
	m, state := &s.machine, s.state
	spmd.Grow(m, &state.Frames, s.nBodies, 0)
	spmd.Grow(m, &state.Previous, s.nBodies, 0)
	for _, motions := range []*[]impulse.Motion{&state.Motions, &state.Shifts} {
		spmd.Grow(m, motions, s.nBodies+spares, 0)
		spmd.Write(m, motions, s.nBodies, stillness[:])
	}
	return m.OK()
}

var stillness [1]impulse.Motion

// uploadChains gives the kernels the links, which are in the chains' order, and tells each which way its chain runs.
func (s *stepper) uploadChains() {
	m, c, loops := &s.machine, &s.chains, int32(0)
	for chain := 1; chain < len(c.starts); chain++ {
		links := s.links[c.starts[chain-1]:c.starts[chain]]
		for i := range links {
			t := &links[i].Tie
			role := c.roles[t.ID]
			t.Way, t.Rank, t.Up, t.Down, t.Keep = 1, float32(i), role.up, role.down, 1
			if role.backward {
				t.Way = -1
			}
			if role.iterated || role.down > 0 {
				t.Keep = iteratedKeep
			}
			if role.down > 0 {
				t.Loop, loops = loops, loops+1
			}
		}
	}
	s.state.Batch.Last = int32(len(s.links) - 1)
	spmd.Set(m, &s.state.Chains, c.starts)
	if c.trees > 0 {
		trees := c.rounds[c.trees]
		spmd.Grow(m, &s.state.Branches, int(c.starts[trees]), 0)
		spmd.Grow(m, &s.state.Nodes, int(c.starts[trees]+trees), 0)
		spmd.Grow(m, &s.state.Loops, int(loops), 0)
	}
	if dev.OpenCL && m.OnDevice() {
		spmd.Set(m, &s.state.Links, s.links)
		spmd.Grow(m, &s.state.Blocks, len(s.links), 0)
		s.layOutGroups()
	} else {
		s.state.Links = s.links
		s.layOutBands()
	}
}

func (s *stepper) eachBody(k *spmd.Kernel[impulse.State]) {
	spmd.Run(&s.machine, program(&s.machine.Call), k, s.state, s.nBodies, taskItems)
}

// eachChain runs a kernel on a range of the chains or trees of one round.
func (s *stepper) eachChain(k *spmd.Kernel[impulse.State], first, end int32) {
	if first < end {
		s.state.Round.First = first
		task := max(1, taskLinks*int64(end-first)/int64(s.chains.starts[end]-s.chains.starts[first]))
		spmd.Run(&s.machine, program(&s.machine.Call), k, s.state, int(end-first), int(task))
	}
}

// passJoints runs one kernel on the trees, and another on the chains. After the last, the links have their
// impulses.
func (s *stepper) passJoints(trees, blocks *spmd.Kernel[impulse.State], last bool) {
	for i := range s.chains.trees {
		s.eachChain(trees, s.chains.rounds[i], s.chains.rounds[i+1])
	}
	if dev.OpenCL && s.machine.OnDevice() {
		s.eachGroup(blocks)
	} else {
		s.eachBand(blocks, last)
	}
}

func (s *stepper) solveJoints(round impulse.Round, last bool) {
	s.state.Round = round
	s.passJoints(kernel.SolveTree, kernel.SolveChain, last)
}

// advance solves the constraints, once the bodies have begun. The caller then ends their step.
//
// Passes in one direction always leave the same corner of a box with too much of the load, and that keeps a tall stack
// swaying. So half of each kind go backward.
func (s *stepper) advance(contacts sweeper) {
	s.state.Batch.Spare = int32(s.nBodies)
	if dev.OpenCL && s.machine.OnDevice() && s.advanceChainsAlone() {
		return
	}
	s.passJoints(kernel.StiffenChain, kernel.StiffenChain, false)
	s.passJoints(kernel.WarmTree, kernel.WarmChain, false)
	contacts.sweep(pass{kind: warmPass})
	if s.subSteps == 0 {
		s.iterate(contacts)
	}
	for i := range s.subSteps {
		if i > 0 {
			s.eachMotion(kernel.WarmBody)
		}
		s.passJoints(kernel.FactorTree, kernel.FactorChain, false)
		s.solveJoints(impulse.Round{Recovery: 1}, false)
		contacts.sweep(pass{kind: solvePass, backward: i%2 == 1})
		s.eachMotion(kernel.MoveBody)
		s.state.Rules.Elapsed = float32(i+1) * s.state.Rules.Time
		s.solveJoints(impulse.Round{Ends: 1}, i+1 == s.subSteps)
		contacts.sweep(pass{kind: relaxPass, backward: i%2 == 0, last: i+1 == s.subSteps})
	}
}

// iterate solves for the velocities alone.
func (s *stepper) iterate(contacts sweeper) {
	n := s.options.Iterations
	if len(s.schedule.order) == 0 && len(s.chains.rounds) <= 2 {
		n = min(n, 2) // nothing disturbs the chains, so one pass solves them and another removes its rounding
	}
	if s.machine.OnDevice() && len(s.links) == 0 && s.schedule.repeatable(n) {
		contacts.sweep(pass{kind: solvePass, repeats: n - n/2 - 1})
		contacts.sweep(pass{kind: solvePass, backward: true, last: true, repeats: n/2 - 1})
		return
	}
	s.passJoints(kernel.FactorTree, kernel.FactorChain, false)
	for i := range n {
		round := impulse.Round{Recovery: 1}
		if i+1 == n {
			round.Ends = 1
		}
		s.solveJoints(round, i+1 == n)
		contacts.sweep(pass{kind: solvePass, backward: i >= n-n/2, last: i+1 == n})
	}
}
