//go:build opencl

package opencl_test

import (
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	_ "github.com/throughput/throughput/internal/testkit/testcache"
)

const testSource = `
__kernel void axpy(const idx n, const elem alpha, BUFFER(const elem, x), BUFFER(elem, y)) {
	SEEK(x);
	SEEK(y);
	const idx i = get_global_id(0);
	if (i < n) {
		y[i] += alpha * x[i];
	}
}

__kernel void paint(const int cols, const int rows, const int stride, const elem value, RESTRICT(elem, m)) {
	SEEK(m);
	const int col = get_global_id(0);
	const int row = get_global_id(1);
	if (col < cols && row < rows) {
		m[row * stride + col] = value;
	}
}

__kernel void reverse(BUFFER(elem, x), __local elem *tile) {
	SEEK(x);
	const int i = get_local_id(0);
	tile[i] = x[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[i] = tile[get_local_size(0) - 1 - i];
}
`

// opened counts the tests' open devices. Only the last to close can count objects, as an open one's pool shrinks with time.
var opened atomic.Int32

// open opens the best device, as changed by shrink, and checks at the end that no object is left.
func open(t testing.TB, shrink func(*opencl.Info)) *dev.Handle {
	t.Helper()
	all, err := opencl.Devices()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	if shrink != nil {
		shrink(&all[0])
	}
	before := cl.Live()
	h, err := dev.OpenInfo(all[0])
	must(t, err)
	opened.Add(1)
	t.Cleanup(func() {
		must(t, h.Close())
		if last, leaked := opened.Add(-1) == 0, cl.Live()-before; last && leaked != 0 {
			t.Errorf("%d objects leaked", leaked)
		}
	})
	return h
}

// small is an OpenCL 1.1 device of the embedded profile.
func small(d *opencl.Info) {
	d.Float64, d.Int64, d.CanFill, d.FastFMA = false, false, false, false
	d.MaxGroup, d.LocalMemory, d.MaxAlloc, d.Memory = 64, 8<<10, 1<<20, 3<<20
}

func launchAxpy[T any](c *dev.Call, alpha T, x, y dev.View[T]) {
	k := opencl.Build[T](c.CL, testSource, "axpy")
	c.CL.Launch(k, opencl.Grid1(x.Len(), k.Group(64)), opencl.Index(x.Len()), opencl.Value(alpha), x.Arg(), y.Arg())
}

func axpy[T any](h *dev.Handle, alpha T, x, y dev.Span[T]) error {
	c := dev.Begin(h, "axpy")
	c.AllowInPlace()
	launchAxpy(&c, alpha, dev.In(&c, "x", x), dev.InOut(&c, "y", y))
	return c.End()
}

func upload[T any](t testing.TB, h *dev.Handle, data ...T) (s dev.Span[T]) {
	t.Helper()
	must(t, do(h, func(c *dev.Call) { s = dev.NewFrom(c, data) }))
	return s
}

