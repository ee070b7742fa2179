// Package parallel is the library's thread pool. It runs parallel loops on goroutines without allocating.
//
// [For] is a fork-join loop with work stealing, which team.go implements on the goroutines of pool.go. Consecutive
// calls are cheap enough to serve as barriers, because a helper goroutine spins for about 100 µs, waiting for the next
// job, before it exits. A job is a struct, not a closure, because a closure would allocate on every call.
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
// Each begins on its own contiguous range of tasks, so that repeated calls find their data in the same core's cache,
// and then steals tasks from the other ranges. Any worker may end up running every task, so tasks must not wait for
// one another.
//
// For is safe for concurrent and nested use, and all calls share the cores. If a task panics, the tasks not yet begun are dropped, and the panic
// continues in the caller once the running ones have finished.
func For[J Job](workers, tasks int, job J) {
	if workers <= 1 || tasks <= 1 {
		for task := range tasks {
			job.Run(0, task)
		}
		return
	}
	t := getTeam()
	key := reflect.TypeFor[J]()
	stored, ok := t.jobCopies[key].(*jobCopy[J])
	if !ok {
		stored = new(jobCopy[J])
		t.jobCopies[key] = stored
	}
	stored.job = job
	t.run(min(workers, tasks), tasks, stored)
}

// Between runs f, the serial work between two calls of [For], and keeps the first call's helpers spinning meanwhile,
// for about 2 ms at most. The runtime wakes threads one after another, so waking sixteen can take a millisecond.
func Between(workers int, f func()) {
	if workers > 1 {
		pool.callers.Add(1)
		defer pool.callers.Add(-1)
	}
	f()
}

// A jobCopy holds a copy of a job on the heap, where helpers can read it. A team keeps one for each type of job and
// reuses it, because converting the job itself to an interface would allocate on every call.
type jobCopy[J Job] struct{ job J }

func (stored *jobCopy[J]) Run(worker, task int) { stored.job.Run(worker, task) }
func (stored *jobCopy[J]) reset()               { *stored = jobCopy[J]{} }

// A storedJob is a jobCopy of any type.
type storedJob interface {
	Job
	reset() // drops the references to the caller's data
}

// Split cuts [0, n) into parts ranges and returns range i. Every bound but n itself is a multiple of align, and the
// ranges differ in length by at most align. Some are empty when n is short.
func Split(n, parts, i, align int) (lo, hi int) {
	align = max(align, 1)
	units := n / align
	if n%align != 0 {
		units++
	}
	// The last ranges get one unit more than the others, since the very last unit may be short.
	unitsPerPart, smallerParts := units/parts, parts-units%parts
	bound := func(i int) int {
		unit := i*unitsPerPart + max(i-smallerParts, 0)
		if unit >= units {
			return n
		}
		return unit * align
	}
	return bound(i), bound(i + 1)
}

// Workers returns how many workers to use: work/grain, but at most limit and at least 1. The grain is the least
// amount of work that is worth the cost of one more worker.
func Workers(limit int, work, grain int64) int {
	if limit <= 1 || work>>1 < grain {
		return 1
	}
	return int(max(1, min(int64(limit), work/max(grain, 1))))
}

// ManyWorkers is [Workers] for a call that is a single short loop, or a few. The grain is the work of about 10 µs, and
// the share is the least work that is worth a helper which is already spinning. It returns a worker for each share, up
// to limit, except that it returns 1:
//
//   - for under four shares, since the second worker costs the most: it takes the data out of one core's cache;
//   - for under wakeGrains grains, which end about when a thread has woken, if such calls are rare or other calls have
//     the cores.
//
// So the answer depends on timing. Ask once for a loop and its scratch memory, and let no result depend on it.
func ManyWorkers(limit int, work, grain, share int64) int {
	if Workers(limit, work, 2*share) == 1 || work/wakeGrains < grain && (coresAreTaken() || !shortCallsAreFrequent()) {
		return 1
	}
	return Workers(limit, work, share)
}
