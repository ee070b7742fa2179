package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
)

// serverRows compare processor time, not elapsed time, with that of the same calls on one worker. GOMAXPROCS is 16
// whatever the machine has, as in a container that is given a share of a larger one. The target is for two cores, so run
// them under taskset on a machine that has more. A lone caller's elapsed time is among the rows of cmd/release.
func serverRows(t *harness.Table) {
	t.Kernel = "server"
	for _, n := range []int{128, 256} {
		serverRow(t, square(n), 1, 0)
		serverRow(t, square(n), 1, time.Millisecond)
		serverRow(t, square(n), 200, 0)
	}
}

func serverRow(t *harness.Table, s shape, callers int, pause time.Duration) {
	work := fmt.Sprintf("processor time of sgemm %d, callers: %d, pause: %v", s.n, callers, pause)
	t.Run(harness.Row{Work: work, Peer: "one worker", Where: harness.All, Target: 1 / 1.25}, func(e *harness.Env) (harness.Pair, error) {
		e.Keep(procs(runtime.GOMAXPROCS(16)))
		shared, err := backend.CPU(backend.Options{ISA: t.ISA})
		single, singleErr := backend.CPU(backend.Options{ISA: t.ISA, Workers: 1})
		a, b := backend.Wrap(harness.Uniform[float32](s.m*s.k, 1)), backend.Wrap(harness.Uniform[float32](s.k*s.n, 2))
		side := func(on *backend.Backend, c []float32) harness.Side {
			return func(times int) (time.Duration, error) {
				var wg sync.WaitGroup
				errs, start := make([]error, callers), processorTime()
				for i := range callers {
					wg.Go(func() {
						call := gemm(on, s, a, b, backend.Wrap(c[i*s.m*s.n:][:s.m*s.n]))
						for range times {
							errs[i] = errors.Join(errs[i], call())
							time.Sleep(pause)
						}
					})
				}
				wg.Wait()
				return processorTime() - start, errors.Join(errs...)
			}
		}
		got, want := make([]float32, callers*s.m*s.n), make([]float32, callers*s.m*s.n)
		pair := harness.Pair{Ours: side(shared, got), Peer: side(single, want)}
		pair.Check = func() error {
			_, err := pair.Ours(1)
			_, peerErr := pair.Peer(1)
			return errors.Join(err, peerErr, harness.Equal(got, want))
		}
		return pair, errors.Join(err, singleErr)
	})
}

// procs is a value of GOMAXPROCS, which Close restores.
type procs int

func (p procs) Close() error {
	runtime.GOMAXPROCS(int(p))
	return nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
