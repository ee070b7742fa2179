package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/measure/probe"
	"github.com/throughput/throughput/internal/measure/suite"
)

const (
	width, height = 3264, 2448
	frameLen      = width * height
	sampleFrames  = 24
)

// A work is a stage that repeats its kernel for some passes, so that it can be made as long as the upload.
type work[In uint8 | float32, Out any] struct {
	resultLen int
	setUp     func(b *backend.Backend, passes int) (gpu.Stage[In, Out], error)

	// check is given the result of a frame that holds its number n, and then zeros.
	check func(n, passes int, result []Out) bool
}

// saxpyWork sends floats both ways, so all three steps take about as long.
var saxpyWork = work[float32, float32]{
	resultLen: frameLen,
	setUp: func(b *backend.Backend, passes int) (gpu.Stage[float32, float32], error) {
		return func(_ context.Context, _ int, dst, src backend.Buffer[float32]) error {
			err := backend.Copy(b, dst, src)
			for range passes {
				err = cmp.Or(err, blas.AxpyOn(b, 1, src, dst))
			}
			return err
		}, nil
	},
	check: func(n, passes int, result []float32) bool { return result[0] == float32(n*(passes+1)) },
}

// cameraWork sends bytes up, and only their histogram down.
var cameraWork = work[uint8, uint64]{
	resultLen: 256,
	setUp: func(b *backend.Backend, passes int) (gpu.Stage[uint8, uint64], error) {
		blurred, err := backend.Alloc[uint8](b, frameLen)
		return func(_ context.Context, _ int, counts backend.Buffer[uint64], frame backend.Buffer[uint8]) error {
			for range passes {
				if err := conv.GaussianOn(b, probe.Gray(blurred, width, height), probe.Gray(frame, width, height), 7, 2.5, conv.Mirror); err != nil {
					return err
				}
			}
			return hist.CountOn(b, counts, blurred)
		}, err
	},
	check: func(_, _ int, counts []uint64) bool {
		var total uint64
		for _, count := range counts {
			total += count
		}
		return total == frameLen && counts[0] >= frameLen-64 // only the corner is lit
	},
}

func pipelineRows[In uint8 | float32, Out any](t *harness.Table, name string, w work[In, Out]) {
	row := harness.Row{Work: name, Peer: "serial", Where: harness.GPU, Unit: "frames/s", Target: 1.6}
	passes := 0 // found for the first row
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		pair, _, err := w.pair(e, name, &passes)
		if err == nil {
			pair.Peer, _, err = w.stream(e, gpu.Serial, passes)
		}
		return pair, err
	})
	row.Peer, row.Target = "slowest step", 1/1.15
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		pair, slowest, err := w.pair(e, name, &passes)
		pair.Peer = func(n int) (time.Duration, error) { return slowest(n * sampleFrames) }
		return pair, err
	})
}

// pair returns our side, and the slowest step by itself. If passes is 0, it sets it to balance the stage and the upload.
func (w work[In, Out]) pair(e *harness.Env, name string, passes *int) (pair harness.Pair, slowest harness.Side, err error) {
	b := e.Backend
	frame, result := harness.Upload(e, make([]In, frameLen)), harness.Upload(e, make([]Out, w.resultLen))
	pinnedFrame, _, frameErr := backend.AllocHost[In](b, frameLen)
	pinnedResult, _, resultErr := backend.AllocHost[Out](b, w.resultLen)
	e.Keep(pinnedFrame)
	e.Keep(pinnedResult)
	err = cmp.Or(frameErr, resultErr)

	seconds := func(step harness.Side) float64 {
		_, coldErr := step(2)
		took, warmErr := step(8)
		err = cmp.Or(err, coldErr, warmErr)
		return took.Seconds() / 8
	}
	compute := func(passes int) harness.Side {
		stage, setUpErr := w.setUp(b, passes)
		return harness.Queued(b, func() error { return cmp.Or(setUpErr, stage(context.Background(), 0, result, frame)) })
	}
	upload := harness.Loop(func() error { return backend.Copy(b, frame, pinnedFrame) })
	download := harness.Loop(func() error { return backend.Copy(b, pinnedResult, result) })
	if *passes == 0 {
		one, three := seconds(compute(1)), seconds(compute(3))
		each := max((three-one)/2, one/8)
		*passes = 1 + max(int(math.Round((seconds(upload)-one)/each)), 0)
	}
	steps := []harness.Side{upload, compute(*passes), download}
	times := []float64{seconds(steps[0]), seconds(steps[1]), seconds(steps[2])}
	if err != nil {
		return pair, nil, err
	}

	ours, mode, err := w.stream(e, gpu.Auto, *passes)
	e.Describe(fmt.Sprintf("%s: upload %s, stage of %d passes %s, download %s; the default mode is %v", name,
		suite.FormatSeconds(times[0]), *passes, suite.FormatSeconds(times[1]), suite.FormatSeconds(times[2]), mode))
	pair = harness.Pair{Ours: ours, Amount: sampleFrames, Check: func() error {
		_, err := ours(1)
		return err
	}}
	return pair, steps[slices.Index(times, slices.Max(times))], err
}

// stream returns a side that times sampleFrames of a pipeline's steady flow, and checks every result.
func (w work[In, Out]) stream(e *harness.Env, mode gpu.Mode, passes int) (harness.Side, gpu.Mode, error) {
	setUp := func(b *backend.Backend) (gpu.Stage[In, Out], error) { return w.setUp(b, passes) }
	p, err := gpu.NewPipelineOn(e.Backend, frameLen, w.resultLen, setUp, gpu.PipelineOptions{Mode: mode})
	if err != nil {
		return nil, mode, err
	}
	e.Keep(p)
	return func(n int) (time.Duration, error) {
		return probe.Steady(p, n*sampleFrames, func(n int, result []Out) error {
			if !w.check(n%256, passes, result) {
				return fmt.Errorf("the result is wrong, and begins %v", result[:2])
			}
			return nil
		})
	}, p.Mode(), nil
}
