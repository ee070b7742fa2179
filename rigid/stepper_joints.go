package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
)

const (
	taskLinks = 64 // links in a task, on average

	// Chains and trees that share a body are solved in turn. A warm start sums the errors that this leaves, and so does
	// the recovery, and the two sums make an oscillation that grows. It decays if they start from only this share
	// of their impulses, as soft constraints do.
	iteratedKeep = 0.9
)

// phases are a set of the parts of a pass over the joints. Only chains.cl tells them all apart.
type phases int32

const (
	rewindBodies phases = 1 << iota
	stiffenLinks
	warmLinks
	warmBodies
	aimLinks
	coupleLinks
	eliminateLinks
	measureLinks
	forwardLinks
	backLinks
	applyLinks
	moveBodies

	factorPhases = aimLinks | coupleLinks | eliminateLinks
	solvePhases  = measureLinks | forwardLinks | backLinks | applyLinks
)

// jointKernels take a whole tree or chain through some phases.
var jointKernels = [...]struct {
	phases      phases
	tree, chain *spmd.Kernel[impulse.State]
}{
	{stiffenLinks, kernel.StiffenChain, kernel.StiffenChain},
	{warmLinks, kernel.WarmTree, kernel.WarmChain},
	{factorPhases, kernel.FactorTree, kernel.FactorChain},
	{solvePhases, kernel.SolveTree, kernel.SolveChain},
}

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

// eachChain runs a kernel on a range of the chains or trees of one round.
func (s *stepper) eachChain(k *spmd.Kernel[impulse.State], first, end int32) {
	if first < end {
		s.state.Round.First = first
		task := max(1, taskLinks*int64(end-first)/int64(s.chains.starts[end]-s.chains.starts[first]))
		spmd.Run(&s.machine, program(&s.machine.Call), k, s.state, int(end-first), int(task))
	}
}

// passJoints takes the trees and then the chains through some phases. After the last pass, the links have their impulses.
func (s *stepper) passJoints(what phases, last bool) {
	for i := range s.chains.trees {
		for _, k := range jointKernels {
			if what&k.phases != 0 {
				s.eachChain(k.tree, s.chains.rounds[i], s.chains.rounds[i+1])
			}
		}
	}
	if dev.OpenCL && s.machine.OnDevice() {
		s.eachGroup(what)
	} else {
		s.eachBand(what, last)
	}
}

// solveJoints solves the joints, once they have all been through the phases before. If there is only one round, a single
// pass does both.
func (s *stepper) solveJoints(before phases, round impulse.Round, last bool) {
	if before != 0 && len(s.chains.rounds) > 2 {
		s.passJoints(before, false)
		before = 0
	}
	s.state.Round = round
	s.passJoints(before|solvePhases, last)
}
