// Package parallel spreads tasks over goroutines without allocating.
//
// Consecutive calls of [For] are cheap enough to serve as barriers: a helper goroutine spins for the next job for
// about 100 µs before it exits. A job is a struct, not a closure, because a closure would allocate on every call.
package parallel

import "reflect"

// A Job is a set of independent tasks.
type Job interface {
	// Run does one task. No two calls of one For run at the same time with the same worker,
	// so worker may index scratch memory.
	Run(worker, task int)
}

// For calls job.Run once for each task in [0, tasks), and returns when all have finished.
//
// Workers are numbered from 0, which is the caller, to below min(workers, tasks); with one, no goroutine starts.
// Each begins on its own contiguous share, so that equal calls find their data in the same core's cache, and then
// takes what is left of the others'. Any worker may end up running every task: tasks must not wait for one another.
//
// For is safe for concurrent and nested use. If a task panics, the tasks not yet begun are dropped, and the panic
// continues in the caller once the running ones have finished.
func For[J Job](workers, tasks int, job J) {
	if workers <= 1 || tasks <= 1 {
		for task := range tasks {
			job.Run(0, task)
		}
		return
	}
	t := hire()
	key := reflect.TypeFor[J]()
	b, ok := t.boxes[key].(*box[J])
	if !ok {
		b = new(box[J])
		t.boxes[key] = b
	}
	b.job = job
	t.run(min(workers, tasks), tasks, b)
}

// Between runs f, the serial work between two calls of [For], and keeps the first one's helpers spinning meanwhile, for
// about 2 ms at most. The runtime wakes threads one after another, so sixteen can take a millisecond to come back.
func Between(workers int, f func()) {
	if workers > 1 {
		t := hire()
		t.running.Store(true)
		defer t.dismiss()
		defer t.running.Store(false)
	}
	f()
}

// A box is the place on the heap where helpers find a job. A team keeps one for each type of job.
type box[J Job] struct{ job J }

func (b *box[J]) Run(worker, task int) { b.job.Run(worker, task) }
func (b *box[J]) empty()               { *b = box[J]{} }

type boxed interface {
	Job
	empty() // lets go of the caller's data
}

// Split cuts [0, n) into parts ranges and returns range i. Every bound but n itself is a multiple of align, and the
// ranges differ in length by at most align. Some are empty when n is short.
func Split(n, parts, i, align int) (lo, hi int) {
	align = max(align, 1)
	units := n / align
	if n%align != 0 {
		units++
	}
	// The last ranges take the spare units, since the very last unit may be short.
	each, plain := units/parts, parts-units%parts
	bound := func(i int) int {
		unit := i*each + max(i-plain, 0)
		if unit >= units {
			return n
		}
		return unit * align
	}
	return bound(i), bound(i + 1)
}

// Workers returns how many workers a job pays for: one for each grain of work, at most limit and at least 1.
func Workers(limit int, work, grain int64) int {
	if limit <= 1 || work>>1 < grain {
		return 1
	}
	return int(max(1, min(int64(limit), work/max(grain, 1))))
}
