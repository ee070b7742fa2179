package gpu_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/opencl/cl/faulttest"
	"github.com/throughput/throughput/internal/scratch"
	"github.com/throughput/throughput/internal/testkit"
)

// devices runs f on the OpenCL device as if it were a discrete card, and as if it shared the host's memory.
func devices(t *testing.T, f func(t *testing.T, b *backend.Backend)) {
	if !dev.OpenCL {
		return
	}
	for name, unified := range map[string]bool{"discrete": false, "unified": true} {
		t.Run(name, func(t *testing.T) {
			testkit.OpenCL(t) // whose own objects stay
			objects := cl.Live()
			t.Cleanup(func() {
				if cl.Live() > objects { // there may be fewer, since idle temporaries expire
					t.Errorf("%d objects leaked", cl.Live()-objects)
				}
			})
			f(t, testkit.OpenAs(t, func(info *opencl.Info) { info.UnifiedMemory = unified }))
		})
	}
}

// everywhere runs f on every kind of backend in the given modes.
func everywhere(t *testing.T, modes []gpu.Mode, f func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions)) {
	each := func(t *testing.T, b *backend.Backend) {
		for _, mode := range modes {
			t.Run(mode.String(), func(t *testing.T) { f(t, b, gpu.PipelineOptions{Mode: mode}) })
		}
	}
	t.Run("naive", func(t *testing.T) { each(t, backend.Naive()) })
	t.Run("cpu", func(t *testing.T) { each(t, testkit.CPU(t, backend.Best, 2)) })
	devices(t, each)
}

var (
	allModes = []gpu.Mode{gpu.Auto, gpu.Serial, gpu.Queues, gpu.Contexts}

	// Contexts schedule their frames as Queues do, and are slow to open.
	schedules = []gpu.Mode{gpu.Serial, gpu.Queues}
)

const frameLen = 40

// echo returns a pipeline whose results are its frames. It calls hook in the stage of each real frame.
func echo(t *testing.T, b *backend.Backend, o gpu.PipelineOptions, hook func(n int) error) *gpu.Pipeline[int32, int32] {
	p, err := gpu.NewPipelineOn(b, frameLen, frameLen, func(b *backend.Backend) (gpu.Stage[int32, int32], error) {
		return func(_ context.Context, n int, dst, src backend.Buffer[int32]) error {
			if n != gpu.WarmUp && hook != nil {
				if err := hook(n); err != nil {
					return err
				}
			}
			return backend.Copy(b, dst, src)
		}, nil
	}, o)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, p.Close()) })
	return p
}

// numbered fills so many frames with their own numbers.
func numbered[T int32 | float32](frames int) func(context.Context, int, []T) error {
	return func(_ context.Context, n int, frame []T) error {
		if n == frames {
			return io.EOF
		}
		for i := range frame {
			frame[i] = T(n)
		}
		return nil
	}
}

// A tally checks that the results of numbered frames come in order, and counts them.
type tally struct{ used int }

func (c *tally) use(n int, result []int32) error {
	if n != c.used || slices.Min(result) != int32(n) || slices.Max(result) != int32(n) {
		return fmt.Errorf("result %d came as %d, holding %v", c.used, n, result)
	}
	c.used++
	return nil
}

func checkRunSucceeds(t *testing.T, p *gpu.Pipeline[int32, int32], frames int) {
	t.Helper()
	var c tally
	if err := p.Run(t.Context(), numbered[int32](frames), c.use); err != nil || c.used != frames {
		t.Errorf("%d of %d frames, and error %v", c.used, frames, err)
	}
}

// The stage keeps a temporary, overwrites its frame, and gives a result of another type and length.
func TestResults(t *testing.T) {
	const frames, bins = 14, 64
	setUp := func(b *backend.Backend) (gpu.Stage[float32, uint64], error) {
		ones, err := backend.Upload(b, slices.Repeat([]float32{1}, frameLen))
		return func(_ context.Context, n int, dst backend.Buffer[uint64], src backend.Buffer[float32]) error {
			return errors.Join(blas.AxpyOn(b, float32(n), ones, src), hist.UniformOn(b, dst, src, 0, bins))
		}, err
	}
	everywhere(t, allModes, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		if testing.Short() {
			o.Lanes = 2
		}
		p, err := gpu.NewPipelineOn(b, frameLen, bins, setUp, o)
		testkit.Check(t, err)
		defer p.Close()
		if p.Mode() == gpu.Auto || o.Mode != gpu.Auto && p.Mode() != o.Mode {
			t.Errorf("the mode is %v", p.Mode())
		}
		var peaks []int
		testkit.Check(t, p.Run(t.Context(), numbered[float32](frames), func(_ int, counts []uint64) error {
			peaks = append(peaks, slices.Index(counts, frameLen))
			return nil
		}))
		if want := []int{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26}; !slices.Equal(peaks, want) {
			t.Errorf("the histograms peak at %v, want %v", peaks, want)
		}
	})
}

