package gpu

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// A lane is the buffers, stage and command queue for one frame in flight. A frame's upload, stage and download
// follow each other in that queue, so no queue ever waits for another, and the device is free to overlap different
// lanes.
type lane[In, Out any] struct {
	handle *dev.Handle
	frame  *dev.Frame[In]
	result *dev.Frame[Out]
	stage  Stage[In, Out]
}

// mapFrame maps the frame's buffer, and returns it for the host to fill.
func (l *lane[In, Out]) mapFrame() (_ []In, err error) {
	c := dev.Begin(l.handle, "mapping")
	defer c.Recover(&err)
	l.frame.ToHost(&c, false) // done already, unless the last frame was abandoned
	c.Wait()
	return l.frame.Host(), c.End()
}

// upload and download only queue their work.
func (l *lane[In, Out]) upload() (err error) {
	c := dev.Begin(l.handle, "upload")
	defer c.Recover(&err)
	l.frame.ToDevice(&c, true)
	l.result.ToDevice(&c, false)
	return c.End()
}

func (l *lane[In, Out]) compute(ctx context.Context, n int) error {
	return l.stage(ctx, n, backend.Buffer[Out](l.result.Span), backend.Buffer[In](l.frame.Span))
}

func (l *lane[In, Out]) download() (err error) {
	c := dev.Begin(l.handle, "download")
	defer c.Recover(&err)
	l.result.ToHost(&c, true)
	l.frame.ToHost(&c, false)
	return c.End()
}

type lanes[In, Out any] []*lane[In, Out]

func (all lanes[In, Out]) sync() (err error) {
	for _, l := range all {
		err = cmp.Or(err, l.handle.Sync())
	}
	return err
}

func (all lanes[In, Out]) close() (err error) {
	for _, l := range all {
		err = cmp.Or(err, l.handle.Close())
	}
	return err
}

// closeExcept closes the lanes that are not kept. Functions that make lanes defer it, so that it runs after an error
// and after a user's panic alike. It ignores errors, since a device that fails here has failed before, or fails the
// first frame too.
func (all lanes[In, Out]) closeExcept(kept lanes[In, Out]) {
	for _, l := range all {
		if !slices.Contains(kept, l) {
			_ = l.handle.Close()
		}
	}
}

// A laneConfig is everything needed to make a pipeline's lanes.
type laneConfig[In, Out any] struct {
	parent              *dev.Handle
	frameLen, resultLen int
	setUp               func(be *backend.Backend) (Stage[In, Out], error)
	lanes               int
}

// open returns lanes for a mode, already warmed up.
func (d laneConfig[In, Out]) open(mode Mode) (kept lanes[In, Out], err error) {
	if mode == Serial {
		d.lanes = 1
	}
	if err := d.checkMemory(d.lanes); err != nil {
		return nil, err
	}
	var all lanes[In, Out]
	defer func() { all.closeExcept(kept) }()
	for i := range d.lanes {
		handle, err := d.parent.Sibling(mode == Contexts)
		if err != nil {
			return nil, err
		}
		all = append(all, &lane[In, Out]{handle: handle})
		if err := d.initLane(all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkMemory refuses lanes that may each fit in memory, but not together, since a lane's backend counts only its
// own allocations. Frames take host memory on every backend.
func (d laneConfig[In, Out]) checkMemory(count int) error {
	limit := scratch.Limit()
	if info := d.parent.Info(); info != nil {
		limit = min(limit, info.Memory)
	}
	laneBytes := float64(d.frameLen)*float64(reflect.TypeFor[In]().Size()) + float64(d.resultLen)*float64(reflect.TypeFor[Out]().Size())
	if float64(count)*laneBytes > float64(limit) {
		return fmt.Errorf("%w: the lanes need %d × %.0f bytes, and there are %d", backend.ErrOutOfMemory, count, laneBytes, limit)
	}
	return nil
}

// warmRounds is how many uses of its buffers an Adreno 330 needs to reach its steady speed.
const warmRounds = 2

// initLane allocates a lane's buffers, sets up its stage, and runs the warm-up frames.
func (d laneConfig[In, Out]) initLane(l *lane[In, Out]) (err error) {
	c := dev.Begin(l.handle, "allocating a lane")
	defer c.Recover(&err)
	l.frame, l.result = dev.NewFrame[In](&c, d.frameLen), dev.NewFrame[Out](&c, d.resultLen)
	if err = c.End(); err != nil {
		return err
	}
	if l.stage, err = d.setUp((*backend.Backend)(l.handle)); err != nil {
		return fmt.Errorf("setUp: %w", err)
	}
	if l.stage == nil {
		return fmt.Errorf("%w: setUp returned a nil stage", backend.ErrInvalid)
	}
	rounds := warmRounds
	if l.handle.Kind() != dev.Device {
		rounds = 1
	}
	return warmUpStream[In, Out](rounds).serial(context.Background(), l)
}
