package selftest_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

func heapBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestCloseFreesWhatIsStillReferenced(t *testing.T) {
	const n = 1 << 20
	keys := make([]uint32, n)
	for _, b := range []*backend.Backend{backend.Naive(), testkit.CPU(t, backend.Best, 1)} {
		before := heapBytes()
		buffer, err := backend.Upload(b, keys)
		testkit.Check(t, err)
		part := buffer.Slice(1, 2)
		tree, err := sort.NewTreeOn(b, buffer)
		testkit.Check(t, errors.Join(err, buffer.Close(), tree.Close()))
		if kept := heapBytes() - before; kept > n {
			t.Errorf("%v keeps %d bytes", b, kept)
		}
		if _, err := tree.Find(0); !errors.Is(err, backend.ErrClosed) || !errors.Is(part.CopyTo(keys[:1]), backend.ErrClosed) {
			t.Error("what is closed can still be used")
		}
	}
}

func TestDroppedBackendIsReleased(t *testing.T) {
	info := *(*dev.Handle)(testkit.OpenCL(t)).Info()
	objects := cl.Live()
	h, err := dev.OpenInfo(info)
	testkit.Check(t, err)
	testkit.Check(t, blas.ScalOn((*backend.Backend)(h), 2, backend.Wrap(make([]float32, 100))))
	for deadline := time.Now().Add(10 * time.Second); cl.Live() > objects; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d objects are left", cl.Live()-objects)
		}
	}
}

func TestPanicReleasesTheDevice(t *testing.T) {
	b := testkit.OpenAs(t, func(*opencl.Info) {})
	x := []float32{1}
	for _, victim := range []cl.Func{cl.EnqueueNDRangeKernel, cl.EnqueueReadBuffer} {
		restore := cl.Intercept(func(f cl.Func) cl.Status {
			if f == victim {
				panic(victim)
			}
			return cl.Success
		})
		func() {
			defer func() {
				if cause := recover(); cause != victim {
					t.Errorf("the panic was %v", cause)
				}
			}()
			t.Error("no panic, but", blas.ScalOn(b, 2, backend.Wrap(x)))
		}()
		restore()
	}
	if err := blas.ScalOn(b, 3, backend.Wrap(x)); err != nil || x[0] != 3 {
		t.Errorf("the next call gives %v, %v", x, err)
	}
}