func TestAnyLengthOfStream(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		for _, o.Lanes = range []int{1, 2, 0} {
			p := echo(t, b, o, nil)
			for _, frames := range []int{0, 1, 2, 3, 4, 5, 50} {
				checkRunSucceeds(t, p, frames)
			}
		}
	})
}

// The stage of frame 1 holds on until frame 2 has been filled and result 0 used.
func TestStepsOverlapAndMemoryIsBounded(t *testing.T) {
	everywhere(t, []gpu.Mode{gpu.Queues, gpu.Contexts}, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		o.Lanes = 3
		events := make(chan struct{}, 2)
		p := echo(t, b, o, func(n int) error {
			for i := 0; n == 1 && i < cap(events); i++ {
				select {
				case <-events:
				case <-time.After(20 * time.Second):
					return errors.New("the other steps wait for the stage")
				}
			}
			return nil
		})
		var used atomic.Int32
		objects := cl.Live()
		testkit.Check(t, p.Run(t.Context(), func(ctx context.Context, n int, frame []int32) error {
			if n == 2 {
				events <- struct{}{}
			}
			if ahead := n - int(used.Load()); ahead >= o.Lanes || cl.Live() > objects {
				t.Errorf("frame %d is %d ahead, with %d new objects", n, ahead, cl.Live()-objects)
			}
			return numbered[int32](30)(ctx, n, frame)
		}, func(n int, _ []int32) error {
			if used.Add(1); n == 0 {
				events <- struct{}{}
			}
			return nil
		}))
	})
}

func TestAnErrorEndsTheStreamAtItsFrame(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		var culprit string
		const bad = 5
		fails := func(step string, n int) error {
			switch {
			case step != culprit || n != bad:
				return nil
			case step == "fill":
				return io.ErrUnexpectedEOF
			}
			return fmt.Errorf("%w and %w", io.ErrUnexpectedEOF, io.EOF) // which ends a stream only from fill
		}
		p := echo(t, b, o, func(n int) error { return fails("stage", n) })
		for _, step := range []string{"fill", "stage", "use"} {
			culprit = step
			var c tally
			err := p.Run(t.Context(), func(ctx context.Context, n int, frame []int32) error {
				if n > bad {
					<-ctx.Done() // a camera with no more frames
				}
				return errors.Join(fails("fill", n), numbered[int32](-1)(ctx, n, frame))
			}, func(n int, result []int32) error {
				if err := fails("use", n); err != nil {
					return err
				}
				return c.use(n, result)
			})
			if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "frame 5") || c.used != bad {
				t.Errorf("%s: %d results, and error %v", step, c.used, err)
			}
			culprit = ""
			checkRunSucceeds(t, p, 9)
		}
	})
}

func TestCancelAndClose(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		p := echo(t, b, o, nil)
		interrupted := func(ctx context.Context, interrupt func(), want error, results int) {
			t.Helper()
			var c tally
			err := p.Run(ctx, numbered[int32](-1), func(n int, result []int32) error {
				if n == 6 {
					interrupt()
				}
				return c.use(n, result)
			})
			if !errors.Is(err, want) || c.used != results {
				t.Errorf("%d results and error %v, want %d and %v", c.used, err, results, want)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		interrupted(ctx, cancel, context.Canceled, 7)
		interrupted(ctx, cancel, context.Canceled, 0)
		checkRunSucceeds(t, p, 9)
		interrupted(t.Context(), func() {
			testkit.Invalid(t, p.Run(t.Context(), numbered[int32](1), new(tally).use), "already running")
			testkit.Check(t, p.Close())
		}, backend.ErrClosed, 7)
		interrupted(t.Context(), nil, backend.ErrClosed, 0)
	})
}

