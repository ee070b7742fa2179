// Package spmd runs the kernels that asm/spmd compiles, on any backend.
//
// Their state is a struct of slices, each of which this package knows by its address. On the host a slice holds its
// elements. On a device it stays nil, and stands for a buffer.
package spmd

import (
	"errors"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
)

const groupSize = 64 // small, so that a few thousand items spread over many compute units

// itemCost is a typical bound on the work for one item, by which a phone cuts its launches.
var itemCost = opencl.Cost{Ops: 2000, Bytes: 400}

// A Kernel is a method of S that handles one item.
type Kernel[S any] struct {
	Name string
	Host func(s *S, first, end int32)
	Args func(s *S, m *Machine) []opencl.Arg
}

// A Machine holds the buffers of a state, and its current call.
type Machine struct {
	dev.Call
	Workers int // that this call's loops use

	buffers map[unsafe.Pointer]*buffer
	retired []dev.Span[byte] // to be closed after the call
}

// Begin starts a call on one worker.
func (m *Machine) Begin(h *dev.Handle, op string) {
	m.Reopen(h, op)
	m.Workers = 1
	for _, b := range m.buffers {
		b.operand = nil
	}
}

// Finish ends the call. If that has failed, the buffers that it grew are again as they were before they grew.
func (m *Machine) Finish() error {
	err := m.End()
	for _, b := range m.buffers {
		switch {
		case !b.grown:
		case err != nil:
			b.span = b.before
		default:
			m.retired = append(m.retired, b.before)
		}
		b.grown, b.before = false, dev.Span[byte]{}
	}
	for _, span := range m.retired {
		err = errors.Join(err, span.Close())
	}
	m.retired = m.retired[:0]
	return err
}

// Close frees the buffers.
func (m *Machine) Close() (err error) {
	for _, b := range m.buffers {
		err = errors.Join(err, b.span.Close())
	}
	m.buffers = nil
	return err
}

// OnDevice reports whether the call runs on an OpenCL device.
func (m *Machine) OnDevice() bool { return dev.OpenCL && m.Kind == dev.Device }

// Share gives the call at least one worker for each grain of its items.
func (m *Machine) Share(items, grain int) {
	if m.Kind != dev.Naive && !m.OnDevice() && items >= 2*grain {
		m.RefreshWorkers()
		m.Workers = max(m.Workers, parallel.Workers(m.CPU.Workers, int64(items), int64(grain)))
	}
}

// Run runs a kernel on n items, in tasks of the given size. The program is the OpenCL text that holds it.
func Run[S any](m *Machine, program string, k *Kernel[S], s *S, n, task int) {
	switch {
	case !m.OK() || n <= 0:
	case dev.OpenCL && m.OnDevice():
		built := opencl.Build[float32](m.CL, program, k.Name)
		m.CL.Launch(built, opencl.Grid1(n, built.Group(groupSize)).Costing(itemCost), append([]opencl.Arg{opencl.Int(n)}, k.Args(s, m)...)...)
	default:
		parallel.For(m.Workers, mem.CeilDiv(n, task), job[S]{k.Host, s, n, task})
	}
}

type job[S any] struct {
	host    func(s *S, first, end int32)
	state   *S
	n, size int
}

func (j job[S]) Run(_, task int) {
	j.host(j.state, int32(task*j.size), int32(min((task+1)*j.size, j.n)))
}
