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

const (
	spinLimit = 100 * time.Microsecond // a few times what it costs to wake a sleeping thread
	spinYield = 20 * time.Microsecond  // how long a spinner may keep a runnable goroutine from its core
	waitLimit = 2 * time.Millisecond   // the spin limit while a job's last tasks run: a sleeper would be late for the next job
	spinBatch = 32                     // looks between readings of the clock
	keptTeams = 256                    // idle teams beyond this are left to the collector
	linePair  = 128                    // processors fetch cache lines in pairs
)

// A team serves one For at a time. Its helpers outlive the call only while they spin.
type team struct {
	job     boxed
	workers int
	seats   []*seat // seat 0 is the caller's, and has no goroutine
	boxes   map[reflect.Type]boxed
	wake    chan struct{}
	failure atomic.Pointer[failure]
	running atomic.Bool // a job is under way
}

// A failure is how a task ended a helper: a panic's value, or nil for runtime.Goexit.
type failure struct{ value any }

// The states of a seat. Only a helper that moved its seat from offered to working reads the job, and the caller
// withdraws the offers that were not taken, so it never waits for a helper that is not running tasks.
const (
	vacant  uint32 = iota // no goroutine
	idle                  // the goroutine spins, or is yet to be scheduled
	offered               // a job is ready
	working
	awaited // working, while the caller sleeps on wake
)

type seat struct {
	state atomic.Uint32
	help  func() // made once, since a go statement with arguments allocates
	_     [linePair]byte
	share share
	_     [linePair]byte
}

// A share is the range of tasks that one worker starts on.
type share struct {
	taken      atomic.Int64
	first, len int64
}

// lounge holds the idle teams. The last in is the first out: its helpers are the ones still spinning.
var lounge struct {
	sync.Mutex
	teams []*team
}

func hire() *team {
	lounge.Lock()
	defer lounge.Unlock()
	last := len(lounge.teams) - 1
	if last < 0 {
		return &team{boxes: map[reflect.Type]boxed{}, wake: make(chan struct{}, 1)}
	}
	t := lounge.teams[last]
	lounge.teams = lounge.teams[:last]
	return t
}

func (t *team) dismiss() {
	lounge.Lock()
	defer lounge.Unlock()
	if len(lounge.teams) < keptTeams {
		lounge.teams = append(lounge.teams, t)
	}
}

func (t *team) run(workers, tasks int, job boxed) {
	for len(t.seats) < workers {
		s, worker := new(seat), len(t.seats)
		s.help = func() { t.help(s, worker) }
		t.seats = append(t.seats, s)
	}
	t.job, t.workers = job, workers
	for w, s := range t.seats[:workers] {
		lo, hi := Split(tasks, workers, w, 1)
		s.share = share{first: int64(lo), len: int64(hi - lo)}
	}
	t.running.Store(true)
	started := false
	for _, s := range t.seats[1:workers] {
		if s.state.Swap(offered) == vacant {
			go s.help()
			started = true
		}
	}
	if started {
		// The scheduler reserves the newest goroutine for this thread, and other threads sleep before they
		// take it. An empty one takes that place, and frees the last helper to start at once.
		go func() {}()
	}
	completed := false
	defer func() { t.finish(completed) }()
	t.work(0)
	completed = true
}

// work runs the worker's own share, and then whatever is left of the others.
func (t *team) work(worker int) {
	seats, job := t.seats[:t.workers], t.job
	for i := range seats {
		owner := worker + i
		if owner >= len(seats) {
			owner -= len(seats)
		}
		s := &seats[owner].share
		for s.taken.Load() < s.len {
			if n := s.taken.Add(1); n <= s.len {
				job.Run(worker, int(s.first+n-1))
			}
		}
	}
}

// abandon drops the tasks that no worker has begun.
func (t *team) abandon() {
	for _, s := range t.seats[:t.workers] {
		s.share.taken.Store(s.share.len)
	}
}

// finish waits for the helpers that took the job, and passes on the first one's failure.
func (t *team) finish(completed bool) {
	if !completed {
		t.abandon()
	}
	for _, s := range t.seats[1:t.workers] {
		if s.state.Load() == offered && s.state.CompareAndSwap(offered, idle) {
			continue
		}
		if !t.spinWhile(s, working) && s.state.CompareAndSwap(working, awaited) {
			<-t.wake
		}
	}
	t.running.Store(false)
	f := t.failure.Swap(nil)
	t.job.empty()
	t.dismiss()
	if f == nil || !completed {
		return
	}
	if f.value == nil {
		runtime.Goexit()
	}
	panic(f.value)
}

// help is the life of a helper goroutine.
func (t *team) help(s *seat, worker int) {
	retired := false
	defer func() {
		if !retired {
			t.failure.CompareAndSwap(nil, &failure{recover()})
			t.abandon()
			t.leave(s, vacant)
		}
	}()
	for !retired {
		if s.state.CompareAndSwap(offered, working) {
			t.work(worker)
			t.leave(s, idle)
		}
		retired = !t.spinWhile(s, idle) && s.state.CompareAndSwap(idle, vacant)
	}
}

// leave ends a helper's part in the job.
func (t *team) leave(s *seat, state uint32) {
	if s.state.Swap(state) == awaited {
		t.wake <- struct{}{}
	}
}

// spinWhile reports whether the seat left the given state within waitLimit, and within spinLimit of the job's end.
func (t *team) spinWhile(s *seat, state uint32) bool {
	isa := machine.Best()
	var start machine.Instant
	for nextYield, limit := spinYield, spinLimit; ; {
		for range spinBatch {
			if s.state.Load() != state {
				return true
			}
			spin.Pause(isa)
		}
		if start == 0 {
			start = machine.Now()
		}
		spun := machine.Since(start)
		if t.running.Load() {
			limit = min(spun+spinLimit, waitLimit)
		}
		switch {
		case spun >= limit:
			return false
		case spun >= nextYield:
			runtime.Gosched()
			nextYield = spun + spinYield
		}
	}
}