// ending returns the value of f's panic, or else how f ended.
func ending(f func()) string {
	done := make(chan string)
	go func() {
		how := "Goexit"
		defer func() {
			if value := recover(); value != nil {
				how = fmt.Sprint(value)
			}
			done <- how
		}()
		f()
		how = "return"
	}()
	return <-done
}

func TestAPanicReachesTheCallerAndLeavesThePipelineUsable(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		var culprit, way string
		const bad = 5
		visit := func(step string, n int) error {
			switch {
			case step != culprit || n != bad:
				return nil
			case way == "Goexit":
				runtime.Goexit()
			}
			panic(way)
		}
		p := echo(t, b, o, func(n int) error { return visit("stage", n) })
		for _, way = range []string{"a panic", "Goexit"} {
			for _, step := range []string{"fill", "stage", "use"} {
				culprit = step
				var c tally
				got := ending(func() {
					t.Error(p.Run(t.Context(), func(ctx context.Context, n int, frame []int32) error {
						return errors.Join(visit("fill", n), numbered[int32](-1)(ctx, n, frame))
					}, func(n int, result []int32) error { return errors.Join(visit("use", n), c.use(n, result)) }))
				})
				if got != way || c.used != bad {
					t.Errorf("%s in %s: got %s after %d results", way, step, got, c.used)
				}
				culprit = ""
				checkRunSucceeds(t, p, 9)
			}
		}
	})
}

// The panics come in setUp, in the warm-up, and in each part of the measurement.
func TestAPanicInNewPipelineLeaksNothing(t *testing.T) {
	devices(t, func(t *testing.T, b *backend.Backend) {
		for _, victim := range []int{1, 2, 4, 7, 8, 24} {
			calls, objects := 0, cl.Live()
			visit := func() error {
				if calls++; calls == victim {
					panic("a panic")
				}
				return nil
			}
			got := ending(func() {
				p, err := gpu.NewPipelineOn(b, 4, 4, func(*backend.Backend) (gpu.Stage[int32, int32], error) {
					return func(context.Context, int, backend.Buffer[int32], backend.Buffer[int32]) error { return visit() }, visit()
				}, gpu.PipelineOptions{Lanes: 2})
				testkit.Check(t, errors.Join(err, p.Close()))
			})
			if (got == "a panic") != (calls >= victim) || cl.Live() != objects {
				t.Errorf("call %d of %d: got %s, and %d objects leaked", victim, calls, got, cl.Live()-objects)
			}
		}
	})
}

func TestCloseInterruptsALongStage(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		started := make(chan struct{})
		p, err := gpu.NewPipelineOn(b, 4, 4, func(*backend.Backend) (gpu.Stage[int32, int32], error) {
			return func(ctx context.Context, n int, _, _ backend.Buffer[int32]) error {
				if n != gpu.WarmUp {
					close(started)
					<-ctx.Done()
				}
				return ctx.Err()
			}, nil
		}, o)
		testkit.Check(t, err)
		closed := make(chan error)
		go func() {
			<-started
			closed <- p.Close()
		}()
		if err := p.Run(t.Context(), numbered[int32](-1), new(tally).use); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("got %v", err)
		}
		testkit.Check(t, <-closed)
	})
}

func TestAStageThatClosesItsArguments(t *testing.T) {
	everywhere(t, schedules, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		for victim := range 3 {
			p, err := gpu.NewPipelineOn(b, 4, 4, func(b *backend.Backend) (gpu.Stage[int32, int32], error) {
				return func(_ context.Context, n int, dst, src backend.Buffer[int32]) error {
					if n == 0 {
						return []io.Closer{dst, src, b}[victim].Close()
					}
					return nil
				}, nil
			}, o)
			testkit.Check(t, err)
			for range 2 {
				if err := p.Run(t.Context(), numbered[int32](9), new(tally).use); !errors.Is(err, backend.ErrClosed) {
					t.Errorf("got %v", err)
				}
			}
			testkit.Check(t, p.Close())
		}
	})
}

