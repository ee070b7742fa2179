package rigid

import (
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

const (
	maxChainGroup  = 256 // links in a work-group; the registers of a compute unit hold no more blocks
	maxChainPasses = 256 // in one launch, since a long launch resets a mobile GPU
)

// A script is the passes of one launch: the phases of the first, and of the odd and even ones after it.
type script struct {
	passes           int32
	first, odd, even phases
	rounds           [2]impulse.Round // of the even and the odd passes
}

// A handover is a work-item's local memory in chains.cl.
type handover [21]float32

// chainGroups lay out the chains for a device.
type chainGroups struct {
	size         int // of a work-group
	list, device []chainGroup
	rounds       []groupRound
}

// A chainGroup is the links of a work-group: whole chains of one round.
type chainGroup struct{ first, end, longest int32 }

type groupRound struct {
	long, short int32 // the first chain, and the first that fits a work-group
	first, end  int   // groups
}

func (s *stepper) chainKernel() *opencl.Kernel {
	return opencl.Build[float32](s.machine.CL, program(&s.machine.Call), "run_chains")
}

func (s *stepper) layOutGroups() {
	m, c, g := &s.machine, &s.chains, &s.groups
	if g.list, g.rounds = g.list[:0], g.rounds[:0]; len(c.rounds) <= c.trees+1 || !m.OK() {
		return
	}
	length := func(chain int32) int32 { return c.starts[chain+1] - c.starts[chain] }
	g.size = groupSize
	for _, first := range c.rounds[c.trees : len(c.rounds)-1] {
		for g.size < min(int(length(first)), maxChainGroup) && 2*g.size*mem.SizeOf[handover]() <= m.CL.Info().LocalMemory {
			g.size *= 2
		}
	}
	g.size = s.chainKernel().Group(g.size)
	for i := c.trees + 1; i < len(c.rounds); i++ {
		r := groupRound{long: c.rounds[i-1], short: c.rounds[i-1], first: len(g.list)}
		for chain := r.long; chain < c.rounds[i]; chain++ {
			switch end := c.starts[chain+1]; {
			case int(length(chain)) > g.size:
				r.short++
			case len(g.list) > r.first && int(end-last(g.list).first) <= g.size:
				g.list[len(g.list)-1].end = end
			default:
				g.list = append(g.list, chainGroup{c.starts[chain], end, length(chain)})
			}
		}
		r.end = len(g.list)
		g.rounds = append(g.rounds, r)
	}
	spmd.Set(m, &g.device, g.list)
}

// eachGroup takes the chains through some phases on a device.
func (s *stepper) eachGroup(what phases) {
	for _, r := range s.groups.rounds {
		for _, k := range jointKernels {
			if what&k.phases != 0 {
				s.eachChain(k.chain, r.long, r.short)
			}
		}
		s.runScript(r, script{passes: 1, first: what, rounds: [2]impulse.Round{s.state.Round}})
	}
}

// advanceChainsAlone is advance in one launch, if nothing couples the work-groups. It reports whether that is so.
func (s *stepper) advanceChainsAlone() bool {
	rounds := s.groups.rounds
	if len(s.schedule.order) > 0 || s.chains.trees > 0 || len(rounds) != 1 || rounds[0].long < rounds[0].short || 2*s.subSteps > maxChainPasses {
		return false
	}
	const start = stiffenLinks | warmLinks | factorPhases | solvePhases
	if s.subSteps == 0 {
		s.runScript(rounds[0], script{passes: 2, first: start, odd: solvePhases, rounds: [2]impulse.Round{{Recovery: 1}, {Recovery: 1, Ends: 1}}})
		return true
	}
	s.eachBody(kernel.CoastBody)
	s.runScript(rounds[0], script{
		passes: int32(2 * s.subSteps), first: rewindBodies | start | moveBodies, odd: solvePhases, even: warmBodies | factorPhases | solvePhases | moveBodies,
		rounds: [2]impulse.Round{{Recovery: 1}, {Ends: 1, Moved: s.state.Rules.Time}},
	})
	s.state.Rules.Elapsed = float32(s.subSteps) * s.state.Rules.Time
	return true
}

func (s *stepper) runScript(r groupRound, what script) {
	m, g, state := &s.machine, &s.groups, s.state
	cost := opencl.Cost{Ops: itemCost.Ops * float64(g.size) * float64(what.passes), Bytes: itemCost.Bytes * float64(what.passes)}
	m.CL.Launch(s.chainKernel(), opencl.Grid1((r.end-r.first)*g.size, g.size).Costing(cost), opencl.Value(what), opencl.Value(state.Rules),
		opencl.Value(state.Batch), spmd.ArgAt(m, &g.device, r.first), spmd.Arg(m, &state.Links), spmd.Arg(m, &state.Bodies), spmd.Arg(m, &state.Frames),
		spmd.Arg(m, &state.Motions), spmd.Arg(m, &state.Previous), spmd.Arg(m, &state.Shifts), spmd.Arg(m, &state.Blocks), opencl.Local[handover](g.size))
}
