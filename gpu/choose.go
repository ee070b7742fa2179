package gpu

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
)

const (
	trialTime      = 20 * time.Millisecond // how long a mode is timed for, unless minTrialFrames take longer
	minTrialFrames = 3                     // for each lane, so that the stream's start and end count for little
	mostFrames     = 16

	// maxTimeRatio is the most time, relative to Queues, that another mode may take and still replace it. Serial
	// would not overlap the user's own functions, which the trial leaves out, and contexts cost memory.
	maxTimeRatio = 0.85

	// minContextGain is the least saving on each frame that justifies Contexts, which take up to a second to open.
	minContextGain = 200 * time.Microsecond
)

// timings are the times of one frame.
type timings struct {
	serial, queues time.Duration
	slowest        time.Duration // of the upload, the stage and the download, which no mode can beat
}

// contextsMayHelp reports whether the queues hid less than half of what overlap can hide, and the rest is worth
// saving.
func (t timings) contextsMayHelp() bool {
	left := min(t.queues, t.serial) - t.slowest
	return left > (t.serial-t.slowest)/2 && left >= minContextGain && clearlyFaster(t.slowest, min(t.queues, t.serial))
}

func clearlyFaster(a, b time.Duration) bool { return float64(a) <= maxTimeRatio*float64(b) }

// choose returns the fastest mode, with its lanes.
func (d laneConfig[In, Out]) choose() (_ Mode, best lanes[In, Out], err error) {
	queues, err := d.open(Queues)
	if err != nil || d.parent.Kind() != dev.Device {
		return Queues, queues, err // the host has no transfers to time
	}
	defer func() { queues.closeExcept(best) }()
	t, err := queues.timings()
	if err != nil {
		return 0, nil, err
	}
	if t.contextsMayHelp() && d.checkMemory(2*d.lanes) == nil {
		if contexts := d.contextsIfFaster(t); contexts != nil {
			return Contexts, contexts, nil
		}
	}
	if clearlyFaster(t.serial, t.queues) {
		return Serial, queues[:1], nil
	}
	return Queues, queues, nil
}

// contextsIfFaster returns lanes in mode Contexts if they are faster. It returns nil if they are not, or if they
// fail, as they do on a device without memory for more.
func (d laneConfig[In, Out]) contextsIfFaster(t timings) (kept lanes[In, Out]) {
	contexts, err := d.open(Contexts)
	if err != nil {
		return nil
	}
	defer func() { contexts.closeExcept(kept) }()
	if each, err := contexts.timeFrame(t.serial); err == nil && clearlyFaster(each, min(t.queues, t.serial)) {
		return contexts
	}
	return nil
}

// timings measures lanes that have a queue each.
func (all lanes[In, Out]) timings() (t timings, err error) {
	steps, err := all[0].timeSteps()
	if err != nil {
		return t, err
	}
	t.slowest = slices.Max(steps)
	if t.serial, err = all[:1].timeFrame(t.slowest); err != nil {
		return t, err
	}
	t.queues, err = all.timeFrame(t.serial)
	if err == nil && clearlyFaster(t.serial, t.queues) { // this is rare, and may be timing noise
		t.queues, err = all.timeFrame(t.serial)
	}
	return t, err
}

// timeSteps returns the times of a frame's upload, stage and download, each by itself.
func (l *lane[In, Out]) timeSteps() ([]time.Duration, error) {
	var times []time.Duration
	for _, step := range []func() error{l.upload, func() error { return l.compute(context.Background(), WarmUp) }, l.download} {
		start := machine.Now()
		if err := errors.Join(step(), l.handle.Sync()); err != nil {
			return nil, err
		}
		times = append(times, machine.Since(start))
	}
	return times, nil
}

// timeFrame returns the time of a frame in a short stream. A rough guess at it sets the stream's length.
func (all lanes[In, Out]) timeFrame(guess time.Duration) (time.Duration, error) {
	frames := min(max(int(trialTime/max(guess, time.Microsecond)), minTrialFrames*len(all)), mostFrames*len(all))
	start := machine.Now()
	err := warmUpStream[In, Out](frames).run(context.Background(), all)
	return machine.Since(start) / time.Duration(frames), err
}
