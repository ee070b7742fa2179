package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	callConstraints = 64  // constraints in one kernel call: 12 to 24 KB, which stay in the L1 cache between kernels
	taskMotions     = 512 // bodies in a task of eachMotion
	spareStride     = 4   // motions between the spare motions of two workers: two cache lines, against false sharing
)

// A visitor runs a pass on a range of positions in the schedule's order. Spare is the worker's spare motion.
type visitor interface {
	visit(p pass, first, end int, spare int32)
}

// isa returns the instruction set of the host's kernels. The naive backend runs the Go that they are compiled from.
func (s *stepper) isa() machine.ISA {
	if s.machine.Kind == dev.Naive {
		return machine.Portable
	}
	return s.machine.CPU.ISA
}

// reserveHost is reserve with a spare motion for each worker, which stands for static bodies and padding.
func (s *stepper) reserveHost() bool {
	if spares := spareStride * (s.machine.Workers + 1); s.reserve(spares) {
		clear(s.state.Motions[s.nBodies:][:spares])
		clear(s.state.Shifts[s.nBodies:][:spares])
	}
	return s.machine.OK()
}

func (s *stepper) spare(worker int) int32 { return int32(s.nBodies + spareStride*(worker+1)) }

// planHost schedules the constraints whose bodies are in s.schedule.pairs, and makes room for them.
func (s *stepper) planHost(words int) bool {
	m, plan := &s.machine, &s.schedule
	if m.Kind == dev.Naive {
		plan.planInOrder(&m.Call)
	} else if plan.plan(&m.Call, m.Workers, s.nBodies, kernel.BundleLanes(s.isa())) {
		parallel.For(m.Workers, mem.CeilDiv(len(plan.pairs), taskItems), placeJob{plan})
	}
	return spmd.Grow(m, &s.bundles, m.Size("the constraints", len(plan.order), words), 0)
}

type placeJob struct{ *schedule }

func (j placeJob) Run(_, task int) { j.place(task*taskItems, min((task+1)*taskItems, len(j.pairs))) }

// sweepHost runs a pass on every batch, stage by stage. The end of each parallel.For is the barrier between stages. It
// waits only for tasks that have begun, so a worker without a core delays no other.
func (s *stepper) sweepHost(v visitor, p pass) {
	for i := range s.schedule.stages {
		j := sweepJob{s, v, p, s.schedule.stage(i, p.backward)}
		tasks := j.stage.end - j.stage.first
		if first, end := s.schedule.span(j.stage.first); j.stage.split {
			tasks = mem.CeilDiv(end-first, callConstraints)
		}
		if tasks == 1 {
			parallel.Between(s.machine.Workers, func() { j.Run(0, 0) })
		} else {
			parallel.For(s.machine.Workers, tasks, j)
		}
	}
}

// A sweepJob runs a pass on one stage. A task is a sequence, or a part of a large batch.
type sweepJob struct {
	*stepper
	visitor visitor
	pass    pass
	stage   stage
}

func (j sweepJob) Run(worker, task int) {
	spare := j.spare(worker)
	if j.stage.split {
		first, end := j.schedule.span(j.stage.first)
		first += task * callConstraints
		j.visitor.visit(j.pass, first, min(first+callConstraints, end), spare)
		return
	}
	first, end := j.schedule.span(j.stage.first + task)
	for ; j.pass.backward && first < end; end -= callConstraints {
		j.visitor.visit(j.pass, max(first, end-callConstraints), end, spare)
	}
	for ; first < end; first += callConstraints {
		j.visitor.visit(j.pass, first, min(first+callConstraints, end), spare)
	}
}

// number writes the IDs of the constraints at a range of positions, which are the first word of each.
func (s *stepper) number(first, end, words int) {
	lanes, bundles := kernel.BundleLanes(s.isa()), mem.Cast[int32](s.bundles)
	for ; first < end; first += lanes {
		copy(bundles[first*words:][:lanes], s.schedule.order[first:])
	}
}

// slot returns a body's index for the colouring.
func slot(frames []impulse.Frame, body int32, bodies int) int32 {
	if frames[body].InverseMass == 0 {
		return int32(bodies)
	}
	return body
}

// eachMotion runs WarmBody or MoveBody, which the CPU does on the motions' words.
func (s *stepper) eachMotion(k *spmd.Kernel[impulse.State]) {
	if s.machine.OnDevice() || s.isa() == machine.Portable {
		s.eachBody(k)
	} else if s.machine.OK() {
		parallel.For(s.machine.Workers, mem.CeilDiv(s.nBodies, taskMotions), motionJob{s, k})
	}
}

type motionJob struct {
	*stepper
	kernel *spmd.Kernel[impulse.State]
}

func (j motionJob) Run(_, task int) {
	words := func(all []impulse.Motion) []float32 {
		return mem.Cast[float32](all[task*taskMotions : min((task+1)*taskMotions, j.nBodies)])
	}
	if state := j.state; j.kernel == kernel.MoveBody {
		kernel.MoveMotions(j.isa(), words(state.Shifts), words(state.Motions), state.Rules.Time)
	} else {
		kernel.WarmMotions(j.isa(), words(state.Motions), words(state.Previous))
	}
}
