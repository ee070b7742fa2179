package rigid

import (
	"unsafe"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// Sizes and offsets, in words.
const (
	contactWords = int(unsafe.Sizeof(Contact{}) / 4)
	pointWords   = int(unsafe.Sizeof(impulse.Point{}) / 4)
	totalWord    = int(unsafe.Offsetof(impulse.Point{}.Total) / 4)
)

// stepHost is the step on the CPU and naive backends.
func (s *Solver) stepHost() {
	m := &s.machine
	if resize(&m.Call, &s.list, len(s.contacts)+len(s.joints)); !s.reserveHost() {
		return
	}
	s.faulty.Store(false)
	parallel.For(m.Workers, mem.CeilDiv(len(s.bodies), taskItems), beginJob{s})
	parallel.For(m.Workers, mem.CeilDiv(len(s.contacts)+len(s.joints), taskItems), listJob{s})
	if s.faulty.Load() {
		s.check(&m.Call)
		return
	}
	s.schedule.pairs = s.list[:len(s.contacts)]
	if s.planChains(s.list[len(s.contacts):]); s.planHost(pointWords) {
		parallel.For(m.Workers, mem.CeilDiv(len(s.links), taskItems), linkJob{s, false})
		s.advance(hostPoints{s})
		s.eachBody(kernel.EndBody)
		parallel.For(m.Workers, mem.CeilDiv(len(s.links), taskItems), linkJob{s, true})
	}
}

// A linkJob copies the joints to their links, or the links' impulses back.
type linkJob struct {
	*Solver
	back bool
}

func (j linkJob) Run(_, task int) {
	for i := task * taskItems; i < min((task+1)*taskItems, len(j.links)); i++ {
		if t := &j.links[i].Tie; j.back {
			j.joints[t.ID].Impulse = t.Impulse
		} else {
			j.joints[t.ID].tie(t, t.ID)
		}
	}
}

// A beginJob checks bodies and sets them up.
type beginJob struct{ *Solver }

func (j beginJob) Run(_, task int) {
	for i := task * taskItems; i < min((task+1)*taskItems, len(j.bodies)); i++ {
		if j.bodies[i].fault() != "" {
			j.faulty.Store(true)
		}
		j.state.BeginBody(int32(i))
	}
}

// A listJob checks the contacts and then the joints, and records their bodies.
type listJob struct{ *Solver }

func (j listJob) Run(_, task int) {
	bodies, contacts, frames := len(j.bodies), len(j.contacts), j.state.Frames
	for i := task * taskItems; i < min((task+1)*taskItems, contacts+len(j.joints)); i++ {
		if i < contacts {
			if c := &j.contacts[i]; c.fault(bodies) == "" {
				j.list[i] = bodyPair{slot(frames, c.A, bodies), slot(frames, c.B, bodies)}
				continue
			}
		} else if c := &j.joints[i-contacts]; c.fault(bodies) == "" {
			j.list[i] = bodyPair{slot(frames, c.A, bodies), slot(frames, c.B, bodies)}
			continue
		}
		j.faulty.Store(true)
	}
}

// hostPoints are a solver's contacts on the host.
type hostPoints struct{ *Solver }

func (h hostPoints) sweep(p pass) { h.sweepHost(h, p) }

func (h hostPoints) visit(p pass, first, end int, spare int32) {
	isa, state, bundles := h.isa(), h.state, h.bundles[first*pointWords:end*pointWords]
	if p.last {
		h.prefetch(first, end)
	}
	switch {
	case p.kind == warmPass:
		h.prefetch(end, min(end+callConstraints, len(h.schedule.order)))
		h.number(first, end, pointWords)
		batch := impulse.Batch{Last: int32(len(h.contacts) - 1), Spare: spare}
		kernel.PreparePoint(isa, bundles, mem.Cast[impulse.Contact](h.contacts), state.Frames, &batch, &state.Rules)
		kernel.WarmPoint(isa, bundles, state.Motions)
	case p.kind == relaxPass && p.backward:
		kernel.RelaxPointBack(isa, bundles, state.Motions, state.Shifts, &state.Rules)
	case p.kind == relaxPass:
		kernel.RelaxPoint(isa, bundles, state.Motions, state.Shifts, &state.Rules)
	case h.machine.Kind == dev.Naive:
		solveNaive(mem.Cast[impulse.Point](bundles), state.Motions, &state.Rules, p.backward)
	case p.backward:
		kernel.SolvePointBack(isa, bundles, state.Motions, &state.Rules)
	default:
		kernel.SolvePoint(isa, bundles, state.Motions, &state.Rules)
	}
	if p.last {
		if p.kind != relaxPass {
			kernel.FinishPoint(isa, bundles, &state.Rules)
		}
		h.storeImpulses(first, end)
	}
}

// prefetch prefetches the contacts at a range of positions, which are too scattered for the hardware prefetcher.
func (h hostPoints) prefetch(first, end int) {
	kernel.Fetch(h.isa(), h.schedule.order[first:end], mem.Cast[float32](h.contacts), contactWords, len(h.contacts)-1)
}

func (h hostPoints) storeImpulses(first, end int) {
	for lanes := kernel.BundleLanes(h.isa()); first < end; first += lanes {
		total := h.bundles[first*pointWords+totalWord*lanes:]
		for i, id := range h.schedule.order[first:][:lanes] {
			if id != padding {
				h.contacts[id].Impulse = geom.V(total[i], total[lanes+i], total[2*lanes+i])
			}
		}
	}
}
