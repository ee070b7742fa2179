package parallel

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/throughput/throughput/internal/machine"
)

// The tests that hold tasks at a barrier need more helpers than a small machine has cores.
func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() == "" {
		processors = 8
		runtime.GOMAXPROCS(processors)
	}
	m.Run()
}

type jobFunc func(worker, task int)

func (f jobFunc) Run(worker, task int) { f(worker, task) }

// checkFor uses plain writes, so that the race detector checks the ordering that For promises.
func checkFor(t *testing.T, workers, tasks int) {
	runs := make([]int, tasks)
	perWorker := make([]int, max(min(workers, tasks), 1))
	For(workers, tasks, jobFunc(func(worker, task int) {
		runs[task]++
		perWorker[worker]++
		if task%64 == 0 {
			runtime.Gosched()
		}
	}))
	for task, n := range runs {
		if n != 1 {
			t.Errorf("%d workers, %d tasks: task %d ran %d times", workers, tasks, task, n)
		}
	}
}

func TestEveryTaskRunsOnce(t *testing.T) {
	for _, procs := range []int{1, 2, 8} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
		for _, workers := range []int{-1, 0, 1, 2, 3, 16, 100} {
			for _, tasks := range []int{0, 1, 2, 5, 16, 1000} {
				checkFor(t, workers, tasks)
			}
		}
	}
}

func TestConcurrentAndNested(t *testing.T) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 20 {
				For(3, 5, jobFunc(func(_, task int) { checkFor(t, 4, 10+task) }))
			}
		})
	}
	wg.Wait()
}

// withBarrier holds each of n tasks until all have started, which forces them onto n workers.
func withBarrier(n int, then func(worker, task int)) jobFunc {
	var arrived sync.WaitGroup
	arrived.Add(n)
	return func(worker, task int) {
		arrived.Done()
		arrived.Wait()
		then(worker, task)
	}
}

func TestWorkersStartOnTheirOwnRange(t *testing.T) {
	for range 20 {
		For(4, 4, withBarrier(4, func(worker, task int) {
			if worker != task {
				t.Errorf("worker %d ran task %d", worker, task)
			}
		}))
	}
}

func TestWaitsForSlowHelper(t *testing.T) {
	finished := false
	For(2, 2, withBarrier(2, func(worker, _ int) {
		if worker == 1 {
			time.Sleep(50 * spinLimit)
			finished = true
		}
	}))
	if !finished {
		t.Error("For returned before its last task")
	}
}

func TestPanicReachesCaller(t *testing.T) {
	for culprit := range 3 {
		var finished atomic.Int32
		func() {
			defer func() {
				if got := recover(); got != "boom" || finished.Load() != 2 {
					t.Errorf("worker %d: recovered %v with %d other tasks finished", culprit, got, finished.Load())
				}
			}()
			For(3, 3, withBarrier(3, func(worker, _ int) {
				if worker == culprit {
					panic("boom")
				}
				time.Sleep(time.Millisecond)
				finished.Add(1)
			}))
		}()
		checkFor(t, 3, 100)
	}
}

func TestGoexitReachesCaller(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() {
		For(2, 2, withBarrier(2, func(worker, _ int) {
			if worker == 1 {
				runtime.Goexit()
			}
		}))
		t.Error("For returned")
	})
	wg.Wait()
}

func TestLeavesNoGoroutine(t *testing.T) {
	time.Sleep(10 * time.Millisecond)
	before := runtime.NumGoroutine()
	checkFor(t, 32, 1000)
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines remain of %d", runtime.NumGoroutine(), before)
		}
	}
}

type increment struct {
	data  []int32
	parts int
}

// Run is not inlined, so that the serial and parallel paths time the same machine code.
//
//go:noinline
func (j increment) Run(_, task int) {
	lo, hi := Split(len(j.data), j.parts, task, 16)
	for i := lo; i < hi; i++ {
		j.data[i]++
	}
}

func TestDoesNotAllocate(t *testing.T) {
	job := increment{make([]int32, 1024), 8}
	for _, workers := range []int{1, 4} {
		if n := testing.AllocsPerRun(100, func() { For(workers, job.parts, job) }); n != 0 {
			t.Errorf("%d workers: %v allocations", workers, n)
		}
	}
	restart := func() {
		For(4, job.parts, job)
		time.Sleep(10 * spinLimit)
	}
	if n := testing.AllocsPerRun(20, restart); n != 0 {
		t.Errorf("starting helpers anew: %v allocations", n)
	}
}

func TestHelpersExitDuringLongBetween(t *testing.T) {
	checkFor(t, 4, 100)
	Between(4, func() {
		if awaitExits(t); pool.callers.Load() != 1 {
			t.Error("Between does not count as a call")
		}
	})
	if pool.callers.Load() != 0 {
		t.Error("a call is still counted")
	}
}

func awaitExits(t *testing.T) {
	deadline := time.Now().Add(10 * time.Second)
	for i := range pool.helpers {
		for pool.helpers[i].state.Load() != nil {
			if time.Sleep(time.Millisecond); time.Now().After(deadline) {
				t.Fatal("a helper still spins")
			}
		}
	}
}

