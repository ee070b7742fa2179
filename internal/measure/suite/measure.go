package suite

import (
	"errors"
	"fmt"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/timing"
)

// ErrWrong marks an output that the oracle rejects.
var ErrWrong = errors.New("wrong result")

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
	return seconds, errors.Join(err, stage.close())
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
	return timing.Typical(budget, sideOf(c, stage.Backend))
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
	elapsed, err := runsOf(c, stage.Backend)(1)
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

// sideOf times a case's runs, leaving out any resets between them.
func sideOf(c Case, b *backend.Backend) timing.Side {
	if resetter, ok := c.(Resetter); ok {
		return timing.Fresh(resetter.Reset, runsOf(c, b))
	}
	return runsOf(c, b)
}

// runsOf times runs from an idle backend to an idle backend.
func runsOf(c Case, b *backend.Backend) timing.Side {
	runs := timing.Queued(b, c.Run)
	return func(n int) (time.Duration, error) {
		if err := b.Sync(); err != nil {
			return 0, err
		}
		return runs(n)
	}
}
