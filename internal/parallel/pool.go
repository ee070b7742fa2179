package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/throughput/throughput/internal/kernel/spin"
	"github.com/throughput/throughput/internal/machine"
)

// The process has one pool of helpers, with one for each core but the first. Every call of For draws on it, and a caller
// counts as a core in use. So a lone caller has them all, and as many callers as there are cores have none.
//
// A helper's goroutine starts with the first offer of work. Between offers it spins, and it exits after spinLimit. So
// an idle program has no goroutines of ours, and there is nothing to close.

const (
	// spinLimit is how long an idle helper spins before it exits. It is a few times the cost of waking a thread.
	spinLimit = 100 * time.Microsecond

	// shortSpinLimit replaces it after maxWastedSpins such waits in a row have been in vain. It still spans the gap
	// between two loops of one call.
	shortSpinLimit, maxWastedSpins = 10 * time.Microsecond, 3

	// runningSpinLimit is how long a helper spins while a call is under way, since one that exited then would be late
	// for the next loop.
	runningSpinLimit = 2 * time.Millisecond

	// yieldInterval is the longest that a spinning goroutine keeps a runnable one from its core. It is longer than the
	// usual wait within a call: goroutines that yield together change cores, and so lose their caches, and one that is
	// locked to its thread takes some 100 µs to come back.
	yieldInterval = 250 * time.Microsecond

	// wakeGrains is the work, in grains of about 10 µs, that justifies waking a thread for one call.
	wakeGrains = 10

	// shortLoop is the time from the start of a loop in which a helper steals only from the ranges next to its own.
	shortLoop = 50 * time.Microsecond

	// spinsPerClockRead spreads the cost of reading the clock over many checks.
	spinsPerClockRead = 32

	// falseSharingPad is two cache lines, because processors fetch lines in pairs.
	falseSharingPad = 128
)

var pool struct {
	once    sync.Once
	helpers []helper
	cores   atomic.Int32 // what Cores last returned
	_       [falseSharingPad]byte

	callers atomic.Int32 // calls of For and Between that are under way
	_       [falseSharingPad]byte

	// offers counts the rounds of offers. Idle helpers poll it rather than their states, so that a caller can change
	// those without competing for their cache lines.
	offers atomic.Uint32
	_      [falseSharingPad]byte

	// The first helper finds out for all whether spinning pays.
	wastedSpins atomic.Int32
	lastExit    atomic.Int64 // a machine.Instant
	_           [falseSharingPad]byte

	lastShortCall  atomic.Int64 // when shortCallsAreFrequent was last called
	assumeFrequent atomic.Int32 // the calls of AssumeFrequentCalls that are in force
}

// processors is the number that the process may run on. Tests raise it.
var processors = runtime.NumCPU()

// Cores returns how many goroutines can run at once. It takes the scheduler's lock.
func Cores() int {
	pool.once.Do(func() {
		pool.helpers = make([]helper, processors-1)
		for i := range pool.helpers {
			pool.helpers[i].loop = func() { pool.helpers[i].run(i) }
		}
	})
	n := int32(min(runtime.GOMAXPROCS(0), processors))
	if pool.cores.Load() != n {
		pool.cores.Store(n)
	}
	return int(n)
}

// usableHelpers returns how many helpers, from the first on, have a core that no caller needs.
func usableHelpers() int { return int(pool.cores.Load() - max(pool.callers.Load(), 1)) }

// coresAreTaken reports whether one more call would find no helper free.
func coresAreTaken() bool { return pool.callers.Load() > 0 && usableHelpers() <= 1 }

// shortCallsAreFrequent reports whether a helper that the last short call had started would still be spinning.
func shortCallsAreFrequent() bool {
	const longest = 200 * time.Microsecond // wakeGrains on a slow core
	now := machine.Now()
	sinceLast := time.Duration(now - machine.Instant(pool.lastShortCall.Swap(int64(now))))
	return sinceLast < longest+spinLimit || pool.assumeFrequent.Load() > 0
}

