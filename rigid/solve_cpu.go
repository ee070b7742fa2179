package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	callConstraints = 64   // constraints in one kernel call: 10 KB, which stay in the L1 cache between kernels
	taskItems       = 1024 // bodies or constraints in a task of the other phases
	workerGrain     = 2000 // constraints that justify one more worker
	dummyStride     = 4    // motions between the dummy motions of two tasks: two cache lines, against false sharing
)

// A phase is one kind of work, for tasks that do not depend on one another.
type phase int

const (
	beginBodies phase = iota
	listBodyPairs
	placeConstraints
	prepareBatch
	relaxBatch
	finishBatch
	endBodies
)

// A job runs a phase over a range of bodies, constraints or positions in the schedule's order. The end of each
// parallel.For is the barrier between stages. It waits only for tasks that have begun, so a worker without a core
// delays no other.
type job struct {
	world
	isa              machine.ISA
	phase            phase
	first, end, size int  // the range, and a task's share of it
	bySequence       bool // the range is of sequences, one to a task
	backward         bool // a sweep runs from the last batch to the first
}

func (w *world) stepCPU(call *dev.Call) {
	bodies, constraints, plan := len(w.bodies), len(w.contacts)+len(w.joints), &w.schedule
	if bodies+constraints >= 2*workerGrain {
		call.RefreshWorkers()
	}
	workers := parallel.Workers(call.CPU.Workers, int64(bodies+constraints), workerGrain)
	j, lanes := job{world: *w, isa: call.CPU.ISA}, kernel.Lanes(call.CPU.ISA)

	// Each task of a stage has a dummy motion, which stands for static bodies and padding. At worst, each constraint
	// is alone in its vector.
	resize(call, &w.motions, bodies+dummyStride*(2+constraints*lanes/callConstraints))
	resize(call, &w.frames, bodies)
	if !resize(call, &plan.pairs, constraints) {
		return
	}
	w.faulty.Store(false)
	j.run(workers, beginBodies, 0, bodies, taskItems)
	j.run(workers, listBodyPairs, 0, constraints, taskItems)
	if w.faulty.Load() {
		w.check(call)
		return
	}
	if !plan.plan(call, workers, bodies, lanes) || !resize(call, &w.bundles, call.Size("the constraints", len(plan.order), kernel.Words)) {
		return
	}
	j.run(workers, placeConstraints, 0, constraints, taskItems)
	j.sweep(workers, prepareBatch)
	for i := range w.options.Iterations - 1 {
		j.sweep(workers, relaxBatch)
		j.backward = i+1 >= w.options.forward()
	}
	j.sweep(workers, finishBatch)
	j.run(workers, endBodies, 0, bodies, taskItems)
}

// sweep runs a phase on every batch, stage by stage.
func (j *job) sweep(workers int, p phase) {
	for i := range j.schedule.stages {
		stage := j.schedule.stage(i, j.backward)
		if stage.split {
			first, end := j.schedule.span(stage.first)
			j.run(workers, p, first, end, callConstraints)
		} else {
			j.phase, j.first, j.bySequence = p, stage.first, true
			parallel.For(workers, stage.end-stage.first, *j)
		}
	}
}

func (j *job) run(workers int, p phase, first, end, size int) {
	j.phase, j.first, j.end, j.size, j.bySequence = p, first, end, size, false
	parallel.For(workers, mem.CeilDiv(end-first, size), *j)
}

func (j job) Run(_, task int) {
	if !j.bySequence {
		first := j.first + task*j.size
		j.do(task, first, min(first+j.size, j.end))
		return
	}
	first, end := j.schedule.span(j.first + task)
	for ; j.backward && first < end; end -= callConstraints {
		j.do(task, max(first, end-callConstraints), end)
	}
	for ; first < end; first += callConstraints {
		j.do(task, first, min(first+callConstraints, end))
	}
}

