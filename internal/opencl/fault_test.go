//go:build opencl

package opencl_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/opencl/cl/faulttest"
	"github.com/throughput/throughput/internal/opencl/diskcache"
)

// failing makes one entry point fail until restore is called.
func failing(target cl.Func, status cl.Status) (restore func()) {
	return cl.Intercept(func(f cl.Func) cl.Status {
		if f == target {
			return status
		}
		return cl.Success
	})
}

func TestFaultsHaveTheirKind(t *testing.T) {
	for _, fault := range []struct {
		f      cl.Func
		status cl.Status
		kind   error
		text   string
	}{
		{cl.BuildProgram, cl.BuildProgramFailure, dev.ErrDevice, "CL_BUILD_PROGRAM_FAILURE"},
		{cl.CreateBuffer, cl.OutOfResources, dev.ErrOutOfMemory, "clCreateBuffer"},
		{cl.EnqueueNDRangeKernel, cl.MemObjectAllocationFailure, dev.ErrOutOfMemory, "clEnqueueNDRangeKernel"},
		{cl.EnqueueWriteBuffer, cl.MemObjectAllocationFailure, dev.ErrOutOfMemory, "clEnqueueWriteBuffer"},
		{cl.EnqueueReadBuffer, cl.OutOfResources, dev.ErrDevice, "outputs are undefined"},
	} {
		h, x, y := open(t, nil), dev.Wrap([]float32{1}), dev.Wrap([]float32{2})
		restore := failing(fault.f, fault.status)
		wantError(t, axpy(h, 1, x, y), fault.kind, fault.text)
		restore()
		must(t, axpy(h, 1, x, y))
		wantData(t, y, 3)
	}
}

// exercise takes a backend through every way of moving data, with the programs of its parent.
func exercise(parent *dev.Handle) error {
	h, err := parent.Sibling(false)
	if err != nil {
		return err
	}
	shrinkRing(h)
	var zeros, pinned dev.Span[float32]
	const n = 24 // five chunks
	err = do(h, func(c *dev.Call) {
		zeros = dev.New[float32](c, n)
		pinned, _ = dev.NewHost[float32](c, n)
		tmp := dev.Temp[float32](c, n)
		dev.Copy(c, tmp, dev.In(c, "zeros", zeros))
		dev.Write(c, tmp, 1, []float32{1})
	})
	if err != nil {
		return errors.Join(err, h.Close())
	}
	plain := dev.Wrap(make([]float32, n))
	return errors.Join(axpy(h, 1, zeros, pinned), axpy(h, 1, pinned, plain), axpyInChunks(h, 1, make([]float32, 8), make([]float32, 8)),
		pinned.Close(), h.Sync(), h.Close())
}

func TestEveryCallCanFail(t *testing.T) {
	t.Setenv(diskcache.Variable, "off") // whose faults are no errors
	for name, kind := range map[string]func(*opencl.Info){"discrete": discrete, "unified": unified} {
		t.Run(name, func(t *testing.T) {
			parent := open(t, kind)
			must(t, exercise(parent))
			if parent.Info().Platform == "Oclgrind" {
				t.Skip("after a failed unmap the simulator takes the next buffer at that address for mapped")
			}
			faulttest.Each(t, func() error { return exercise(parent) }, dev.ErrDevice, dev.ErrUnavailable)
		})
	}
	t.Run("start-up", func(t *testing.T) {
		info := *open(t, nil).Info()
		faulttest.Each(t, func() error {
			h, err := dev.OpenInfo(info)
			if err != nil {
				return err
			}
			return errors.Join(do(h, func(c *dev.Call) { opencl.Build[float32](c.CL, testSource, "axpy") }), h.Close())
		}, dev.ErrDevice, dev.ErrUnavailable)
	})
}

func TestCallsRaceWithClose(t *testing.T) {
	const goroutines, rounds = 16, 625 // 10,000 calls
	for name, kind := range map[string]func(*opencl.Info){"discrete": discrete, "unified": unified} {
		h := shrinkRing(open(t, kind))
		shared := upload(t, h, slices.Repeat([]float32{1}, 8)...)
		closeAt := int32(goroutines * rounds * 3 / 4)
		if testing.Short() {
			closeAt /= 10
		}
		var calls atomic.Int32
		var wg sync.WaitGroup
		for g := range goroutines {
			wg.Go(func() {
				sum, want := make([]float32, 8), float32(0)
				for range rounds {
					err := addOnes(h, g%4, shared, sum)
					if err == nil {
						want++
					}
					switch calls.Add(1) {
					case closeAt:
						err = shared.Close()
					case closeAt + 1, closeAt + 2:
						err = h.Close()
					}
					if sum[0] != want || sum[7] != want || err != nil && !errors.Is(err, dev.ErrClosed) {
						t.Errorf("%s: sum %v, want %v; error %v", name, sum, want, err)
						return
					}
				}
			})
		}
		wg.Wait()
	}
}

// addOnes adds ones to sum, by way of a new buffer, new host memory or neither.
func addOnes(h *dev.Handle, way int, ones dev.Span[float32], sum []float32) error {
	if way > 1 {
		return axpy(h, 1, ones, dev.Wrap(sum))
	}
	var own dev.Span[float32]
	err := do(h, func(c *dev.Call) {
		if way == 0 {
			own, _ = dev.NewHost[float32](c, len(sum))
		} else {
			own = dev.New[float32](c, len(sum))
		}
	})
	if err == nil {
		err = do(h, func(c *dev.Call) { dev.Copy(c, dev.Out(c, "own", own), dev.In(c, "ones", ones)) })
	}
	if err == nil {
		err = axpy(h, 1, own, dev.Wrap(sum))
	}
	return errors.Join(err, own.Close())
}
