package testkit

import (
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
)

// A Call runs a kernel on the backend. For the checks in this file it should be large enough
// to use several workers.
type Call func(b *backend.Backend) error

// SameBits checks that, on each instruction set, result gives the same bits for any number of
// workers.
func SameBits[T any](t *testing.T, result func(b *backend.Backend) ([]T, error)) {
	t.Helper()
	counts := []int{2, 3, 7, 16}
	if testing.Short() {
		counts = []int{3}
	}
	for _, isa := range instructionSets(t) {
		want, err := result(CPU(t, isa, 1))
		Check(t, err)
		want = append([]T(nil), want...) // result may reuse its slice
		for _, workers := range counts {
			got, err := result(CPU(t, isa, workers))
			Check(t, err)
			if i := FirstDifference(got, want); i >= 0 {
				t.Errorf("%s: %d workers and one differ at element %d", isa, workers, i)
			}
		}
	}
}

// NoAllocs checks that the call allocates nothing in steady state, on every CPU backend.
func NoAllocs(t *testing.T, call Call) {
	t.Helper()
	if raceDetector {
		t.Skip("the race detector allocates, and empties pools at random")
	}
	rounds := []int{2, 10, 10, 10}
	if testing.Short() {
		rounds = []int{2, 2, 2}
	}
	CPUs(t, func(t *testing.T, b *backend.Backend) {
		// The pools may need a few rounds to fill, since workers take turns as they please.
		var allocs float64
		for _, runs := range rounds {
			if allocs = testing.AllocsPerRun(runs, func() { Check(t, call(b)) }); allocs == 0 {
				return
			}
		}
		t.Errorf("%v allocations a call, want none", allocs)
	})
}

// NoGoroutines checks that the goroutines which the call starts soon end by themselves.
func NoGoroutines(t *testing.T, call Call) {
	t.Helper()
	b := CPU(t, backend.Best, 4)
	time.Sleep(time.Millisecond) // for the workers of earlier calls to end
	before := runtime.NumGoroutine()
	Check(t, call(b))
	deadline := time.Now().Add(10 * time.Second)
	for runtime.NumGoroutine() > before {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines before the call, %d after", before, runtime.NumGoroutine())
		}
		time.Sleep(time.Millisecond)
	}
}

// Profiled repeats the call on each instruction set under the execution tracer and the CPU
// profiler. They walk the stack, and crash if assembly has damaged the frame pointer.
func Profiled(t *testing.T, call Call) {
	t.Helper()
	// Either refuses to start only if go test's flags have started it already.
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	const duration = 50 * time.Millisecond // five of the profiler's ticks
	for _, isa := range instructionSets(t) {
		b := CPU(t, isa, 2)
		for start := time.Now(); time.Since(start) < duration; {
			Check(t, call(b))
			runtime.Gosched() // makes the tracer follow the frame pointers from here
		}
	}
}

// Concurrently runs f on eight goroutines at once, numbered from 0, and reports their errors.
func Concurrently(t *testing.T, f func(goroutine int) error) {
	t.Helper()
	var group sync.WaitGroup
	errs := make([]error, 8)
	for g := range errs {
		group.Go(func() { errs[g] = f(g) })
	}
	group.Wait()
	Check(t, errors.Join(errs...))
}

// Invalid checks that err is [backend.ErrInvalid] and that its message has each of the phrases.
func Invalid(tb testing.TB, err error, phrases ...string) {
	tb.Helper()
	if !errors.Is(err, backend.ErrInvalid) {
		tb.Errorf("got error %v, want ErrInvalid with %q", err, phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			tb.Errorf("error %q lacks %q", err, phrase)
		}
	}
}
