package dev

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/throughput/throughput/internal/machine"
)

var (
	defaultOnce   sync.Once
	defaultHandle atomic.Pointer[Handle]
)

// Default returns the default backend, which it chooses on first use.
func Default() *Handle {
	if h := defaultHandle.Load(); h != nil {
		return h
	}
	defaultOnce.Do(func() { defaultHandle.Store(openDefault(os.Getenv("THROUGHPUT_BACKEND"))) })
	return defaultHandle.Load()
}

// openDefault always returns a backend: if the pinned one cannot open, one that fails every call.
func openDefault(pin string) *Handle {
	h, err := openPinned(pin)
	if err != nil {
		if pin != "" {
			err = fmt.Errorf("THROUGHPUT_BACKEND=%s: %w", pin, err)
		}
		h = &Handle{broken: err}
		h.closed.Store(true)
	}
	if h != NaiveHandle() { // that one is shared, and permanent already
		h.permanent = true
	}
	return h
}

func openPinned(pin string) (*Handle, error) {
	kind, name, named := strings.Cut(strings.TrimSpace(pin), ":")
	switch kind = strings.ToLower(kind); {
	case kind == "opencl":
		return Open(name, 0)
	case kind == "naive" && !named:
		return NaiveHandle(), nil
	case kind == "cpu" && !named:
	case kind != "" || named:
		return nil, fmt.Errorf("%w: want cpu, naive, opencl or opencl:name", ErrUnavailable)
	case OpenCL:
		h, err := Open("", 0)
		if err == nil {
			if !h.Info().GPU {
				slog.Warn("throughput: no GPU, so kernels run on an OpenCL driver for the CPU, which is far slower than "+
					"THROUGHPUT_BACKEND=cpu", "device", h.Info().Name)
			}
			return h, nil
		}
		slog.Warn("throughput: no OpenCL device, so kernels run on the CPU", "cause", err)
	}
	isa, err := BestISA()
	if err != nil {
		return nil, err
	}
	return NewCPU(CPU{ISA: isa}), nil
}

// BestISA returns the widest available instruction set that THROUGHPUT_ISA allows.
func BestISA() (machine.ISA, error) {
	name := strings.TrimSpace(os.Getenv("THROUGHPUT_ISA"))
	if name == "" || strings.EqualFold(name, "best") {
		return machine.Best(), nil
	}
	limit, ok := machine.ParseISA(name)
	if !ok {
		return 0, fmt.Errorf("%w: THROUGHPUT_ISA=%s: want portable, avx2, avx512 or neon", ErrInvalid, name)
	}
	bits := [...]int{machine.Portable: 0, machine.NEON: 128, machine.AVX2: 256, machine.AVX512: 512}
	best := machine.Portable
	for _, isa := range machine.Available() {
		if bits[isa] <= bits[limit] {
			best = isa
		}
	}
	return best, nil
}
