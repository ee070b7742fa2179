package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
)

const (
	taskItems   = 256  // bodies or constraints in a task
	workerGrain = 2000 // bodies and contacts that justify one more worker
	jointWeight = 3    // contacts that take as long as a joint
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

func (s *stepper) eachBody(k *spmd.Kernel[impulse.State]) {
	spmd.Run(&s.machine, program(&s.machine.Call), k, s.state, s.nBodies, taskItems)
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
	s.passJoints(stiffenLinks, false)
	s.passJoints(warmLinks, false)
	contacts.sweep(pass{kind: warmPass})
	if s.subSteps == 0 {
		s.iterate(contacts)
	}
	for i := range s.subSteps {
		if i > 0 {
			s.eachMotion(kernel.WarmBody)
		}
		s.solveJoints(factorPhases, impulse.Round{Recovery: 1}, false)
		contacts.sweep(pass{kind: solvePass, backward: i%2 == 1})
		s.eachMotion(kernel.MoveBody)
		s.state.Rules.Elapsed = float32(i+1) * s.state.Rules.Time
		s.solveJoints(0, impulse.Round{Ends: 1, Moved: s.state.Rules.Time}, i+1 == s.subSteps)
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
	for i, before := 0, factorPhases; i < n; i, before = i+1, 0 {
		round := impulse.Round{Recovery: 1}
		if i+1 == n {
			round.Ends = 1
		}
		s.solveJoints(before, round, i+1 == n)
		contacts.sweep(pass{kind: solvePass, backward: i >= n-n/2, last: i+1 == n})
	}
}
