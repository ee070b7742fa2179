package parallel

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/throughput/throughput/internal/machine"
)

// One call of For goes through these steps:
//
//  1. getTeam takes an idle team, or makes one. Concurrent and nested calls each get their own.
//  2. run gives each worker a range of tasks, and offers all the workers but the first to free helpers. The first is
//     the caller, which offers the rest again between its tasks if too few helpers were free.
//  3. Every worker calls work: it runs its own range, and then steals from the others.
//  4. finish waits for the helpers that accepted, releases the team, and re-raises a helper's panic.

// maxIdleTeams bounds the free list. Further teams are left to the garbage collector.
const maxIdleTeams = 256

// A team is the state of one call of For.
type team struct {
	job       storedJob
	all       []*worker
	workers   []*worker // those of all that this call uses
	start     machine.Instant
	jobCopies map[reflect.Type]storedJob
	wake      chan struct{}           // a helper sends on it when it finishes in the state awaited
	failure   atomic.Pointer[failure] // the first one among the helpers
	_         [falseSharingPad]byte
	assigned  int // the workers that the caller or a helper has been given
}

// A failure records that a task ended its goroutine. The value is that of the panic, or nil for runtime.Goexit.
type failure struct{ value any }

// The states of a worker that has been offered to a helper.
const (
	pending uint32 = iota
	awaited        // pending, while the caller sleeps on wake
	done
)

// A worker is one share of a job. Its owner and thieves alike claim the next of its tasks by incrementing taken.
type worker struct {
	team       *team
	index      int
	helper     *helper
	state      atomic.Uint32
	taken      atomic.Int64
	first, len int64
	_          [falseSharingPad]byte
}

// idleTeams is the free list.
var idleTeams struct {
	sync.Mutex
	teams []*team
}

func getTeam() *team {
	idleTeams.Lock()
	defer idleTeams.Unlock()
	last := len(idleTeams.teams) - 1
	if last < 0 {
		return &team{jobCopies: map[reflect.Type]storedJob{}, wake: make(chan struct{}, 1)}
	}
	t := idleTeams.teams[last]
	idleTeams.teams = idleTeams.teams[:last]
	return t
}

func (t *team) release() {
	idleTeams.Lock()
	defer idleTeams.Unlock()
	if len(idleTeams.teams) < maxIdleTeams {
		idleTeams.teams = append(idleTeams.teams, t)
	}
}

// run runs a job to its end, with the caller as worker 0, and then releases t.
func (t *team) run(workers, tasks int, job storedJob) {
	if workers > int(pool.cores.Load()) {
		workers = min(workers, Cores())
	}
	for len(t.all) < workers {
		t.all = append(t.all, &worker{team: t, index: len(t.all)})
	}
	t.job, t.workers, t.start, t.assigned = job, t.all[:workers], machine.Now(), 1
	for i, w := range t.workers {
		lo, hi := Split(tasks, workers, i, 1)
		*w = worker{team: t, index: i, first: int64(lo), len: int64(hi - lo)}
	}
	pool.callers.Add(1)
	completed := false
	defer func() { t.finish(completed) }()
	t.offerWork()
	t.work(0)
	completed = true
}

// offerWork offers the workers that have no helper to those that are free. A lone caller always gives a helper the same worker.
func (t *team) offerWork() {
	before, anyStarted := t.assigned, false
	for i := 0; t.assigned < len(t.workers) && i < usableHelpers(); i++ {
		w, h := t.workers[t.assigned], &pool.helpers[i]
		if pool.callers.Load() > 1 && h.state.Load() == working { // a lone caller saves the cache miss
			continue
		}
		w.helper = h
		if free, started := h.offer(w); free {
			t.assigned++
			anyStarted = anyStarted || started
		}
	}
	if t.assigned > before {
		pool.offers.Add(1)
	}
	if anyStarted {
		// Go's scheduler keeps the newest goroutine in this thread's runnext slot, and other threads sleep before
		// they steal from there. An empty goroutine takes that slot, so that the last helper can start at once.
		go func() {}()
	}
}

// work runs the tasks in a worker's own range, and then steals what is left in the other ranges.
//
// Looking at a range costs a cache miss, and a range of n tasks has work for at most n thieves. So until shortLoop has
// passed, a helper stops after n+1 empty ranges in a row. The caller always looks at them all, so no task is missed.
func (t *team) work(index int) {
	workers, job := t.workers, t.job
	lastFound := 0
	for i := range workers {
		if index > 0 && int64(i-lastFound) == workers[index].len+2 && machine.Since(t.start) < shortLoop {
			return
		}
		owner := index + i
		if owner >= len(workers) {
			owner -= len(workers)
		}
		w := workers[owner]
		for w.taken.Load() < w.len {
			if n := w.taken.Add(1); n <= w.len {
				job.Run(index, int(w.first+n-1))
				lastFound = i
			}
			if index == 0 && t.assigned < len(workers) {
				t.offerWork()
			}
		}
	}
}

// fail records how a helper's task ended, if it is the first, and drops the tasks that no worker has begun.
func (t *team) fail(value any) {
	t.failure.CompareAndSwap(nil, &failure{value})
	t.cancelRemaining()
}

func (t *team) cancelRemaining() {
	for _, w := range t.workers {
		w.taken.Store(w.len)
	}
}

// finish waits for the helpers that accepted the job, releases t, and repeats a helper's failure in the caller.
// If completed is false, the caller is itself panicking or exiting, and that takes precedence.
func (t *team) finish(completed bool) {
	if !completed {
		t.cancelRemaining()
	}
	for _, w := range t.workers[1:t.assigned] {
		finished := func() bool { return w.state.Load() == done }
		if finished() || w.helper.withdraw(w) {
			continue
		}
		if !spinUntil(finished, func(spun time.Duration) bool { return spun >= runningSpinLimit }) && w.state.CompareAndSwap(pending, awaited) {
			<-t.wake
		}
	}
	pool.callers.Add(-1)
	f := t.failure.Load()
	if f != nil {
		t.failure.Store(nil)
	}
	t.job.reset()
	t.release()
	if f == nil || !completed {
		return
	}
	if f.value == nil {
		runtime.Goexit()
	}
	panic(f.value)
}

// signalDone ends a helper's part in the job, and wakes the caller if it is waiting for that.
func (w *worker) signalDone() {
	if wake := w.team.wake; w.state.Swap(done) == awaited {
		wake <- struct{}{}
	}
}
