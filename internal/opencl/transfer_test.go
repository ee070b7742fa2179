//go:build opencl

package opencl_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// discrete and unified stand in for the two kinds of device. OpenCL allows either's ways on both.
func discrete(d *opencl.Info) { d.UnifiedMemory = false }
func unified(d *opencl.Info)  { d.UnifiedMemory = true }

// shrinkRing makes a few hundred bytes a large transfer, in chunks and pieces that divide nothing evenly.
func shrinkRing(h *dev.Handle) *dev.Handle {
	h.Device().ShrinkRing()
	return h
}

func noise(n int, seed uint64) []byte {
	data := make([]byte, n)
	rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

// counting returns how often body calls each entry point.
func counting(body func()) map[cl.Func]int {
	calls := map[cl.Func]int{}
	defer cl.Intercept(func(f cl.Func) cl.Status {
		calls[f]++
		return cl.Success
	})()
	body()
	return calls
}

// plainContents reads a buffer with the driver's own call.
func plainContents(t *testing.T, s dev.Span[byte]) []byte {
	got := make([]byte, s.Len())
	must(t, do(s.Handle(), func(c *dev.Call) { c.CL.ReadPlainly(got, dev.In(c, "s", s).Arg()) }))
	return got
}

// checkRoundTrip copies size bytes into the middle of a buffer and back into the middle of a slice.
func checkRoundTrip(t *testing.T, h *dev.Handle, size, margin int) {
	t.Helper()
	want, data := noise(size+2*margin, 1), noise(size, uint64(size))
	s := upload(t, h, want...)
	copy(want[margin:], data)
	must(t, do(h, func(c *dev.Call) {
		dev.Copy(c, dev.Out(c, "dst", s.Slice(margin, margin+size)), dev.In(c, "src", dev.Wrap(data)))
		clear(data) // the slice is the caller's again
	}))
	if !bytes.Equal(plainContents(t, s), want) {
		t.Fatalf("an upload of %d bytes at %d is wrong", size, margin)
	}
	got := slices.Clone(want)
	clear(got[margin : margin+size])
	must(t, do(h, func(c *dev.Call) { dev.Read(c, got[margin:margin+size], dev.In(c, "src", s), margin) }))
	if !bytes.Equal(got, want) {
		t.Fatalf("a download of %d bytes at %d is wrong", size, margin)
	}
	must(t, s.Close())
}

func TestRingEverySize(t *testing.T) {
	h := shrinkRing(open(t, discrete))
	for size := 1; size < 700; size += 1 + size/100*6 {
		checkRoundTrip(t, h, size, size%7)
	}
}

func TestRingAtFullSize(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	h := open(t, discrete)
	sizes := []int{opencl.RingFrom - 1, opencl.RingFrom, 4*opencl.MinChunk + 1}
	if !testing.Short() {
		sizes = append(sizes, (opencl.RingChunks+1)*opencl.MaxChunk+3)
	}
	for _, size := range sizes {
		calls := counting(func() { checkRoundTrip(t, h, size, 0) })
		if ringed := calls[cl.WaitForEvents] > 0; ringed != (size >= opencl.RingFrom) {
			t.Errorf("%d bytes: ringed is %v", size, ringed)
		}
	}
}

// The download must wait for the kernel, and neither direction may touch the host's gaps.
func TestStagedMatrices(t *testing.T) {
	h, random := shrinkRing(open(t, discrete)), rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		rows, cols := 1+random.IntN(12), 1+random.IntN(90)
		stride := cols + random.IntN(1+cols*(i%6))
		n := (rows-1)*stride + cols
		x, y := noise(n, uint64(i)), noise(n, uint64(i+100))
		want := slices.Clone(y)
		for j := range want {
			if j%stride < cols {
				want[j] += x[j]
			}
		}
		must(t, do(h, func(c *dev.Call) {
			launchAxpy(c, 1, dev.InMatrix(c, "x", dev.Wrap(x), rows, cols, stride), dev.InOutMatrix(c, "y", dev.Wrap(y), rows, cols, stride))
		}))
		if !bytes.Equal(y, want) {
			t.Fatalf("%d×%d with stride %d is wrong", rows, cols, stride)
		}
	}
}

// The card must start on a chunk while the host copies the next, and every event must be released.
func TestRingOverlaps(t *testing.T) {
	h, data := shrinkRing(open(t, discrete)), noise(5*23, 1)
	s := upload(t, h, data...)
	letters := map[cl.Func]string{
		cl.EnqueueWriteBuffer: "W", cl.EnqueueReadBuffer: "R", cl.Flush: "f", cl.WaitForEvents: "(", cl.ReleaseEvent: ")",
	}
	var trace string
	defer cl.Intercept(func(f cl.Func) cl.Status {
		trace += letters[f]
		return cl.Success
	})()
	must(t, do(h, func(c *dev.Call) {
		v := dev.InOut(c, "s", s)
		dev.Copy(c, v, dev.In(c, "data", dev.Wrap(data)))
		trace += " "
		dev.Read(c, data, v, 0)
	}))
	if want := "WfWfWf()WfWf ()()()()RfRfRf()Rf()Rf()()()"; trace != want {
		t.Errorf("the driver saw %s, want %s", trace, want)
	}
}

