package testkit

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
	_ "github.com/throughput/throughput/internal/testkit/testcache" // keeps programs out of the user's cache
)

// Backends runs f as a subtest on the naive backend, on those of [CPUs] and on that of [OpenCL].
func Backends(t *testing.T, f func(t *testing.T, b *backend.Backend)) {
	t.Helper()
	t.Run("naive", func(t *testing.T) { f(t, backend.Naive()) })
	CPUs(t, f)
	if dev.OpenCL || required(t, "opencl") || required(t, "gpu") {
		t.Run("opencl", func(t *testing.T) { f(t, OpenCL(t)) })
	}
}

// CPUs runs f as a subtest on each instruction set present, with one worker and with three,
// which divide little evenly. Short tests use three only on the best instruction set.
func CPUs(t *testing.T, f func(t *testing.T, b *backend.Backend)) {
	t.Helper()
	sets := instructionSets(t)
	for i, isa := range sets {
		for _, workers := range []int{1, 3} {
			if workers > 1 && testing.Short() && i < len(sets)-1 {
				continue
			}
			t.Run(fmt.Sprintf("%s,workers=%d", isa, workers), func(t *testing.T) { f(t, CPU(t, isa, workers)) })
		}
	}
}

// instructionSets lists those that this processor and build have, the best last.
func instructionSets(tb testing.TB) []backend.ISA {
	tb.Helper()
	var present []backend.ISA
	for _, isa := range []backend.ISA{backend.Portable, backend.AVX2, backend.AVX512, backend.NEON} {
		b, err := backend.CPU(backend.Options{ISA: isa})
		if errors.Is(err, backend.ErrUnavailable) && !required(tb, isa.String()) {
			continue
		}
		Check(tb, err)
		Check(tb, b.Close())
		present = append(present, isa)
	}
	return present
}

// CPU returns a CPU backend that lasts until the test ends.
func CPU(tb testing.TB, isa backend.ISA, workers int) *backend.Backend {
	tb.Helper()
	b, err := backend.CPU(backend.Options{ISA: isa, Workers: workers})
	Check(tb, err)
	tb.Cleanup(func() { Check(tb, b.Close()) })
	if workers > 1 { // a test that asks for several gets them in short calls too, however slowly it runs
		tb.Cleanup(parallel.AssumeFrequentCalls())
	}
	return b
}

// OpenCL returns the default backend if it is an OpenCL device, and logs its name. Otherwise it
// skips the test. Tests share this one context, so that each program is built once and
// Oclgrind, which empties its log for each new context, keeps its findings.
func OpenCL(tb testing.TB) *backend.Backend {
	tb.Helper()
	b := backend.Default()
	Check(tb, b.Sync()) // fails if THROUGHPUT_BACKEND names a device that cannot open
	switch info := deviceOf(b); {
	case required(tb, "gpu") && (info == nil || !info.GPU):
		tb.Fatalf("THROUGHPUT_REQUIRE names gpu, but the default backend is %v", b)
	case required(tb, "opencl") && info == nil:
		tb.Fatalf("THROUGHPUT_REQUIRE names opencl, but the default backend is %v", b)
	case info == nil:
		tb.Skipf("the default backend is %v, not OpenCL", b)
	}
	tb.Log("on", b)
	return b
}

// OpenAs opens the device of [OpenCL] again until the test ends, passing for what pretend makes of it.
func OpenAs(tb testing.TB, pretend func(*opencl.Info)) *backend.Backend {
	tb.Helper()
	info := *deviceOf(OpenCL(tb))
	pretend(&info)
	h, err := dev.OpenInfo(info)
	Check(tb, err)
	tb.Cleanup(func() { Check(tb, h.Close()) })
	return (*backend.Backend)(h)
}

// deviceOf returns b's OpenCL device, or nil.
func deviceOf(b *backend.Backend) *opencl.Info { return (*dev.Handle)(b).Info() }

// NeedType skips the test if T is float64 and b is a device without it.
func NeedType[T Float](tb testing.TB, b *backend.Backend) {
	if info := deviceOf(b); info != nil && !info.Float64 && unsafe.Sizeof(T(0)) == 8 {
		tb.Skipf("%v has no float64", b)
	}
}

// Size returns full, or short under go test -short. Short sizes suit qemu and the race
// detector, which run some fifty times slower than the machine.
func Size(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// Simulated reports whether b is Oclgrind, which does about a million operations a second.
// Tests leave out their larger cases on it.
func Simulated(b *backend.Backend) bool {
	info := deviceOf(b)
	return info != nil && strings.Contains(info.Name, "Oclgrind")
}
