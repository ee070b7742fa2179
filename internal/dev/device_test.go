//go:build opencl

package dev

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
func open(t testing.TB, shrink func(*Info)) *Handle {
	t.Helper()
	all, err := Devices()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	if shrink != nil {
		shrink(&all[0])
	}
	before := cl.Live()
	h, err := OpenInfo(all[0])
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
func small(d *Info) {
	d.Float64, d.Int64, d.CanFill, d.FastFMA = false, false, false, false
	d.MaxGroup, d.LocalMemory, d.MaxAlloc, d.Memory = 64, 8<<10, 1<<20, 3<<20
}

func launchAxpy[T any](c *Call, alpha T, x, y View[T]) {
	k := Build[T](c, testSource, "axpy")
	c.Launch(k, Grid1(x.Len(), k.Group(64)), Index(x.Len()), Value(alpha), x.Arg(), y.Arg())
}

func axpy[T any](h *Handle, alpha T, x, y Span[T]) error {
	c := Begin(h, "axpy")
	c.AllowInPlace()
	launchAxpy(&c, alpha, In(&c, "x", x), InOut(&c, "y", y))
	return c.End()
}

func upload[T any](t testing.TB, h *Handle, data ...T) (s Span[T]) {
	t.Helper()
	must(t, do(h, func(c *Call) { s = NewFrom(c, data) }))
	return s
}

func wantData[T comparable](t *testing.T, s Span[T], want ...T) {
	t.Helper()
	got := make([]T, s.Len())
	must(t, do(s.Handle(), func(c *Call) { Read(c, got, In(c, "s", s), 0) }))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLaunch(t *testing.T) {
	each := func(t *testing.T, h *Handle) {
		host, resident := Wrap([]float32{1, 2, 3, 4, 5}), upload[float32](t, h, 10, 20, 30, 40, 50)
		must(t, axpy(h, 2, host.Slice(0, 2), resident.Slice(3, 5)))
		wantData(t, resident, 10, 20, 30, 42, 54)
		must(t, axpy(h, 1, resident.Slice(1, 3), host.Slice(2, 4)))
		must(t, axpy(h, 1, host, host))
		wantData(t, host, 2, 4, 46, 68, 10)
		must(t, axpy(h, 1, resident.Slice(0, 2), resident.Slice(2, 4)))
		wantData(t, resident, 10, 20, 40, 62, 54)
		must(t, axpy(h, 1, host.Slice(0, 0), resident.Slice(5, 5)))
		wantError(t, axpy(h, 1, resident.Slice(0, 2), resident.Slice(1, 3)), ErrInvalid, "y overlaps x")
	}
	t.Run("full", func(t *testing.T) { each(t, open(t, nil)) })
	t.Run("small", func(t *testing.T) { each(t, open(t, small)) })
}

func TestColumnBlocksKeepTheirGaps(t *testing.T) {
	m := Wrap([]int32{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9})
	must(t, do(open(t, nil), func(c *Call) {
		k := Build[int32](c, testSource, "paint")
		for i, name := range []string{"left", "right"} {
			block := OutMatrix(c, name, m.Slice(2*i, m.Len()), 3, 2, 5)
			c.Launch(k, Grid2(2, 3, k.Group(2), 1), Int(2), Int(3), Int(5), Value(int32(i)), block.Arg())
		}
	}))
	wantData(t, m, 0, 0, 1, 1, 9, 0, 0, 1, 1, 9, 0, 0, 1, 1)
}

func TestUnusedOutputIsLeftAlone(t *testing.T) {
	s := Wrap([]int32{1, 2})
	must(t, do(open(t, nil), func(c *Call) { Out(c, "s", s) }))
	wantData(t, s, 1, 2)
}

func TestTemporaries(t *testing.T) {
	h, got := open(t, nil), make([]int16, 3)
	round := func(c *Call) {
		tmp := Temp[int16](c, 5)
		Fill(c, tmp, 7)
		Write(c, tmp, 1, []int16{1, 2})
		c.Launch(Build[int16](c, testSource, "reverse"), Grid1(4, 4), tmp.ArgAt(1), Local[int16](4))
		Read(c, got, tmp, 2)
	}
	must(t, do(h, round))
	objects := cl.Live()
	must(t, do(h, round))
	if !slices.Equal(got, []int16{7, 2, 1}) || cl.Live() != objects {
		t.Errorf("read %v, with %d new objects", got, cl.Live()-objects)
	}
	h.device.sweep()
	h.device.sweep()
	if cl.Live() != objects-1 {
		t.Error("an idle temporary was kept")
	}
}

func TestFillWithoutTheDriver(t *testing.T) {
	h, n := open(t, small), fillSeed+3
	var s Span[[3]uint8]
	must(t, do(h, func(c *Call) {
		s = New[[3]uint8](c, n+2)
		Fill(c, Out(c, "s", s.Slice(1, n+1)), [3]uint8{1, 2, 3})
	}))
	zero := [][3]uint8{{}}
	wantData(t, s, slices.Concat(zero, slices.Repeat([][3]uint8{{1, 2, 3}}, n), zero)...)
}

func TestLimits(t *testing.T) {
	h := open(t, small)
	launch := func(g Grid, args ...Arg) error {
		return do(h, func(c *Call) { c.Launch(Build[float32](c, testSource, "reverse"), g, args...) })
	}
	null := View[float32]{}.Arg()
	wantError(t, axpy(h, 1, Wrap([]float64{1}), Wrap([]float64{1})), errors.ErrUnsupported, "no float64")
	wantError(t, axpy(h, 1, Wrap([]int64{1}), Wrap([]int64{1})), errors.ErrUnsupported, "no 64-bit integers")
	wantError(t, launch(Grid2(16, 16, 16, 8), null, Local[float32](1)), errors.ErrUnsupported, "groups of")
	wantError(t, launch(Grid1(1, 1), null, Local[float32](4096)), errors.ErrUnsupported, "local memory")
	wantError(t, launch(Grid1(math.MaxInt, 2), null, Local[float32](1)), errors.ErrUnsupported, "too many")
	wantError(t, launch(Grid1(1, 1), null), ErrInvalid, "has 3 parameters")

	big := Wrap(make([]float32, 1<<18+1))
	wantError(t, axpy(h, 1, big, big), ErrOutOfMemory, "largest buffer")
	objects := cl.Live()
	wantError(t, do(h, func(c *Call) {
		for range 4 {
			New[byte](c, 1<<20)
		}
	}), ErrOutOfMemory, "in use")
	if cl.Live() != objects {
		t.Error("a failed call kept its buffers")
	}
}

func TestBuild(t *testing.T) {
	h := open(t, nil)
	const source = `__kernel void set(BUFFER(out_t, y)) { y[0] = MAD((real)(SCALE), (real)(2), (real)(1)); }`
	for _, scale := range []int{3, -4, 3} {
		y := Wrap([]int16{0})
		must(t, do(h, func(c *Call) {
			k := Build[float32](c, source, "set", Define("SCALE", scale), DefineType[int16]("out_t"), Flag("-cl-mad-enable"))
			c.Launch(k, Grid1(1, 1), Out(c, "y", y).Arg())
		}))
		wantData(t, y, int16(2*scale+1))
	}
	if n := len(h.device.cache.programs); n != 2 {
		t.Errorf("%d programs were built, want 2", n)
	}
	wantError(t, do(h, func(c *Call) { Build[float32](c, "__kernel void k() { misspelt; }", "k") }), ErrDevice, "misspelt")
}

// A driver's own signal handlers would turn these panics into the end of the process.
func TestGoStillRecoversFromFaults(t *testing.T) {
	must(t, axpy(open(t, nil), 1, Wrap([]float32{1}), Wrap([]float32{1})))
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
	x, y := Wrap([]float32{1}), upload[float32](t, h, 0)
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
	var k *Kernel
	must(b, do(h, func(c *Call) { k = Build[float32](c, testSource, "axpy") }))
	b.Run("call", func(b *testing.B) {
		for b.Loop() {
			must(b, errors.Join(axpy(h, 1, x, y), h.Sync()))
		}
	})
	b.Run("bare", func(b *testing.B) {
		group, queue := [3]int{k.Group(64), 1, 1}, h.device.queue
		for b.Loop() {
			must(b, errors.Join(queue.Launch(k.kernel, 1, group, group), queue.Finish()))
		}
	})
	runtime.KeepAlive(x)
	runtime.KeepAlive(y)
}
