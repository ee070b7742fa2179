package suite

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
)

// ErrWrong marks an output that the oracle rejects.
var ErrWrong = errors.New("wrong result")

// samples is the most that a measurement takes.
const samples = 15

// Options says how to measure.
type Options struct {
	// Budget is about how long to go on timing. One sample is always taken.
	Budget time.Duration

	// Transfers leaves the buffers in host memory, so that a device copies them in every run.
	Transfers bool
}

// Measure runs a case on b, checks the output, and returns the median seconds of further runs.
func Measure(c Case, b *backend.Backend, o Options) (float64, error) {
	stage := &Stage{Backend: b, transfers: o.Transfers}
	seconds, err := measure(c, stage, o.Budget)
	return seconds, errors.Join(err, stage.close()) // not deferred: after a panic the device may still be locked
}

func measure(c Case, stage *Stage, budget time.Duration) (float64, error) {
	first, err := firstRun(c, stage)
	if err != nil {
		return 0, err
	}
	// A host run this long gains nothing from warming up. A device's first run builds its programs.
	if first > max(2*budget, time.Second/4) && !OnDevice(stage.Backend) {
		return first.Seconds(), nil
	}
	runtime.GC() // so that no collection of the check's garbage runs beside a sample
	return medianRun(c, stage.Backend, budget)
}

// Verify runs a case once on b, and checks the output.
func Verify(c Case, b *backend.Backend) error {
	stage := &Stage{Backend: b}
	_, err := firstRun(c, stage)
	return errors.Join(err, stage.close())
}

// firstRun sets a case up, and times the run whose output it then checks.
func firstRun(c Case, stage *Stage) (time.Duration, error) {
	if err := errors.Join(c.SetUp(stage), stage.err); err != nil {
		return 0, err
	}
	elapsed, err := timeRuns(c, stage.Backend, 1)
	if err != nil {
		return 0, err
	}
	if err = c.Check(); err != nil && !errors.Is(err, backend.ErrDevice) && !errors.Is(err, backend.ErrOutOfMemory) {
		err = fmt.Errorf("%w: %w", ErrWrong, err)
	}
	return elapsed, err
}

// OnDevice reports whether b is an OpenCL backend.
func OnDevice(b *backend.Backend) bool {
	return (*dev.Handle)(b).Kind() == dev.Device
}

// medianRun doubles the runs in a sample until they fill its share of the budget, which also warms
// up, and then samples.
func medianRun(c Case, b *backend.Backend, budget time.Duration) (float64, error) {
	var seconds []float64
	start := machine.Now()
	for n := 1; len(seconds) == 0 || len(seconds) < samples && machine.Since(start) < budget; {
		began := machine.Now()
		elapsed, err := sample(c, b, n)
		if err != nil {
			return 0, err
		}
		if elapsed == 0 || len(seconds) == 0 && machine.Since(began) < budget/(2*samples) {
			n *= 2
			continue
		}
		seconds = append(seconds, elapsed.Seconds()/float64(n))
	}
	slices.Sort(seconds)
	return (seconds[(len(seconds)-1)/2] + seconds[len(seconds)/2]) / 2, nil
}

// sample times n runs, leaving out any resets between them.
func sample(c Case, b *backend.Backend, n int) (time.Duration, error) {
	resetter, ok := c.(Resetter)
	if !ok {
		return timeRuns(c, b, n)
	}
	var total time.Duration
	for range n {
		if err := resetter.Reset(); err != nil {
			return 0, err
		}
		elapsed, err := timeRuns(c, b, 1)
		if err != nil {
			return 0, err
		}
		total += elapsed
	}
	return total, nil
}

// timeRuns times n runs from an idle backend to an idle backend.
func timeRuns(c Case, b *backend.Backend, n int) (time.Duration, error) {
	if err := b.Sync(); err != nil {
		return 0, err
	}
	start := machine.Now()
	for range n {
		if err := c.Run(); err != nil {
			return 0, err
		}
	}
	err := b.Sync()
	return machine.Since(start), err
}