func TestPinnedMemorySkipsTheRing(t *testing.T) {
	h := shrinkRing(open(t, discrete))
	var pinned dev.Span[byte]
	var host []byte
	must(t, do(h, func(c *dev.Call) { pinned, host = dev.NewHost[byte](c, 300) }))
	copy(host, noise(300, 1))
	calls := counting(func() {
		wantData(t, upload(t, h, host[7:]...).Slice(0, 9), host[7:16]...)
		must(t, axpy(h, 255, pinned, pinned))
	})
	if calls[cl.WaitForEvents] != 0 || slices.Max(host) != 0 {
		t.Errorf("%d chunks were ringed, and x-x is %v", calls[cl.WaitForEvents], host)
	}
}

func TestTransfersDoWithoutPinnedMemory(t *testing.T) {
	h := shrinkRing(open(t, discrete))
	defer failing(cl.EnqueueMapBuffer, cl.OutOfHostMemory)()
	checkRoundTrip(t, h, 300, 3)
	s := upload[byte](t, h, 1, 2, 3)
	must(t, do(h, func(c *dev.Call) { dev.Write(c, dev.InOut(c, "s", s), 1, []byte{9}) }))
	wantData(t, s, 1, 9, 3)
}

func TestSmallWritesAreQueued(t *testing.T) {
	const writes, each = 40, opencl.MaxSmallWrite - 3 // enough to wrap the buffer of small writes twice
	h, want := open(t, nil), noise(writes*each, 1)
	s, table := upload(t, h, make([]byte, len(want)+1)...), make([]byte, each)
	calls := counting(func() {
		for i := range writes {
			copy(table, want[i*each:])
			must(t, do(h, func(c *dev.Call) { dev.Write(c, dev.InOut(c, "s", s.Slice(1, s.Len())), i*each, table) }))
		}
	})
	if !bytes.Equal(plainContents(t, s)[1:], want) || calls[cl.Finish] != 2 {
		t.Errorf("the contents are wrong, or %d waits are not 2", calls[cl.Finish])
	}
}

func TestHostMemoryIsNotCopiedWhereItIsShared(t *testing.T) {
	h := open(t, unified)
	var s dev.Span[float32]
	var host []float32
	must(t, do(h, func(c *dev.Call) { s, host = dev.NewHost[float32](c, 6) }))
	if !zeroCopy(t, s) {
		t.Skip("the driver maps a buffer to a new address each time")
	}
	copy(host, []float32{1, 2, 3, 4, 5, 6})
	calls := counting(func() { must(t, axpy(h, 10, s.Slice(1, 3), s.Slice(4, 6))) })
	if !slices.Equal(host, []float32{1, 2, 3, 4, 25, 36}) {
		t.Errorf("got %v", host)
	}
	if calls[cl.EnqueueWriteBuffer]+calls[cl.EnqueueReadBuffer] != 0 || calls[cl.EnqueueUnmapMemObject] != 1 || calls[cl.EnqueueMapBuffer] != 1 {
		t.Errorf("the driver saw %v", calls)
	}
}

// The host and the kernels take turns on one buffer within a call, also by way of its bare slice.
func TestHostMemoryInMidCall(t *testing.T) {
	for name, kind := range map[string]func(*opencl.Info){"discrete": discrete, "unified": unified} {
		h, got := open(t, kind), make([]int32, 2)
		var s dev.Span[int32]
		var host []int32
		must(t, do(h, func(c *dev.Call) { s, host = dev.NewHost[int32](c, 7) }))
		copy(host, []int32{-1, 1, 2, 0, 0, 100, 200})
		must(t, do(h, func(c *dev.Call) {
			x, y, bare := dev.In(c, "x", s.Slice(1, 3)), dev.InOut(c, "y", s.Slice(3, 5)), dev.In(c, "bare", dev.Wrap(host[5:]))
			dev.Fill(c, y, 10)
			launchAxpy(c, 1, x, y) // 11 12
			launchAxpy(c, 1, bare, y)
			dev.Read(c, got, y, 0) // 111 212
			dev.Write(c, y, 1, []int32{7})
			launchAxpy(c, 2, x, y) // 113 11
			tmp := dev.Temp[int32](c, 2)
			dev.Copy(c, tmp, y)
			launchAxpy(c, 1, tmp, y)
		}))
		if !slices.Equal(got, []int32{111, 212}) || !slices.Equal(host, []int32{-1, 1, 2, 226, 22, 100, 200}) {
			t.Errorf("%s: read %v, and the memory holds %v", name, got, host)
		}
	}
}