func TestBadPipelines(t *testing.T) {
	type stage = gpu.Stage[int32, int32]
	giving := func(s stage, err error) func(*backend.Backend) (stage, error) {
		return func(*backend.Backend) (stage, error) { return s, err }
	}
	idle := giving(func(context.Context, int, backend.Buffer[int32], backend.Buffer[int32]) error { return nil }, nil)
	refusing := giving(func(context.Context, int, backend.Buffer[int32], backend.Buffer[int32]) error {
		return backend.ErrInvalid
	}, nil)
	everywhere(t, []gpu.Mode{gpu.Auto}, func(t *testing.T, b *backend.Backend, o gpu.PipelineOptions) {
		for _, c := range []struct {
			in, out int
			setUp   func(*backend.Backend) (stage, error)
			o       gpu.PipelineOptions
			text    string
		}{
			{0, 1, idle, o, "frameLen is 0"},
			{1, -1, idle, o, "resultLen is -1"},
			{1, 1, nil, o, "setUp is nil"},
			{1, 1, idle, gpu.PipelineOptions{Mode: 4}, "Mode is 4"},
			{1, 1, idle, gpu.PipelineOptions{Lanes: 65}, "Lanes is 65"},
			{1, 1, giving(nil, nil), o, "nil stage"},
			{1, 1, giving(nil, backend.ErrInvalid), o, "setUp"},
			{1, 1, refusing, o, "warm-up"},
		} {
			_, err := gpu.NewPipelineOn(b, c.in, c.out, c.setUp, c.o)
			testkit.Invalid(t, err, c.text)
		}
		if _, err := gpu.NewPipelineOn(b, 1, int(^uint(0)>>1), idle, o); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("a huge result: got %v", err)
		}
		each := int(scratch.Limit() / 4 / 32)
		if _, err := gpu.NewPipelineOn(b, each, 1, refusing, gpu.PipelineOptions{Lanes: 64}); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("lanes that fit only one by one: got %v", err)
		}
		testkit.Invalid(t, echo(t, b, gpu.PipelineOptions{Mode: gpu.Serial}, nil).Run(t.Context(), nil, nil), "nil")
	})
	testkit.Invalid(t, new(gpu.Pipeline[int32, int32]).Run(t.Context(), numbered[int32](1), new(tally).use), "NewPipeline")
	testkit.Invalid(t, (*gpu.Pipeline[int32, int32])(nil).Run(t.Context(), numbered[int32](1), new(tally).use), "nil")
}

// After the warm-up, frames neither build nor allocate; and where memory is shared, they are not copied.
func TestWarmFrames(t *testing.T) {
	devices(t, func(t *testing.T, b *backend.Backend) {
		p, err := gpu.NewPipelineOn(b, frameLen, frameLen, func(b *backend.Backend) (gpu.Stage[float32, float32], error) {
			return func(_ context.Context, _ int, dst, src backend.Buffer[float32]) error {
				return blas.AxpyOn(b, 1, src, dst)
			}, nil
		}, gpu.PipelineOptions{Mode: gpu.Queues})
		testkit.Check(t, err)
		defer p.Close()
		forbidden := []cl.Func{cl.BuildProgram, cl.CreateKernel, cl.CreateBuffer}
		if (*dev.Handle)(b).Info().UnifiedMemory {
			forbidden = append(forbidden, cl.EnqueueWriteBuffer, cl.EnqueueReadBuffer, cl.EnqueueCopyBuffer)
		}
		defer cl.Intercept(func(f cl.Func) cl.Status {
			if slices.Contains(forbidden, f) {
				t.Errorf("a frame calls %v", f)
			}
			return cl.Success
		})()
		testkit.Check(t, p.Run(t.Context(), numbered[float32](9), func(int, []float32) error { return nil }))
	})
}

func TestEveryCallCanFail(t *testing.T) {
	devices(t, func(t *testing.T, b *backend.Backend) {
		faulttest.Each(t, func() error {
			p, err := gpu.NewPipelineOn(b, 4, 4, func(b *backend.Backend) (gpu.Stage[int32, int32], error) {
				return func(_ context.Context, _ int, dst, src backend.Buffer[int32]) error { return backend.Copy(b, dst, src) }, nil
			}, gpu.PipelineOptions{Mode: gpu.Queues, Lanes: 2})
			if err != nil {
				return err
			}
			return errors.Join(p.Run(t.Context(), numbered[int32](3), new(tally).use), p.Close())
		}, backend.ErrDevice, backend.ErrUnavailable)
	})
}
