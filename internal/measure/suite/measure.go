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
func Measure(c Case, b *backend.Backend, o Options) (seconds float64, err error) {
	err = onStage(c, b, o, func(runs timing.Side) (err error) {
		seconds, err = timing.Typical(o.Budget, runs)
		return err
	})
	return seconds, err
}

// onStage sets a case up, checks its first run, and gives measure the side that times more runs.
func onStage(c Case, b *backend.Backend, o Options, measure func(runs timing.Side) error) (err error) {
	stage := &Stage{Backend: b, transfers: o.Transfers}
	defer func() { err = errors.Join(err, stage.Close()) }()
	first, err := firstRun(c, stage)
	if err != nil {
		return err
	}
	// A host run this long gains nothing from warming up, so it stands for the others. A device's first run builds its programs.
	if first > max(2*o.Budget, time.Second/4) && !OnDevice(b) {
		return measure(func(n int) (time.Duration, error) { return time.Duration(n) * first, nil })
	}
	return measure(sideOf(c, b))
}

// Start sets a case up on b, checks its first run, and returns the side that times more runs. The caller closes the
// stage, also after an error.
func Start(c Case, b *backend.Backend, transfers bool) (timing.Side, *Stage, error) {
	stage := &Stage{Backend: b, transfers: transfers}
	_, err := firstRun(c, stage)
	return sideOf(c, b), stage, err
}

// Verify runs a case once on b, and checks the output.
func Verify(c Case, b *backend.Backend) error {
	stage := &Stage{Backend: b}
	_, err := firstRun(c, stage)
	return errors.Join(err, stage.Close())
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
