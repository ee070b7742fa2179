package parallel

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/throughput/throughput/internal/kernel/spin"
	"github.com/throughput/throughput/internal/machine"
)

// One call of For goes through these steps:
//
//  1. getPool takes an idle pool, or makes one. Concurrent and nested calls each get their own.
//  2. run gives each worker a range of tasks and offers the job to the helpers, which are the workers other than the
//     caller. It starts a goroutine for each helper that has none.
//  3. Every worker, the caller included, calls work: it runs its own range, and then steals from the others.
//  4. finish waits for the helpers that accepted the offer, releases the pool, and re-raises a helper's panic.
//
// A helper's goroutine (helperLoop) then spins, waiting for another offer, and exits after spinLimit. So an idle
// program has no goroutines of ours, and there is nothing to close.

const (
	// spinLimit is how long an idle helper spins before it exits. It is a few times the cost of waking a thread.
	spinLimit = 100 * time.Microsecond

	// runningSpinLimit replaces spinLimit while other workers still run tasks, since a helper that exited then would
	// be late for the next job.
	runningSpinLimit = 2 * time.Millisecond

	// yieldInterval is the longest that a spinning goroutine keeps a runnable one from its core.
	yieldInterval = 20 * time.Microsecond

	// spinsPerClockRead spreads the cost of reading the clock over many checks of a slot's state.
	spinsPerClockRead = 32

	// maxIdlePools bounds the free list. Further pools are left to the garbage collector.
	maxIdlePools = 256

	// falseSharingPad is two cache lines, because processors fetch lines in pairs.
	falseSharingPad = 128
)

// A pool is a set of workers that serves one call of For at a time.
type pool struct {
	job       storedJob
	workers   int
	slots     []*workerSlot // one for each worker; slot 0 is the caller's, and has no goroutine
	jobCopies map[reflect.Type]storedJob
	wake      chan struct{}           // a helper sends on it when it finishes in the state awaited
	failure   atomic.Pointer[failure] // the first one among the helpers
	running   atomic.Bool             // a job or a call of Between is under way
}

// A failure records that a task ended its goroutine. The value is that of the panic, or nil for runtime.Goexit.
type failure struct{ value any }

// The states of a worker's slot. Only a helper that moved its slot from offered to working reads the job, and the caller
// withdraws the offers that were not taken, so it never waits for a helper that is not running tasks.
const (
	stopped uint32 = iota // the helper has no goroutine
	idle                  // the goroutine spins, or is yet to be scheduled
	offered               // the caller has a job ready
	working               // the helper has accepted the job
	awaited               // working, while the caller sleeps on wake
)

// A workerSlot is the state that one worker shares with the others.
type workerSlot struct {
	state atomic.Uint32
	loop  func() // runs helperLoop; it is made once, since a go statement with arguments allocates
	_     [falseSharingPad]byte
	tasks taskRange
	_     [falseSharingPad]byte
}

// A taskRange is the tasks that one worker starts on. Its owner and thieves alike claim the next by incrementing taken.
type taskRange struct {
	taken      atomic.Int64
	first, len int64
}

// idlePools is the free list. It is a stack, because the pool used last is the one whose helpers may still be spinning.
var idlePools struct {
	sync.Mutex
	pools []*pool
}

// getPool takes a pool from the free list, or makes one.
func getPool() *pool {
	idlePools.Lock()
	defer idlePools.Unlock()
	last := len(idlePools.pools) - 1
	if last < 0 {
		return &pool{jobCopies: map[reflect.Type]storedJob{}, wake: make(chan struct{}, 1)}
	}
	p := idlePools.pools[last]
	idlePools.pools = idlePools.pools[:last]
	return p
}

// release returns p to the free list.
func (p *pool) release() {
	idlePools.Lock()
	defer idlePools.Unlock()
	if len(idlePools.pools) < maxIdlePools {
		idlePools.pools = append(idlePools.pools, p)
	}
}