func wantData[T comparable](t *testing.T, s dev.Span[T], want ...T) {
	t.Helper()
	got := make([]T, s.Len())
	must(t, do(s.Handle(), func(c *dev.Call) { dev.Read(c, got, dev.In(c, "s", s), 0) }))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLaunch(t *testing.T) {
	each := func(t *testing.T, h *dev.Handle) {
		host, resident := dev.Wrap([]float32{1, 2, 3, 4, 5}), upload[float32](t, h, 10, 20, 30, 40, 50)
		must(t, axpy(h, 2, host.Slice(0, 2), resident.Slice(3, 5)))
		wantData(t, resident, 10, 20, 30, 42, 54)
		must(t, axpy(h, 1, resident.Slice(1, 3), host.Slice(2, 4)))
		must(t, axpy(h, 1, host, host))
		wantData(t, host, 2, 4, 46, 68, 10)
		must(t, axpy(h, 1, resident.Slice(0, 2), resident.Slice(2, 4)))
		wantData(t, resident, 10, 20, 40, 62, 54)
		must(t, axpy(h, 1, host.Slice(0, 0), resident.Slice(5, 5)))
		wantError(t, axpy(h, 1, resident.Slice(0, 2), resident.Slice(1, 3)), dev.ErrInvalid, "y overlaps x")
	}
	t.Run("full", func(t *testing.T) { each(t, open(t, nil)) })
	t.Run("small", func(t *testing.T) { each(t, open(t, small)) })
}

func TestColumnBlocksKeepTheirGaps(t *testing.T) {
	m := dev.Wrap([]int32{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9})
	must(t, do(open(t, nil), func(c *dev.Call) {
		k := opencl.Build[int32](c.CL, testSource, "paint")
		for i, name := range []string{"left", "right"} {
			block := dev.OutMatrix(c, name, m.Slice(2*i, m.Len()), 3, 2, 5)
			c.CL.Launch(k, opencl.Grid2(2, 3, k.Group(2), 1), opencl.Int(2), opencl.Int(3), opencl.Int(5), opencl.Value(int32(i)), block.Arg())
		}
	}))
	wantData(t, m, 0, 0, 1, 1, 9, 0, 0, 1, 1, 9, 0, 0, 1, 1)
}

func TestUnusedOutputIsLeftAlone(t *testing.T) {
	s := dev.Wrap([]int32{1, 2})
	must(t, do(open(t, nil), func(c *dev.Call) { dev.Out(c, "s", s) }))
	wantData(t, s, 1, 2)
}

func TestTemporaries(t *testing.T) {
	h, got := open(t, nil), make([]int16, 3)
	round := func(c *dev.Call) {
		tmp := dev.Temp[int16](c, 5)
		dev.Fill(c, tmp, 7)
		dev.Write(c, tmp, 1, []int16{1, 2})
		c.CL.Launch(opencl.Build[int16](c.CL, testSource, "reverse"), opencl.Grid1(4, 4), tmp.ArgAt(1), opencl.Local[int16](4))
		dev.Read(c, got, tmp, 2)
	}
	must(t, do(h, round))
	objects := cl.Live()
	must(t, do(h, round))
	if !slices.Equal(got, []int16{7, 2, 1}) || cl.Live() != objects {
		t.Errorf("read %v, with %d new objects", got, cl.Live()-objects)
	}
	h.Device().SweepPool()
	h.Device().SweepPool()
	if cl.Live() != objects-1 {
		t.Error("an idle temporary was kept")
	}
}

func TestFillWithoutTheDriver(t *testing.T) {
	h, n := open(t, small), opencl.FillSeed+3
	var s dev.Span[[3]uint8]
	must(t, do(h, func(c *dev.Call) {
		s = dev.New[[3]uint8](c, n+2)
		dev.Fill(c, dev.Out(c, "s", s.Slice(1, n+1)), [3]uint8{1, 2, 3})
	}))
	zero := [][3]uint8{{}}
	wantData(t, s, slices.Concat(zero, slices.Repeat([][3]uint8{{1, 2, 3}}, n), zero)...)
}

func TestLimits(t *testing.T) {
	h := open(t, small)
	launch := func(g opencl.Grid, args ...opencl.Arg) error {
		return do(h, func(c *dev.Call) { c.CL.Launch(opencl.Build[float32](c.CL, testSource, "reverse"), g, args...) })
	}
	null := dev.View[float32]{}.Arg()
	wantError(t, axpy(h, 1, dev.Wrap([]float64{1}), dev.Wrap([]float64{1})), errors.ErrUnsupported, "no float64")
	wantError(t, axpy(h, 1, dev.Wrap([]int64{1}), dev.Wrap([]int64{1})), errors.ErrUnsupported, "no 64-bit integers")
	wantError(t, launch(opencl.Grid2(16, 16, 16, 8), null, opencl.Local[float32](1)), errors.ErrUnsupported, "groups of")
	wantError(t, launch(opencl.Grid1(1, 1), null, opencl.Local[float32](4096)), errors.ErrUnsupported, "local memory")
	wantError(t, launch(opencl.Grid1(math.MaxInt, 2), null, opencl.Local[float32](1)), errors.ErrUnsupported, "too many")
	wantError(t, launch(opencl.Grid1(1, 1), null), dev.ErrInvalid, "has 3 parameters")

	big := dev.Wrap(make([]float32, 1<<18+1))
	wantError(t, axpy(h, 1, big, big), dev.ErrOutOfMemory, "largest buffer")
	objects := cl.Live()
	wantError(t, do(h, func(c *dev.Call) {
		for range 4 {
			dev.New[byte](c, 1<<20)
		}
	}), dev.ErrOutOfMemory, "in use")
	if cl.Live() != objects {
		t.Error("a failed call kept its buffers")
	}
}

func TestBuild(t *testing.T) {
	h := open(t, nil)
	const source = `__kernel void set(BUFFER(out_t, y)) { y[0] = MAD((real)(SCALE), (real)(2), (real)(1)); }`
	for _, scale := range []int{3, -4, 3} {
		y := dev.Wrap([]int16{0})
		must(t, do(h, func(c *dev.Call) {
			k := opencl.Build[float32](c.CL, source, "set", opencl.Define("SCALE", scale), opencl.DefineType[int16]("out_t"), opencl.Flag("-cl-mad-enable"))
			c.CL.Launch(k, opencl.Grid1(1, 1), dev.Out(c, "y", y).Arg())
		}))
		wantData(t, y, int16(2*scale+1))
	}
	if n := len(h.Device().Programs()); n != 2 {
		t.Errorf("%d programs were built, want 2", n)
	}
	wantError(t, do(h, func(c *dev.Call) { opencl.Build[float32](c.CL, "__kernel void k() { misspelt; }", "k") }), dev.ErrDevice, "misspelt")
}

// A driver's own signal handlers would turn these panics into the end of the process.
func TestGoStillRecoversFromFaults(t *testing.T) {
	must(t, axpy(open(t, nil), 1, dev.Wrap([]float32{1}), dev.Wrap([]float32{1})))
	var recovered atomic.Int32
	var wg sync.WaitGroup
	for _, p := range make([]*int, 8) {
		wg.Go(func() {
			defer func() {
				if recover() != nil {
					recovered.Add(1)
				}
			}()
			*p = 1
		})
	}
	if wg.Wait(); recovered.Load() != 8 {
		t.Errorf("recovered %d of 8", recovered.Load())
	}
}

func TestForgottenBufferIsFreed(t *testing.T) {
	h := open(t, nil)
	must(t, upload(t, h, 1).Close()) // the backend keeps its staging memory
	objects := cl.Live()
	upload(t, h, 1, 2, 3)
	for deadline := time.Now().Add(10 * time.Second); cl.Live() != objects; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("the buffer is still there")
		}
	}
}

