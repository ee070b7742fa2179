// Command stress runs each kernel and each of the library's other calls on the CPU, at its usual size and with ten times
// the data. It prints how the work, the time and the memory grow, and the garbage collector's longest pause beside the larger run.
//
//	go run ./cmd/stress [kernel...]
package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/suite"
)

const budget = time.Second

// dimensions is the power of the size that the data grows with, where that is not 1.
var dimensions = map[string]float64{"sgemm": 2, "conv": 2, "bilat": 2, "lbm": 3, "spmv": 3, "rc": 3}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "stress:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	kernels := slices.Clone(suite.Kernels)
	for _, j := range jobs {
		kernels = append(kernels, j.kernel())
	}
	var known []string
	for _, k := range kernels {
		known = append(known, k.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown kernel %q; the kernels are: %s", name, strings.Join(known, " "))
		}
	}
	kernels = slices.DeleteFunc(kernels, func(k suite.Kernel) bool { return len(names) > 0 && !slices.Contains(names, k.Name) })
	cpu, err := backend.CPU(backend.Options{})
	if err != nil {
		return err
	}
	fmt.Println("| kernel | sizes | work grows | time grows | memory grows | longest pause |\n|---|---|--:|--:|--:|--:|")
	for _, k := range kernels {
		size := int(math.Round(float64(k.Size) * math.Pow(10, 1/max(dimensions[k.Name], 1))))
		usual, errUsual := measure(k, k.Size, cpu)
		large, errLarge := measure(k, size, cpu)
		if err := errors.Join(errUsual, errLarge); err != nil {
			return fmt.Errorf("%s: %w", k.Name, err)
		}
		fmt.Printf("| %s | %d, %d | %.1f× | %.1f× | %.1f× | %.2f ms |\n", k.Name, k.Size, size,
			large.work/usual.work, large.seconds/usual.seconds, large.bytes/usual.bytes, large.pause.Seconds()*1e3)
	}
	fmt.Println("\nOn", cpu)
	return nil
}

// A trial watches a case on its way through suite.Measure.
type trial struct {
	suite.Case
	work, seconds float64
	bytes         float64 // allocated by the set-up and the first run, the backend's copy of the input included
	pause         time.Duration
}

func measure(k suite.Kernel, size int, b *backend.Backend) (t trial, err error) {
	if t.Case, err = k.New(size); err != nil {
		return t, err
	}
	if err := suite.Verify(&t, b); err != nil {
		return t, err
	}
	t.seconds, err = suite.Measure(t.Case, b, suite.Options{Budget: budget})
	t.work = t.Cost().Amount
	return t, err
}

func (t *trial) SetUp(s *suite.Stage) error {
	for range 3 { // which empties the pools
		debug.FreeOSMemory()
	}
	t.bytes = -allocated()
	return t.Case.SetUp(s)
}

// Check follows the first run, and so is the place for the further runs that the collector interrupts.
func (t *trial) Check() error {
	t.bytes += allocated()
	if err := t.Case.Check(); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < budget; {
		if r, ok := t.Case.(suite.Resetter); ok {
			if err := r.Reset(); err != nil {
				return err
			}
		}
		pause, err := longestPause(t.Run)
		if err != nil {
			return err
		}
		t.pause = max(t.pause, pause)
	}
	return nil
}

func allocated() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc)
}