// run runs a job to its end, with the caller as worker 0, and then releases p.
func (p *pool) run(workers, tasks int, job storedJob) {
	for len(p.slots) < workers {
		s, worker := new(workerSlot), len(p.slots)
		s.loop = func() { p.helperLoop(s, worker) }
		p.slots = append(p.slots, s)
	}
	p.job, p.workers = job, workers
	for w, s := range p.slots[:workers] {
		lo, hi := Split(tasks, workers, w, 1)
		s.tasks = taskRange{first: int64(lo), len: int64(hi - lo)}
	}
	p.running.Store(true)
	started := false
	for _, s := range p.slots[1:workers] {
		if s.state.Swap(offered) == stopped {
			go s.loop()
			started = true
		}
	}
	if started {
		// Go's scheduler keeps the newest goroutine in this thread's runnext slot, and other threads sleep before
		// they steal from there. An empty goroutine takes that slot, so that the last helper can start at once.
		go func() {}()
	}
	completed := false
	defer func() { p.finish(completed) }()
	p.work(0)
	completed = true
}

// work runs the tasks in the worker's own range, and then steals what is left in the other ranges.
func (p *pool) work(worker int) {
	slots, job := p.slots[:p.workers], p.job
	for i := range slots {
		owner := worker + i
		if owner >= len(slots) {
			owner -= len(slots)
		}
		s := &slots[owner].tasks
		for s.taken.Load() < s.len {
			if n := s.taken.Add(1); n <= s.len {
				job.Run(worker, int(s.first+n-1))
			}
		}
	}
}

// cancelRemaining drops the tasks that no worker has begun.
func (p *pool) cancelRemaining() {
	for _, s := range p.slots[:p.workers] {
		s.tasks.taken.Store(s.tasks.len)
	}
}

// finish waits for the helpers that accepted the job, releases p, and repeats a helper's failure in the caller.
// If completed is false, the caller is itself panicking or exiting, and that takes precedence.
func (p *pool) finish(completed bool) {
	if !completed {
		p.cancelRemaining()
	}
	for _, s := range p.slots[1:p.workers] {
		if s.state.Load() == offered && s.state.CompareAndSwap(offered, idle) {
			continue
		}
		if !p.spinWhile(s, working) && s.state.CompareAndSwap(working, awaited) {
			<-p.wake
		}
	}
	p.running.Store(false)
	f := p.failure.Swap(nil)
	p.job.reset()
	p.release()
	if f == nil || !completed {
		return
	}
	if f.value == nil {
		runtime.Goexit()
	}
	panic(f.value)
}

// helperLoop is the body of a helper's goroutine. It accepts jobs until none has been offered for spinLimit.
func (p *pool) helperLoop(s *workerSlot, worker int) {
	timedOut := false
	defer func() {
		if !timedOut { // a task panicked or called runtime.Goexit
			p.failure.CompareAndSwap(nil, &failure{recover()})
			p.cancelRemaining()
			p.signalDone(s, stopped)
		}
	}()
	for !timedOut {
		if s.state.CompareAndSwap(offered, working) {
			p.work(worker)
			p.signalDone(s, idle)
		}
		timedOut = !p.spinWhile(s, idle) && s.state.CompareAndSwap(idle, stopped)
	}
}

// signalDone moves a helper's slot from working to the given state, and wakes the caller if it is waiting for that.
func (p *pool) signalDone(s *workerSlot, state uint32) {
	if s.state.Swap(state) == awaited {
		p.wake <- struct{}{}
	}
}

// spinWhile spins until the slot leaves the given state, and reports whether it did. It gives up spinLimit after
// the job has ended, or after runningSpinLimit in all.
func (p *pool) spinWhile(s *workerSlot, state uint32) bool {
	isa := machine.Best()
	var start machine.Instant
	for nextYield, limit := yieldInterval, spinLimit; ; {
		for range spinsPerClockRead {
			if s.state.Load() != state {
				return true
			}
			spin.Pause(isa)
		}
		if start == 0 {
			start = machine.Now()
		}
		spun := machine.Since(start)
		if p.running.Load() {
			limit = min(spun+spinLimit, runningSpinLimit)
		}
		switch {
		case spun >= limit:
			return false
		case spun >= nextYield:
			runtime.Gosched()
			nextYield = spun + yieldInterval
		}
	}
}
