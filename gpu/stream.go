package gpu

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// A stream takes each frame through three steps: send, process and receive.
type stream[In, Out any] struct {
	fill   func(ctx context.Context, n int, frame []In) error
	use    func(n int, result []Out) error
	warmUp bool // every frame is a WarmUp
}

// warmUpStream returns a stream of so many WarmUp frames.
func warmUpStream[In, Out any](frames int) stream[In, Out] {
	return stream[In, Out]{
		fill: func(_ context.Context, n int, _ []In) error {
			if n == frames {
				return io.EOF
			}
			return nil
		},
		use:    func(int, []Out) error { return nil },
		warmUp: true,
	}
}

// errEnd takes the place of the frame after the last. It is not io.EOF, which from a stage is a failure.
var errEnd = errors.New("end of the stream")

func (s stream[In, Out]) send(ctx context.Context, l *lane[In, Out], n int) error {
	frame, err := l.mapFrame()
	if err != nil {
		return err
	}
	if err := s.fill(ctx, n, frame); errors.Is(err, io.EOF) {
		return errEnd
	} else if err != nil {
		return err
	}
	return l.upload()
}

func (s stream[In, Out]) process(ctx context.Context, l *lane[In, Out], n int) error {
	if s.warmUp {
		n = WarmUp
	}
	if err := l.compute(ctx, n); err != nil {
		return err
	}
	return l.download()
}

func (s stream[In, Out]) receive(ctx context.Context, l *lane[In, Out], n int) error {
	if err := l.handle.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.use(n, l.result.Host())
}

// outcome returns the result of a stream that err has ended at frame n.
func (s stream[In, Out]) outcome(ctx context.Context, n int, err error) error {
	switch {
	case err == errEnd && ctx.Err() == nil:
		return nil
	case err == errEnd:
		err = ctx.Err() // which may be why fill stopped
	case s.warmUp:
		return fmt.Errorf("warm-up: %w", err)
	}
	if cause := context.Cause(ctx); cause != ctx.Err() && errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return fmt.Errorf("frame %d: %w", n, err)
}

func (s stream[In, Out]) run(ctx context.Context, all lanes[In, Out]) error {
	if len(all) == 1 {
		return s.serial(ctx, all[0])
	}
	return s.overlapped(ctx, all)
}

func (s stream[In, Out]) serial(ctx context.Context, l *lane[In, Out]) error {
	for n := 0; ; n++ {
		err := ctx.Err()
		if err == nil {
			err = s.send(ctx, l, n)
		}
		if err == nil {
			err = s.process(ctx, l, n)
		}
		if err == nil {
			err = s.receive(ctx, l, n)
		}
		if err != nil {
			return s.outcome(ctx, n, err)
		}
	}
}

// A handoff passes a lane from one step to the next. One with an error is the last that a step sends.
type handoff[In, Out any] struct {
	lane *lane[In, Out]
	err  error
}

// overlapped runs the three steps concurrently. The lanes circulate through three channels, each with capacity for
// them all. An error is sent in place of its frame, so the frames before it are still delivered.
func (s stream[In, Out]) overlapped(ctx context.Context, all lanes[In, Out]) error {
	free := make(chan handoff[In, Out], len(all))
	sent := make(chan handoff[In, Out], len(all))
	processed := make(chan handoff[In, Out], len(all))
	for _, l := range all {
		free <- handoff[In, Out]{lane: l}
	}

	ahead, stop := context.WithCancel(ctx)
	var steps panicGroup
	defer steps.wait()
	defer close(free)
	defer stop()
	steps.start(func() { runStep(ahead, free, sent, s.send) })
	steps.start(func() { runStep(ahead, sent, processed, s.process) })

	for n := 0; ; n++ {
		t, ok := <-processed
		if !ok {
			return nil // a step has panicked, and wait repeats the panic
		}
		if t.err == nil {
			t.err = s.receive(ctx, t.lane, n)
		}
		if t.err != nil {
			return s.outcome(ctx, n, t.err)
		}
		free <- t
	}
}

// runStep does one step of each frame, up to the first error.
func runStep[In, Out any](ctx context.Context, from <-chan handoff[In, Out], to chan<- handoff[In, Out],
	step func(context.Context, *lane[In, Out], int) error,
) {
	defer close(to)
	n := 0
	for t := range from {
		if t.err == nil {
			t.err = ctx.Err()
		}
		if t.err == nil {
			t.err = step(ctx, t.lane, n)
		}
		if to <- t; t.err != nil {
			return
		}
		n++
	}
}