func TestHostMemoryComesBackAfterAFault(t *testing.T) {
	h := open(t, unified)
	var s dev.Span[float32]
	must(t, do(h, func(c *dev.Call) { s, _ = dev.NewHost[float32](c, 2) }))
	var a *opencl.Buffer
	must(t, do(h, func(c *dev.Call) { a = dev.In(c, "s", s).Arg().Owner() }))
	if !zeroCopy(t, s) {
		t.Skip("the driver maps a buffer to a new address each time")
	}
	for _, f := range []cl.Func{cl.EnqueueUnmapMemObject, cl.EnqueueNDRangeKernel, cl.EnqueueMapBuffer} {
		restore := failing(f, cl.OutOfResources)
		wantError(t, axpy(h, 1, s, s), dev.ErrDevice, f.String())
		restore()
		if must(t, h.Sync()); !a.MappedForUser() {
			t.Errorf("after a fault in %v the memory is not mapped", f)
		}
	}
	err := do(h, func(c *dev.Call) {
		v := dev.InOut(c, "s", s)
		launchAxpy(c, 1, v, v)
		a.MoveSlice() // as if the next mapping were elsewhere
	})
	wantError(t, err, dev.ErrDevice, "has moved")
	wantError(t, axpy(h, 1, s, s), dev.ErrClosed, "x is closed")
}

func TestTransfersDoNotAllocate(t *testing.T) {
	for name, kind := range map[string]func(*opencl.Info){"discrete": discrete, "unified": unified} {
		h, data := shrinkRing(open(t, kind)), make([]float32, 64)
		h.Device().SetRingPiece(1 << 10) // one worker, as AllocsPerRun has one processor
		var s dev.Span[float32]
		must(t, do(h, func(c *dev.Call) { s, _ = dev.NewHost[float32](c, 64) }))
		var err error
		n := testing.AllocsPerRun(10, func() {
			c := dev.Begin(h, "test")
			tmp := dev.Temp[float32](&c, len(data))
			dev.Write(&c, tmp, 0, data)
			launchAxpy(&c, 1, tmp, dev.InOut(&c, "s", s))
			err = errors.Join(c.End(), axpy(h, 1, s, dev.Wrap(data)))
		})
		if n > 0 && !raceDetector || err != nil {
			t.Errorf("%s: %v allocations, error %v", name, n, err)
		}
	}
}

func TestSiblings(t *testing.T) {
	for _, newContext := range []bool{false, true} {
		h, y := open(t, nil), dev.Wrap([]float32{1})
		must(t, axpy(h, 1, y, y))
		sibling, err := h.Sibling(newContext)
		must(t, err)
		wantError(t, axpy(sibling, 1, upload[float32](t, h, 1), y), dev.ErrInvalid, "another backend")
		must(t, h.Close())
		calls := counting(func() { must(t, axpy(sibling, 1, y, y)) })
		wantData(t, y, 4)
		if built := calls[cl.BuildProgram] > 0; built != newContext {
			t.Errorf("in a new context: %v; built its own program: %v", newContext, built)
		}
		must(t, sibling.Close())
		_, err = h.Sibling(newContext)
		wantError(t, err, dev.ErrClosed, "closed")
	}
}

func TestTablesAreSentOnce(t *testing.T) {
	h := open(t, nil)
	writes := func(data ...int32) int {
		t.Helper()
		sum := upload(t, h, make([]int32, len(data))...)
		calls := counting(func() {
			must(t, do(h, func(c *dev.Call) { launchAxpy(c, 1, dev.Table(c, data), dev.InOut(c, "sum", sum)) }))
		})
		wantData(t, sum, data...)
		must(t, sum.Close())
		return calls[cl.EnqueueWriteBuffer]
	}
	writes(7, 7)
	for i := range int32(2 * opencl.MaxTables) {
		if fresh, kept := writes(i, 1, 2), writes(7, 7); fresh != 1 || kept != 0 {
			t.Fatalf("%d writes for a new table, and %d for one in use", fresh, kept)
		}
	}
	restore := failing(cl.EnqueueWriteBuffer, cl.OutOfResources)
	wantError(t, do(h, func(c *dev.Call) { dev.Table(c, []int32{9}) }), dev.ErrDevice, "clEnqueueWriteBuffer")
	restore()
	if writes(9) != 1 || writes(make([]int32, opencl.MaxSmallWrite)...) == 0 {
		t.Error("a table that failed to arrive, or a large one, was not sent")
	}
}

func zeroCopy[T any](t *testing.T, s dev.Span[T]) (is bool) {
	must(t, do(s.Handle(), func(c *dev.Call) { is = dev.In(c, "s", s).Arg().ZeroCopy() }))
	return is
}
