package gpu

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// A Stage computes the result of frame n, with On calls on the backend that it was set up for. It may overwrite src,
// and must write all of dst that matters, since dst holds an earlier result. Both are valid only until it returns.
//
// A pipeline calls its stages one at a time, in the order of the frames. The context ends when the stream does, and is
// for long calls such as a ray cast.
type Stage[In, Out any] func(ctx context.Context, n int, dst backend.Buffer[Out], src backend.Buffer[In]) error

// WarmUp is the number that a [Stage] is given for a frame whose result is thrown away. The frame holds zeros, or what
// the stage wrote there. A stage that keeps totals should leave these frames out.
const WarmUp = -1

// A Mode is how a pipeline overlaps its frames.
type Mode int

// The modes. They give the same results. On the CPU, Queues and Contexts both overlap the stage with the functions
// that fill frames and use results.
const (
	Auto     Mode = iota // the one that a short measurement finds fastest
	Serial               // one frame at a time, on the caller's goroutine
	Queues               // a queue for each lane, in the backend's context
	Contexts             // a context for each lane, with its own programs, for drivers that overlap nothing within one
)

// String returns the name in lower case.
func (m Mode) String() string {
	if m < Auto || m > Contexts {
		return "Mode(" + strconv.Itoa(int(m)) + ")"
	}
	return [...]string{"auto", "serial", "queues", "contexts"}[m]
}

// PipelineOptions configures a pipeline. The zero value measures which mode is best.
type PipelineOptions struct {
	_ struct{}

	Mode Mode

	// Lanes is the most frames under way at once, up to 64. Each lane has its own frame, result and stage.
	// 0 means 3, or 4 on a discrete card. Serial has one.
	Lanes int
}

const maxLanes = 64

// A Pipeline feeds a stream of frames through a stage. While one frame computes, the next is filled and uploaded, and
// the last one's result is downloaded and used. Its memory is fixed when it is made.
type Pipeline[In, Out any] struct {
	mode  Mode
	lanes lanes[In, Out]

	mu     sync.Mutex
	closed bool
	stop   context.CancelCauseFunc // of the Run in progress
}

// NewPipeline returns a pipeline on the default backend for frames of frameLen elements and results of resultLen.
//
// It calls setUp for each lane, with a backend that belongs to the lane and is closed with it. There setUp makes what
// its stage needs, such as plans and temporaries, which so need no Close of their own. Buffers and objects of other
// backends do not work on it. To choose a mode, NewPipeline may set up more lanes than it keeps.
//
// It then sends [WarmUp] frames down every lane, so that the first real frame finds its programs built and its memory
// allocated.
func NewPipeline[In, Out any](frameLen, resultLen int, setUp func(be *backend.Backend) (Stage[In, Out], error),
	o PipelineOptions,
) (*Pipeline[In, Out], error) {
	return NewPipelineOn(nil, frameLen, resultLen, setUp, o)
}

// NewPipelineOn is [NewPipeline] with lanes like the given backend: on its device, or with its workers.
func NewPipelineOn[In, Out any](be *backend.Backend, frameLen, resultLen int,
	setUp func(be *backend.Backend) (Stage[In, Out], error), o PipelineOptions,
) (*Pipeline[In, Out], error) {
	const op = "gpu.NewPipeline"
	switch {
	case frameLen < 1 || resultLen < 1:
		return nil, dev.Errorf(op, backend.ErrInvalid, "frameLen is %d and resultLen is %d: both must be positive", frameLen, resultLen)
	case setUp == nil:
		return nil, dev.Errorf(op, backend.ErrInvalid, "setUp is nil")
	case o.Mode < Auto || o.Mode > Contexts:
		return nil, dev.Errorf(op, backend.ErrInvalid, "Mode is %d", int(o.Mode))
	case o.Lanes < 0 || o.Lanes > maxLanes:
		return nil, dev.Errorf(op, backend.ErrInvalid, "Lanes is %d, outside 0 to %d", o.Lanes, maxLanes)
	}
	d := laneConfig[In, Out]{parent: (*dev.Handle)(be).Resolve(), frameLen: frameLen, resultLen: resultLen, setUp: setUp, lanes: o.Lanes}
	if d.lanes == 0 {
		d.lanes = defaultLanes(d.parent.Info())
	}
	p := &Pipeline[In, Out]{mode: o.Mode}
	var err error
	if o.Mode == Auto {
		p.mode, p.lanes, err = d.choose()
	} else {
		p.lanes, err = d.open(o.Mode)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	return p, nil
}

// defaultLanes gives one frame each to the upload, the stage and the download. A discrete card runs those three at
// once and at full speed, so it needs a fourth for the host to work on meanwhile.
func defaultLanes(info *opencl.Info) int {
	if info != nil && !info.UnifiedMemory {
		return 4
	}
	return 3
}

// Mode returns the mode in use, which is never Auto.
func (p *Pipeline[In, Out]) Mode() Mode { return p.mode }

// Run processes frames 0, 1, 2 and so on, until fill returns io.EOF and every result has been used.
//
// The function fill writes frame n in place, into the memory that the device reads, which holds an earlier frame.
// With more than one lane it runs ahead on another goroutine, and its context ends when the stream does. The function
// use is given the results in order, on the caller's goroutine. Each slice is valid only until its function returns.
//
// An error in a frame ends the stream once the results before it have been used, and is returned with the frame's
// number. Cancelling ctx ends it without using any more. In every case Run returns only when no function is running
// and the device is idle, and the pipeline can then run again. It runs one stream at a time.
//
// A panic in fill or the stage ends the stream as an error does, and then continues in the caller's goroutine.
func (p *Pipeline[In, Out]) Run(ctx context.Context,
	fill func(ctx context.Context, n int, frame []In) error, use func(n int, result []Out) error,
) (err error) {
	const op = "gpu.Pipeline.Run"
	if p == nil || ctx == nil || fill == nil || use == nil {
		return dev.Errorf(op, backend.ErrInvalid, "the pipeline, ctx, fill or use is nil")
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := p.begin(stop); err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	defer func() {
		if err = cmp.Or(err, p.end()); err != nil {
			err = fmt.Errorf("%s: %w", op, err)
		}
	}()
	return stream[In, Out]{fill: fill, use: use}.run(running, p.lanes)
}

var errClosed = fmt.Errorf("%w: the pipeline is closed", backend.ErrClosed)

func (p *Pipeline[In, Out]) begin(stop context.CancelCauseFunc) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return errClosed
	case len(p.lanes) == 0:
		return fmt.Errorf("%w: the pipeline is not from NewPipeline", backend.ErrInvalid)
	case p.stop != nil:
		return fmt.Errorf("%w: the pipeline is already running", backend.ErrInvalid)
	}
	p.stop = stop
	return nil
}

// end waits for the frames that a stream has abandoned, and completes a Close that came during it.
func (p *Pipeline[In, Out]) end() error {
	err := p.lanes.sync() // outside the lock, so that Close does not wait
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop = nil
	if p.closed {
		return cmp.Or(err, p.lanes.close())
	}
	return err
}

// Close frees the lanes, and all that was made on their backends. It may be repeated. During a Run it returns at once,
// and that Run ends with backend.ErrClosed and frees them.
func (p *Pipeline[In, Out]) Close() error {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.stop != nil {
		p.stop(errClosed)
		return nil
	}
	if err := p.lanes.close(); err != nil {
		return fmt.Errorf("gpu.Pipeline.Close: %w", err)
	}
	return nil
}
