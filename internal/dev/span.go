package dev

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

// A Span is the implementation of a backend.Buffer: a range of elements on the host or on a device. The zero Span is
// empty. It is four words, so that it is passed in registers.
type Span[T any] struct {
	host   *T // of a wrapped slice
	len    int
	offset int    // elements from the start of the owner's memory
	owner  *owner // nil for a wrapped slice
}

// An owner is what the copies and slices of a span share.
type owner struct {
	handle *Handle
	closed atomic.Bool
	memory atomic.Pointer[byte] // on the host. Only the owner points at it, so that closing lets the collector have it.
	buffer *opencl.Buffer       // nil for Go memory

	// An out-of-range slice has an owner of its own, which describes the fault and remembers the real one.
	badSlice string
	parent   *owner
}

// Wrap returns s as a span that any backend accepts. It does not allocate.
func Wrap[T any](s []T) Span[T] { return Span[T]{host: unsafe.SliceData(s), len: len(s)} }

// Len returns the number of elements.
func (s Span[T]) Len() int { return s.len }

// address returns where the span starts on the host: nil in device memory, and once it is closed.
func (s Span[T]) address() *T {
	if s.owner == nil {
		return s.host
	}
	base := unsafe.Pointer(s.owner.memory.Load())
	if base == nil || s.len == 0 {
		return (*T)(base)
	}
	return (*T)(unsafe.Add(base, s.offset*mem.SizeOf[T]()))
}

func (s Span[T]) slice() []T {
	if p := s.address(); p != nil {
		return unsafe.Slice(p, s.len)
	}
	return nil
}

// Wrapped returns the slice that s wraps, or nil if it is a backend's own memory.
func (s Span[T]) Wrapped() []T {
	if s.owner != nil {
		return nil
	}
	return unsafe.Slice(s.host, s.len)
}

// Slice returns the elements [lo, hi). Bounds out of range give a span that fails the call it is declared in.
func (s Span[T]) Slice(lo, hi int) Span[T] {
	switch {
	case s.owner != nil && s.owner.badSlice != "":
		return s
	case lo < 0 || hi < lo || hi > s.len:
		fault := fmt.Sprintf("the slice [%d:%d] of a buffer of %d elements", lo, hi, s.len)
		return Span[T]{owner: &owner{badSlice: fault, parent: s.owner}}
	case s.host != nil:
		s.host = unsafe.SliceData(s.slice()[lo:hi])
	}
	s.offset += lo
	s.len = hi - lo
	return s
}

// Cast returns the memory of s as elements of another type. If it cannot be, the result fails the call it is declared in.
func Cast[To, From any](s Span[From]) Span[To] {
	from, to := reflect.TypeFor[From](), reflect.TypeFor[To]()
	size, start, bytes := mem.SizeOf[To](), s.offset*mem.SizeOf[From](), s.len*mem.SizeOf[From]()
	if s.owner == nil {
		start = 0 // only the address of a wrapped slice matters
	}
	var fault string
	switch {
	case !s.Valid():
		return Span[To]{owner: s.owner}
	case size == 0 || mem.HasPointers(from) || mem.HasPointers(to):
		fault = "one of which is empty or holds pointers"
	case bytes%size != 0 || start%size != 0 || uintptr(unsafe.Pointer(s.host))%uintptr(to.Align()) != 0:
		fault = "which does not start and end at whole elements"
	default:
		return Span[To]{host: (*To)(unsafe.Pointer(s.host)), len: bytes / size, offset: start / size, owner: s.owner}
	}
	return Span[To]{owner: &owner{badSlice: fmt.Sprintf("a cast of %d %v to %v, %s", s.len, from, to, fault), parent: s.owner}}
}

// Valid reports whether s is anything but an out-of-range slice, whose Len means nothing.
func (s Span[T]) Valid() bool { return s.owner == nil || s.owner.badSlice == "" }

// Handle returns the backend that owns s. For a wrapped slice that is the naive one, which can copy it like any other.
func (s Span[T]) Handle() *Handle {
	if s.owner == nil || s.owner.handle == nil {
		return NaiveHandle()
	}
	return s.owner.handle
}

// New returns n zeroed elements that outlive the call, in the memory of its backend. They are for an object's
// state: declare the span in later calls like any argument, and close it with the object.
// If the call fails, now or later, End frees them.
func New[T any](c *Call, n int) Span[T] {
	s := newSpan[T](c, n, false)
	if OpenCL && c.OK() && s.address() == nil && s.owner.buffer != nil {
		opencl.Fill[byte](c.CL, c.CL.Whole(s.owner.buffer), 0)
	}
	return s
}

// NewFrom is [New] with a copy of data.
func NewFrom[T any](c *Call, data []T) Span[T] {
	s := newSpan[T](c, len(data), false)
	if OpenCL && c.OK() && s.address() == nil && s.owner.buffer != nil {
		c.CL.Upload(s.owner.buffer, mem.Cast[byte](data))
	} else if c.OK() {
		mem.Copy(s.slice(), data)
	}
	return s
}

// NewHost is [New] in host memory that the backend transfers at full speed. It returns that memory too,
// which on a device is the driver's and vanishes when the span or the backend is closed.
func NewHost[T any](c *Call, n int) (Span[T], []T) {
	s := newSpan[T](c, n, true)
	if OpenCL && c.CL != nil {
		scratch.Clear(s.slice())
	}
	return s, s.slice()
}

func newSpan[T any](c *Call, n int, mapped bool) Span[T] {
	if n < 0 {
		c.Invalid("n is %d", n)
	}
	onDevice := OpenCL && c.CL != nil
	if !c.OK() || onDevice && !portable[T](c, "the buffer") {
		return Span[T]{}
	}
	s := Span[T]{len: n, owner: &owner{handle: c.handle}}
	var host *T
	switch {
	case onDevice && n > 0 && mem.SizeOf[T]() > 0 && mapped:
		var address unsafe.Pointer
		s.owner.buffer, address = c.CL.NewHostBuffer(n, mem.SizeOf[T]())
		host = (*T)(address)
	case onDevice && n > 0 && mem.SizeOf[T]() > 0:
		s.owner.buffer = c.CL.NewBuffer(n, mem.SizeOf[T]())
	case !Fits[T](c, n):
	case mem.HasPointers(reflect.TypeFor[T]()):
		host = unsafe.SliceData(make([]T, n))
	default:
		host = unsafe.SliceData(scratch.Make[T](n))
	}
	if !c.OK() {
		return Span[T]{}
	}
	s.owner.memory.Store((*byte)(unsafe.Pointer(host)))
	return s
}

// Close frees the memory of s and of every span that shares it. It may be repeated, and does nothing for a wrapped
// slice. It takes the backend's lock, so it must not be called inside a call.
func (s Span[T]) Close() error { return s.owner.close() }

func (o *owner) close() error {
	if o != nil && o.badSlice != "" {
		o = o.parent
	}
	if o == nil || o.closed.Swap(true) {
		return nil
	}
	o.memory.Store(nil)
	if OpenCL && o.buffer != nil {
		if err := o.buffer.Close(); err != nil {
			return fmt.Errorf("backend.Buffer.Close: %w", err)
		}
	}
	return nil
}

// portable reports whether elements of type T mean anything on a device, and fails the call if not.
func portable[T any](c *Call, name string) bool {
	t := reflect.TypeFor[T]()
	if mem.HasPointers(t) {
		c.Invalid("%s has elements of type %v, whose pointers cannot go to a device", name, t)
	}
	return c.OK()
}
