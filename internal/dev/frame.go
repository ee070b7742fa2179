package dev

import (
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A Frame is memory that the host and a backend own alternately. The transfers of ownership are queued, so that they
// overlap the work of other queues. On a discrete card it is a buffer and a pinned staging buffer; on a device that
// shares the host's memory, one buffer that is mapped and unmapped; on the CPU, a slice.
//
// The backend owns a new frame. It lasts until the backend is closed.
type Frame[T any] struct {
	Span Span[T] // for calls, while the backend owns the frame

	host   []T
	pinned Span[T] // only on a discrete card
	shared bool    // the host maps Span's own buffer
}

// NewFrame returns n > 0 zeroed elements.
func NewFrame[T any](c *Call, n int) *Frame[T] {
	f := new(Frame[T])
	switch {
	case !OpenCL || c.CL == nil || mem.SizeOf[T]() == 0:
		f.Span = New[T](c, n)
		f.host = f.Span.slice()
		mem.Fill(f.host, *new(T)) // the system allocates a page when it is first written
	case !c.CL.Info().UnifiedMemory:
		f.Span = New[T](c, n)
		f.pinned, f.host = NewHost[T](c, n)
	case portable[T](c, "the frame"):
		if b := c.CL.NewMappableBuffer(n, mem.SizeOf[T]()); b != nil {
			f.Span, f.shared = Span[T]{len: n, owner: &owner{handle: c.handle, buffer: b}}, true
			opencl.Fill[byte](c.CL, c.CL.Whole(b), 0)
		}
	}
	return f
}

// Host returns the frame's memory, from the [Call.Wait] that follows ToHost until the next ToDevice.
func (f *Frame[T]) Host() []T { return f.host }

// ToDevice gives the frame to the backend. With keep, the backend sees what the host wrote.
func (f *Frame[T]) ToDevice(c *Call, keep bool) {
	switch {
	case !f.usable(c) || !OpenCL:
	case f.shared:
		c.CL.Unmap(f.Span.owner.buffer)
	case keep && f.pinned.owner != nil:
		c.CL.StartUpload(f.Span.owner.buffer, unsafe.Pointer(&f.host[0]))
	}
}

// ToHost gives the frame to the host, unless the host has it. With keep, the host sees what the backend wrote.
func (f *Frame[T]) ToHost(c *Call, keep bool) {
	switch {
	case !f.usable(c) || !OpenCL:
	case f.shared:
		if mapped := c.CL.StartMap(f.Span.owner.buffer); mapped != nil {
			f.host = unsafe.Slice((*T)(mapped), f.Span.len)
		}
	case keep && f.pinned.owner != nil:
		c.CL.StartDownload(unsafe.Pointer(&f.host[0]), f.Span.owner.buffer)
	}
}

func (f *Frame[T]) usable(c *Call) bool { return c.OK() && c.owns("the frame", f.Span.owner) }