func TestLaunchDoesNotAllocate(t *testing.T) {
	h := open(t, nil)
	x, y := dev.Wrap([]float32{1}), upload[float32](t, h, 0)
	var err error
	// Under the race detector sync.Pool drops a quarter of what it is given, and purego draws on one for every call.
	if n := testing.AllocsPerRun(50, func() { err = axpy(h, 1, x, y) }); n > 0 && !raceDetector || err != nil {
		t.Errorf("%v allocations, error %v", n, err)
	}
}

// BenchmarkLaunch times a small call on resident buffers, and the bare enqueue inside it.
func BenchmarkLaunch(b *testing.B) {
	h := open(b, nil)
	x, y := upload[float32](b, h, 1), upload[float32](b, h, 0)
	must(b, axpy(h, 1, x, y))
	var k *opencl.Kernel
	must(b, do(h, func(c *dev.Call) { k = opencl.Build[float32](c.CL, testSource, "axpy") }))
	b.Run("call", func(b *testing.B) {
		for b.Loop() {
			must(b, errors.Join(axpy(h, 1, x, y), h.Sync()))
		}
	})
	b.Run("bare", func(b *testing.B) {
		group, queue := [3]int{k.Group(64), 1, 1}, h.Device().Queue()
		for b.Loop() {
			must(b, errors.Join(queue.Launch(k.Binding(), 1, group, group), queue.Finish()))
		}
	})
	runtime.KeepAlive(x)
	runtime.KeepAlive(y)
}
