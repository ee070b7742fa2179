// Package probe measures how a device moves data and hides latency, for "throughput transfer" and for the benchmarks
// that set the library beside the bare driver.
package probe

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"
	"time"
	"unsafe"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/timing"
	"github.com/throughput/throughput/internal/opencl/cl"
)

//go:embed probe.cl
var source string

// A Bare is a context and a queue with nothing of the library between them and the driver.
// It keeps its first error, after which its operations do nothing.
type Bare struct {
	info    *cl.Device
	context cl.Context
	queue   *cl.Queue
	program *cl.Program // built on first use
	undo    []func() error
	err     error
}

// Open opens the device.
func Open(info *cl.Device) (*Bare, error) {
	context, err := cl.NewContext(info)
	if err != nil {
		return nil, err
	}
	queue, err := context.NewQueue()
	if err != nil {
		return nil, errors.Join(err, context.Release())
	}
	return &Bare{info: info, context: context, queue: queue, undo: []func() error{context.Release, queue.Release}}, nil
}

// Close releases all that b has made.
func (b *Bare) Close() error {
	err := b.queue.Finish()
	for _, release := range slices.Backward(b.undo) {
		err = cmp.Or(err, release())
	}
	return err
}

// Err returns the first error.
func (b *Bare) Err() error { return b.err }

// Buffer creates a buffer, with CL_MEM_ALLOC_HOST_PTR if host is set.
func (b *Bare) Buffer(size int, host bool) (m cl.Mem) {
	if b.err == nil {
		if m, b.err = b.context.NewBuffer(size, host); b.err == nil {
			b.undo = append(b.undo, m.Release)
		}
	}
	return m
}

// Write is a blocking clEnqueueWriteBuffer.
func (b *Bare) Write(dst cl.Mem, src []byte) {
	if b.err == nil {
		b.err = b.queue.Write(dst, 0, unsafe.Pointer(&src[0]), cl.Run(len(src)))
	}
}

// Read is a blocking clEnqueueReadBuffer.
func (b *Bare) Read(dst []byte, src cl.Mem) {
	if b.err == nil {
		b.err = b.queue.Read(unsafe.Pointer(&dst[0]), src, 0, cl.Run(len(dst)))
	}
}

// mapped calls body with a buffer's memory.
func (b *Bare) mapped(use cl.Use, m cl.Mem, size int, body func(memory []byte)) {
	if b.err != nil {
		return
	}
	var memory unsafe.Pointer
	if memory, b.err = b.queue.MapFor(use, m, size); b.err == nil {
		body(unsafe.Slice((*byte)(memory), size))
		b.err = cmp.Or(b.err, b.queue.Unmap(m, memory))
	}
}

// Kernel returns a kernel of probe.cl, with the buffers as its first arguments. It is never nil.
func (b *Bare) Kernel(name string, buffers ...cl.Mem) *cl.Kernel {
	if b.err == nil && b.program == nil {
		var p cl.Program
		if p, b.err = b.context.Build(source, ""); b.err == nil {
			b.program, b.undo = &p, append(b.undo, p.Release)
		}
	}
	var k *cl.Kernel
	if b.err == nil {
		k, b.err = b.program.NewKernel(name)
	}
	if b.err != nil {
		return &cl.Kernel{MaxGroup: 1}
	}
	b.undo = append(b.undo, k.Release)
	for i, m := range buffers {
		b.err = cmp.Or(b.err, k.SetBuffer(i, m))
	}
	return k
}

// setLast sets a kernel's last arguments, which are uints.
func (b *Bare) setLast(k *cl.Kernel, values ...int) {
	for i, v := range values {
		if b.err == nil {
			b.err = k.SetArg(k.Args-len(values)+i, binary.NativeEndian.AppendUint32(nil, uint32(v)))
		}
	}
}

// Launch is clEnqueueNDRangeKernel, for whole groups that cover the items.
func (b *Bare) Launch(k *cl.Kernel, items, group int) {
	if b.err == nil {
		b.err = b.queue.Launch(k, 1, [3]int{(items + group - 1) / group * group}, [3]int{group})
	}
}

// Finish is clFinish, and returns the first error.
func (b *Bare) Finish() error {
	if b.err == nil {
		b.err = b.queue.Finish()
	}
	return b.err
}

func timed(work func()) time.Duration {
	start := machine.Now()
	work()
	return machine.Since(start)
}

// typical returns the median time of work, in about the budget.
func typical(budget time.Duration, work func()) time.Duration {
	seconds, _ := timing.Typical(budget, timing.Loop(func() error { // the work keeps its own error
		work()
		return nil
	}))
	return time.Duration(seconds * float64(time.Second))
}
