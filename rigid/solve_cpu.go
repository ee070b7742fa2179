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
	taskPlaces  = 64   // constraints for one kernel call: 10 KB, which stay in the first cache between kernels
	taskItems   = 1024 // bodies or constraints in a task of the other phases
	workerGrain = 2000 // constraints that pay for a worker
	spareStride = 4    // motions between the tasks' spare ones: a pair of cache lines
)

// A phase is one kind of work, for tasks that do not depend on one another.
type phase int

const (
	beginBodies phase = iota
	listEnds
	placeConstraints
	prepareBatch
	relaxBatch
	finishBatch
	endBodies
)

// A job is a phase over a range of bodies, constraints or places. The end of each parallel.For is the barrier between
// stages. It waits only for tasks that have begun, so a worker without a core holds nobody up.
type job struct {
	world
	isa              machine.ISA
	phase            phase
	first, end, size int  // the range, and a task's share of it
	byTrack          bool // the range is of tracks, one to a task
	backward         bool // a sweep runs from the last batch to the first
}

func (w *world) stepCPU(call *dev.Call) {
	bodies, constraints, plan := len(w.bodies), len(w.contacts)+len(w.joints), &w.schedule
	if bodies+constraints >= 2*workerGrain {
		call.RefreshWorkers()
	}
	workers := parallel.Workers(call.CPU.Workers, int64(bodies+constraints), workerGrain)
	j, lanes := job{world: *w, isa: call.CPU.ISA}, kernel.Lanes(call.CPU.ISA)

	// Each task of a stage has a spare motion, and at worst each constraint has a bundle to itself.
	resize(call, &w.motions, bodies+spareStride*(2+constraints*lanes/taskPlaces))
	resize(call, &w.frames, bodies)
	if !resize(call, &plan.ends, constraints) {
		return
	}
	w.faulty.Store(false)
	j.run(workers, beginBodies, 0, bodies, taskItems)
	j.run(workers, listEnds, 0, constraints, taskItems)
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

// sweep takes a phase through every batch.
func (j *job) sweep(workers int, p phase) {
	for i := range j.schedule.stages {
		stage := j.schedule.stage(i, j.backward)
		if stage.split {
			first, end := j.schedule.span(stage.first)
			j.run(workers, p, first, end, taskPlaces)
		} else {
			j.phase, j.first, j.byTrack = p, stage.first, true
			parallel.For(workers, stage.end-stage.first, *j)
		}
	}
}

func (j *job) run(workers int, p phase, first, end, size int) {
	j.phase, j.first, j.end, j.size, j.byTrack = p, first, end, size, false
	parallel.For(workers, mem.CeilDiv(end-first, size), *j)
}

func (j job) Run(_, task int) {
	if !j.byTrack {
		first := j.first + task*j.size
		j.do(task, first, min(first+j.size, j.end))
		return
	}
	first, end := j.schedule.span(j.first + task)
	for ; j.backward && first < end; end -= taskPlaces {
		j.do(task, max(first, end-taskPlaces), end)
	}
	for ; first < end; first += taskPlaces {
		j.do(task, first, min(first+taskPlaces, end))
	}
}

func (j *job) do(task, first, end int) {
	switch j.phase {
	case beginBodies:
		j.begin(first, end)
	case listEnds:
		j.list(first, end)
	case placeConstraints:
		j.schedule.place(first, end)
	case prepareBatch:
		j.fetch(end, min(end+taskPlaces, len(j.schedule.order)))
		j.prepare(first, end, len(j.bodies)+spareStride*(task+1))
		kernel.Warm(j.isa, j.between(first, end), &j.motions[0])
	case relaxBatch:
		j.relax(first, end)
	case finishBatch:
		j.fetch(first, end)
		j.relax(first, end)
		j.report(first, end)
	case endBodies:
		for i := first; i < end; i++ {
			j.bodies[i].end(&j.frames[i], &j.motions[i], j.travel)
		}
	}
}

func (j *job) relax(first, end int) {
	if j.backward {
		kernel.RelaxBack(j.isa, j.between(first, end), &j.motions[0])
	} else {
		kernel.Relax(j.isa, j.between(first, end), &j.motions[0])
	}
}

// fetch asks for the contacts at a range of places, which lie too far apart for the hardware to foresee.
func (j *job) fetch(first, end int) {
	if len(j.contacts) > 0 {
		kernel.Fetch(j.isa, j.schedule.order[first:end], (*impulse.Contact)(&j.contacts[0]), len(j.contacts)-1)
	}
}

// between returns the bundles that hold a range of places.
func (j *job) between(first, end int) []float32 {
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

// list checks constraints, and notes their bodies for the schedule.
func (j *job) list(first, end int) {
	bodies, frames, list := len(j.bodies), j.frames, j.schedule.ends
	for i := first; i < end; i++ {
		var e ends
		var fault string
		if i < len(j.contacts) {
			c := &j.contacts[i]
			e, fault = ends{c.A, c.B}, c.fault(bodies)
		} else {
			c := &j.joints[i-len(j.contacts)]
			e, fault = ends{c.A, c.B}, c.fault(bodies)
		}
		if fault != "" {
			j.faulty.Store(true)
			return
		}
		list[i] = ends{frames[e.a].Slot(e.a, bodies), frames[e.b].Slot(e.b, bodies)}
	}
}

// prepare treats every place as a contact, a vector at a time, and then corrects those of joints and padding.
func (j *job) prepare(first, end, spare int) {
	order, bundles := j.schedule.order[first:end], j.between(first, end)
	j.motions[spare] = impulse.Motion{}
	if len(j.contacts) > 0 {
		kernel.Prepare(j.isa, bundles, order, (*impulse.Contact)(&j.contacts[0]), len(j.contacts)-1, &j.frames[0], &j.rules, spare)
	}
	for place, id := range order {
		if int(id) < len(j.contacts) {
			continue
		}
		c := impulse.Constraint{A: int32(spare), B: int32(spare)}
		if id != padding {
			joint := &j.joints[int(id)-len(j.contacts)]
			joint.prepare(&c, j.bodies, j.frames, &j.rules)
			c.A, c.B = j.frames[joint.A].Slot(joint.A, spare), j.frames[joint.B].Slot(joint.B, spare)
		}
		kernel.Put(j.isa, bundles, place, &c)
	}
}

// report hands the impulses back.
func (j *job) report(first, end int) {
	var totals [taskPlaces]kernel.Total
	kernel.Totals(j.isa, &totals[0], j.between(first, end))
	for place, id := range j.schedule.order[first:end] {
		if int(id) < len(j.contacts) {
			j.contacts[id].Impulse = totals[place].Vec3
		} else if id != padding {
			j.joints[int(id)-len(j.contacts)].Impulse = totals[place].Vec3
		}
	}
}