func (j *job) do(task, first, end int) {
	switch j.phase {
	case beginBodies:
		j.begin(first, end)
	case listBodyPairs:
		j.listPairs(first, end)
	case placeConstraints:
		j.schedule.place(first, end)
	case prepareBatch:
		j.prefetch(end, min(end+callConstraints, len(j.schedule.order)))
		j.prepare(first, end, len(j.bodies)+dummyStride*(task+1))
		kernel.Warm(j.isa, j.bundlesAt(first, end), &j.motions[0])
	case relaxBatch:
		j.relax(first, end)
	case finishBatch:
		j.prefetch(first, end)
		j.relax(first, end)
		j.storeImpulses(first, end)
	case endBodies:
		for i := first; i < end; i++ {
			j.bodies[i].end(&j.frames[i], &j.motions[i], j.travel)
		}
	}
}

func (j *job) relax(first, end int) {
	if j.backward {
		kernel.RelaxBack(j.isa, j.bundlesAt(first, end), &j.motions[0])
	} else {
		kernel.Relax(j.isa, j.bundlesAt(first, end), &j.motions[0])
	}
}

// prefetch prefetches the contacts at a range of positions, which are too scattered for the hardware prefetcher.
func (j *job) prefetch(first, end int) {
	if len(j.contacts) > 0 {
		kernel.Fetch(j.isa, j.schedule.order[first:end], (*impulse.Contact)(&j.contacts[0]), len(j.contacts)-1)
	}
}

// bundlesAt returns the bundles that hold a range of positions. A bundle is one vector of constraints, stored as a
// structure of arrays.
func (j *job) bundlesAt(first, end int) []float32 {
	return j.bundles[first*kernel.Words : end*kernel.Words]
}

func (j *job) begin(first, end int) {
	for i := first; i < end; i++ {
		if j.bodies[i].fault() != "" {
			j.faulty.Store(true)
		}
		j.bodies[i].begin(&j.frames[i], &j.motions[i], j.rules.Fall)
	}
}

// listPairs checks constraints, and records their bodies for the colouring.
func (j *job) listPairs(first, end int) {
	bodies, frames, pairs := len(j.bodies), j.frames, j.schedule.pairs
	for i := first; i < end; i++ {
		var e bodyPair
		var fault string
		if i < len(j.contacts) {
			c := &j.contacts[i]
			e, fault = bodyPair{c.A, c.B}, c.fault(bodies)
		} else {
			c := &j.joints[i-len(j.contacts)]
			e, fault = bodyPair{c.A, c.B}, c.fault(bodies)
		}
		if fault != "" {
			j.faulty.Store(true)
			return
		}
		pairs[i] = bodyPair{frames[e.a].Slot(e.a, bodies), frames[e.b].Slot(e.b, bodies)}
	}
}

// prepare treats every position as a contact, a vector at a time, and then corrects those of joints and padding.
func (j *job) prepare(first, end, dummy int) {
	order, bundles := j.schedule.order[first:end], j.bundlesAt(first, end)
	j.motions[dummy] = impulse.Motion{}
	if len(j.contacts) > 0 {
		kernel.Prepare(j.isa, bundles, order, (*impulse.Contact)(&j.contacts[0]), len(j.contacts)-1, &j.frames[0], &j.rules, dummy)
	}
	for place, id := range order {
		if int(id) < len(j.contacts) {
			continue
		}
		c := impulse.Constraint{A: int32(dummy), B: int32(dummy)}
		if id != padding {
			joint := &j.joints[int(id)-len(j.contacts)]
			joint.prepare(&c, j.bodies, j.frames, &j.rules)
			c.A, c.B = j.frames[joint.A].Slot(joint.A, dummy), j.frames[joint.B].Slot(joint.B, dummy)
		}
		kernel.Put(j.isa, bundles, place, &c)
	}
}

// storeImpulses writes the accumulated impulses to the user's contacts and joints.
func (j *job) storeImpulses(first, end int) {
	var totals [callConstraints]kernel.Total
	kernel.Totals(j.isa, &totals[0], j.bundlesAt(first, end))
	for place, id := range j.schedule.order[first:end] {
		if int(id) < len(j.contacts) {
			j.contacts[id].Impulse = totals[place].Vec3
		} else if id != padding {
			j.joints[int(id)-len(j.contacts)].Impulse = totals[place].Vec3
		}
	}
}