// holdCores keeps n calls under way until the function that it returns is called.
func holdCores(n int) (release func()) {
	var entered, left sync.WaitGroup
	end := make(chan struct{})
	entered.Add(n)
	for range n {
		left.Go(func() {
			Between(2, func() {
				entered.Done()
				<-end
			})
		})
	}
	entered.Wait()
	return func() {
		close(end)
		left.Wait()
	}
}

func TestCallersShareTheCores(t *testing.T) {
	for _, others := range []int{5, 7, 50} {
		release := holdCores(others)
		var highest atomic.Int32
		For(100, 100, jobFunc(func(worker, _ int) {
			if time.Sleep(20 * time.Microsecond); worker >= max(Cores()-others, 1) {
				highest.Store(int32(worker))
			}
		}))
		if release(); highest.Load() > 0 {
			t.Errorf("worker %d ran beside %d other calls", highest.Load(), others)
		}
	}
}

func TestALoopTakesCoresThatComeFree(t *testing.T) {
	release, together := holdCores(7), withBarrier(3, func(_, _ int) {})
	For(4, 4, jobFunc(func(worker, task int) {
		if task == 0 {
			release()
		} else {
			together(worker, task)
		}
	}))
}

func TestSpinningStopsWhenItDoesNotPay(t *testing.T) {
	for range maxWastedSpins {
		checkFor(t, 2, 2)
		awaitExits(t)
		time.Sleep(2 * spinLimit)
	}
	if n := pool.wastedSpins.Load(); n != maxWastedSpins {
		t.Errorf("%d waits count as wasted", n)
	}
	pool.lastExit.Store(int64(machine.Now()) + int64(time.Hour)) // as if the helper had only just exited
	For(2, 2, withBarrier(2, func(_, _ int) {
		if n := pool.wastedSpins.Load(); n != 0 {
			t.Errorf("%d waits count as wasted after one that was too short", n)
		}
	}))
}

func TestSplit(t *testing.T) {
	for _, n := range []int{0, 1, 15, 16, 17, 100, 1000, math.MaxInt - 1, math.MaxInt} {
		for _, parts := range []int{1, 2, 3, 7, 64} {
			for _, align := range []int{1, 6, 16} {
				end, shortest, longest := 0, n, 0
				for i := range parts {
					lo, hi := Split(n, parts, i, align)
					if lo != end || hi < lo || hi != n && hi%align != 0 {
						t.Fatalf("Split(%d, %d, %d, %d) = %d, %d after %d", n, parts, i, align, lo, hi, end)
					}
					end, shortest, longest = hi, min(shortest, hi-lo), max(longest, hi-lo)
				}
				if end != n || longest-shortest > align {
					t.Errorf("Split(%d, %d, _, %d) ends at %d, with lengths %d to %d", n, parts, align, end, shortest, longest)
				}
			}
		}
	}
}

func TestWorkers(t *testing.T) {
	for _, c := range [][4]int64{
		{8, 0, 100, 1}, {8, 199, 100, 1}, {8, 200, 100, 2}, {8, math.MaxInt64, 100, 8}, {0, 1000, 1, 1}, {8, 5, 0, 5},
	} {
		if got := Workers(int(c[0]), c[1], c[2]); got != int(c[3]) {
			t.Errorf("Workers(%d, %d, %d) = %d, want %d", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestManyWorkers(t *testing.T) {
	for _, c := range []struct {
		work int64
		ago  time.Duration // since the last short call; a negative one is recent however slowly the test runs
		want int
	}{{199, -time.Hour, 1}, {200, -time.Hour, 4}, {300, -time.Hour, 6}, {999, time.Second, 1}, {1000, time.Second, 8}} {
		pool.lastShortCall.Store(int64(machine.Now()) - int64(c.ago))
		if got := ManyWorkers(8, c.work, 100, 50); got != c.want {
			t.Errorf("ManyWorkers(8, %d, 100, 50) = %d after %v, want %d", c.work, got, c.ago, c.want)
		}
	}
	defer AssumeFrequentCalls()()
	pool.lastShortCall.Store(int64(machine.Now()) - int64(time.Hour))
	if got := ManyWorkers(8, 300, 100, 50); got != 6 {
		t.Errorf("a rare call that is assumed to be frequent gets %d workers, want 6", got)
	}
	defer holdCores(Cores())()
	if short, long := ManyWorkers(8, 300, 100, 50), ManyWorkers(8, 1000, 100, 50); short != 1 || long != 8 {
		t.Errorf("with every core taken, a short call gets %d workers and a long one %d", short, long)
	}
}

// BenchmarkFor times calls back to back, as a simulation's steps make them.
func BenchmarkFor(b *testing.B) {
	procs := runtime.GOMAXPROCS(0)
	for _, perWorker := range []int{16, 4096, 65536} {
		for _, workers := range []int{1, procs} {
			b.Run(fmt.Sprintf("elements=%d/workers=%d", perWorker*procs, workers), func(b *testing.B) {
				job := increment{make([]int32, perWorker*procs), procs}
				b.ReportAllocs()
				for b.Loop() {
					For(workers, procs, job)
				}
			})
		}
	}
}
