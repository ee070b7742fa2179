package dev

import (
	"fmt"
	"sync/atomic"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
)

// A Kind is one of the three backends.
type Kind uint8

// The backends.
const (
	Tuned  Kind = iota // SIMD and threads on the CPU
	Naive              // the textbook loop
	Device             // OpenCL
)

// CPU is what a kernel needs to know to run on the host.
type CPU struct {
	Workers int // at least 1
	ISA     machine.ISA
}

// A Handle is the implementation of a backend.Backend.
type Handle struct {
	kind      Kind
	cpu       CPU  // Workers is 0 to follow GOMAXPROCS
	permanent bool // Close does nothing
	closed    atomic.Bool
	broken    error // why a pinned default could not open; closed is then set too
	device    *opencl.Device
}

// procs caches [parallel.Cores], since reading that takes the scheduler's lock.
// Opening a backend and every large call bring it up to date.
var procs atomic.Int32

func refreshProcs() int {
	n := int32(parallel.Cores())
	if procs.Load() != n {
		procs.Store(n)
	}
	return int(n)
}

var naive = Handle{kind: Naive, cpu: CPU{Workers: 1}, permanent: true}

// NaiveHandle returns the naive backend. Closing it does nothing.
func NaiveHandle() *Handle { return &naive }

// NewCPU returns a tuned backend. The ISA must be available; Workers may be 0, for GOMAXPROCS.
func NewCPU(cpu CPU) *Handle {
	refreshProcs()
	return &Handle{cpu: cpu}
}

// Resolve returns h, or the default backend if h is nil.
func (h *Handle) Resolve() *Handle {
	if h == nil {
		return Default()
	}
	return h
}

// Kind returns which of the three backends h is.
func (h *Handle) Kind() Kind { return h.Resolve().kind }

// CPU returns the workers and the instruction set of a call made now.
func (h *Handle) CPU() CPU {
	cpu := h.Resolve().cpu
	if cpu.Workers == 0 {
		cpu.Workers = refreshProcs()
	}
	return cpu
}

// Host returns what a kernel's preparations on the host run on: CPU, or for a device all of the host's cores.
func (h *Handle) Host() CPU {
	if h.Kind() != Device {
		return h.CPU()
	}
	isa, _ := BestISA() // a bad THROUGHPUT_ISA gives Portable, and is the CPU backend's to report
	return CPU{Workers: parallel.Cores(), ISA: isa}
}

// Info describes the OpenCL device, and is nil for the other backends. It is shared: do not change it.
func (h *Handle) Info() *opencl.Info {
	if h = h.Resolve(); OpenCL && h.device != nil {
		return h.device.Info()
	}
	return nil
}

// Err returns nil if h can take calls, and otherwise the reason.
func (h *Handle) Err() error {
	switch h = h.Resolve(); {
	case h.broken != nil:
		return h.broken
	case h.closed.Load():
		return fmt.Errorf("%w: the backend is closed", ErrClosed)
	}
	return nil
}

func (h *Handle) String() string {
	switch h = h.Resolve(); {
	case h.broken != nil:
		return "unavailable (" + h.broken.Error() + ")"
	case OpenCL && h.kind == Device:
		return "opencl (" + h.device.Info().Name + ")"
	case h.kind == Naive:
		return "naive"
	}
	cpu := h.CPU()
	if cpu.Workers == 1 {
		return fmt.Sprintf("cpu (%v, 1 worker)", cpu.ISA)
	}
	return fmt.Sprintf("cpu (%v, %d workers)", cpu.ISA, cpu.Workers)
}

// Sync waits for the queued calls.
func (h *Handle) Sync() (err error) {
	c := Begin(h, "backend.Sync")
	defer c.Recover(&err)
	c.Wait()
	return c.End()
}

// Close waits for the queued calls and frees all that the backend holds on a device.
func (h *Handle) Close() error {
	if h == nil || h.permanent {
		return nil
	}
	h.closed.Store(true)
	if OpenCL && h.device != nil {
		if err := h.device.Close(); err != nil {
			return fmt.Errorf("backend.Close: %w", err)
		}
	}
	return nil
}