// AssumeFrequentCalls makes [ManyWorkers] ignore the clock until undo is called. It is for tests, which on a slow or
// emulated machine would otherwise never divide a short call.
func AssumeFrequentCalls() (undo func()) {
	pool.assumeFrequent.Add(1)
	return func() { pool.assumeFrequent.Add(-1) }
}

// A helper is a goroutine that works for one caller at a time.
type helper struct {
	// state is nil if there is no goroutine, idle, working, or a caller's offer. Only a helper that has replaced an offer
	// with working reads the job, and the caller withdraws the offers that were not taken. So it never waits for a helper
	// that is not running tasks.
	state atomic.Pointer[worker]
	loop  func() // calls run; it is made once, since a go statement with arguments allocates
	_     [falseSharingPad]byte
}

var idle, working = new(worker), new(worker)

// offer asks a helper to be the given worker, and reports whether it is free, and whether it had to be started.
func (h *helper) offer(w *worker) (free, started bool) {
	if h.state.CompareAndSwap(idle, w) {
		return true, false
	}
	if !h.state.CompareAndSwap(nil, w) {
		return false, false
	}
	if h == &pool.helpers[0] {
		Cores()
		if machine.Since(machine.Instant(pool.lastExit.Load())) < spinLimit {
			pool.wastedSpins.Store(0)
		}
	}
	go h.loop()
	return true, true
}

// withdraw takes back an offer, and reports false if the helper has accepted it.
func (h *helper) withdraw(w *worker) bool {
	return h.state.Load() == w && h.state.CompareAndSwap(w, idle)
}

// run is the body of a helper's goroutine.
func (h *helper) run(index int) {
	var current *worker
	defer func() {
		if current != nil { // a task panicked or called runtime.Goexit
			current.team.fail(recover())
			h.state.Store(nil)
			current.signalDone()
		}
	}()
	for {
		if w := h.state.Load(); w != idle && h.state.CompareAndSwap(w, working) {
			current = w
			w.team.work(w.index)
			current = nil
			h.state.Store(idle) // first, so that the caller's next loop finds it free
			w.signalDone()
		}
		if !h.awaitOffer(index) && h.state.CompareAndSwap(idle, nil) {
			return
		}
	}
}

// awaitOffer spins while the helper is idle, and reports false if it should exit.
func (h *helper) awaitOffer(index int) bool {
	patience := spinLimit
	if pool.wastedSpins.Load() >= maxWastedSpins {
		patience = shortSpinLimit
	}
	var quiet time.Duration // since a call was last seen under way
	var lastBusy time.Duration
	seen := pool.offers.Load()
	if h.state.Load() != idle {
		return true
	}
	hasOffer := func() bool {
		last := seen
		seen = pool.offers.Load()
		return seen != last && h.state.Load() != idle
	}
	offered := spinUntil(hasOffer, func(spun time.Duration) bool {
		if pool.callers.Load() > 0 {
			lastBusy = spun
		}
		quiet = spun - lastBusy
		return quiet >= patience || spun >= runningSpinLimit || index >= usableHelpers()
	})
	switch {
	case index > 0:
	case !offered:
		pool.wastedSpins.Store(min(pool.wastedSpins.Load()+1, maxWastedSpins))
		pool.lastExit.Store(int64(machine.Now()))
	case quiet > shortSpinLimit && pool.wastedSpins.Load() > 0:
		pool.wastedSpins.Store(0)
	}
	return offered
}

// spinUntil spins until done, and reports false if it gave up first.
func spinUntil(done func() bool, giveUp func(spun time.Duration) bool) bool {
	isa := machine.Best()
	var start machine.Instant
	for nextYield := yieldInterval; ; {
		for range spinsPerClockRead {
			if done() {
				return true
			}
			spin.Pause(isa)
		}
		if start == 0 {
			start = machine.Now()
		}
		switch spun := machine.Since(start); {
		case giveUp(spun):
			return false
		case spun >= nextYield:
			runtime.Gosched()
			nextYield = spun + yieldInterval
		case spun >= shortSpinLimit: // the thread that is awaited may need this very core
			yieldThread()
		}
	}
}
