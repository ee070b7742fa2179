package lbm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
)

// A DivergedError reports that the flow passed the speed of sound, or lost all its density, somewhere.
// Every method that needs the state then returns it, until [Simulation.SetState] or [Simulation.Load].
type DivergedError struct {
	Step int64 // the first whose collision met such a cell, counted from 1 as [Simulation.Steps] does

	cause string
}

func (e *DivergedError) Error() string {
	return fmt.Sprintf("the flow diverged at step %d; %s", e.Step, e.cause)
}

const (
	// burstTime is about how long Run works before it checks its context and reports progress.
	burstTime = 20 * time.Millisecond

	// Temporal blocking needs several steps at once, so the CPU takes blockedBurst if they fit in longBurstTime.
	blockedBurst  = 24
	longBurstTime = time.Second
)

// Run advances the simulation by the given number of steps. On a device the state stays there.
//
// If ctx ends, Run returns its error after a whole step, and the simulation can go on from there.
// If the flow diverges, the error holds a [*DivergedError].
func (s *Simulation[T]) Run(ctx context.Context, steps int) error {
	for done := 0; ; {
		if err := s.checkRun(ctx, done, steps); err != nil || done == steps {
			return err
		}
		burst := s.nextBurst(steps - done)
		good, err := s.advance(burst)
		if err := s.endBurst(burst, good, err); err != nil {
			return err
		}
		if done += burst; s.progress != nil {
			s.progress(int64(done), int64(steps))
		}
	}
}

const runOp = "lbm.Run"

// checkRun returns the reason, if there is one, why a call of Run cannot go on.
func (s *Simulation[T]) checkRun(ctx context.Context, done, steps int) error {
	if steps < 0 {
		return dev.Errorf(runOp, dev.ErrInvalid, "steps is %d; it must not be negative", steps)
	}
	if ctx == nil {
		return dev.Errorf(runOp, dev.ErrInvalid, "ctx is nil; pass context.Background()")
	}
	if err := s.check(runOp, true); err != nil || done == steps {
		return err
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%s: stopped after %d of %d steps: %w", runOp, done, steps, err)
	}
	return nil
}

func (s *Simulation[T]) nextBurst(left int) int {
	return min(max(s.burst, 1), left, s.average.untilSample())
}

// maxBurst bounds the launches that wait in a device's queue.
const maxBurst = 4096

// adjustBurst sets the length of the next burst from the time that the last one took.
func (s *Simulation[T]) adjustBurst(steps int, took time.Duration) {
	stepsIn := func(d time.Duration) float64 { return float64(steps) * float64(d) / float64(max(took, 1)) }
	wanted := stepsIn(burstTime)
	if s.handle.Kind() == dev.Tuned {
		wanted = max(wanted, min(blockedBurst, stepsIn(longBurstTime)))
	}
	s.burst = int(min(wanted, float64(4*max(steps, s.burst)), maxBurst))
}

// advance takes a burst's steps, and returns how many came before one that diverged.
func (s *Simulation[T]) advance(steps int) (good int, err error) {
	call, start := dev.Begin(s.handle, runOp), machine.Now()
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		good = s.stepOpenCL(&call, steps)
	case call.Kind == dev.Naive:
		for good < steps && s.stepNaive(s.steps+int64(good)) {
			good++
		}
	default:
		call.RefreshWorkers()
		good = s.stepCPU(call.CPU, steps)
	}
	s.adjustBurst(steps, machine.Since(start))
	return good, call.End()
}

// endBurst counts a burst's steps, given what advance returned.
func (s *Simulation[T]) endBurst(steps, good int, err error) error {
	if err != nil {
		if errors.Is(err, dev.ErrDevice) || errors.Is(err, dev.ErrOutOfMemory) {
			s.broken = err // some of the launches may have run
		}
		return err
	}
	s.steps += int64(good)
	if good < steps {
		s.broken = &DivergedError{Step: s.steps + 1, cause: s.likelyCause()}
		return fmt.Errorf("%s: %w", runOp, s.broken)
	}
	return s.addToAverages(runOp, steps)
}

// fragileTau is the relaxation time below which sharp gradients commonly make the method unstable.
const fragileTau = 0.55

func (s *Simulation[T]) likelyCause() string {
	p := &s.parameters
	force := p.force()
	pushed := float64(dot(force, force)) * float64(s.steps+1) * float64(s.steps+1)
	switch {
	case pushed > MaxSpeed*MaxSpeed:
		return "the force has probably driven it too fast: use a weaker Force or a higher Tau"
	case p[d3q19.Tau] >= fragileTau:
		return "it is probably too fast somewhere: lower the speeds, and give every inlet a way to an outlet"
	case p[d3q19.Eddy] == 0:
		return fmt.Sprintf("Tau, %v, is probably too near 0.5 for it: use more cells, or set Smagorinsky", p[d3q19.Tau])
	}
	return fmt.Sprintf("Tau, %v, is probably too near 0.5 for it: use more cells or lower speeds", p[d3q19.Tau])
}
