package backend

import "github.com/throughput/throughput/internal/dev"

// A Buffer is a run of elements that kernels read and write. Like a slice it is a small value, and its copies and
// slices share the same memory. The zero Buffer is empty.
//
// A wrapped slice works on every backend, and any other buffer only on the one that made it. Use on another backend,
// use after Close, an out-of-range Slice and, on a device, an element type with pointers are errors at the next call.
type Buffer[T any] dev.Span[T]

// Wrap returns s as a buffer, without allocating. A CPU works on s itself; a device copies it in each call.
func Wrap[T any](s []T) Buffer[T] { return Buffer[T](dev.Wrap(s)) }

// Alloc returns n zeroed elements in the memory of b.
func Alloc[T any](b *Backend, n int) (_ Buffer[T], err error) {
	c := dev.Begin((*dev.Handle)(b), "backend.Alloc")
	defer c.Recover(&err)
	s := dev.New[T](&c, n)
	if err := c.End(); err != nil {
		return Buffer[T]{}, err
	}
	return Buffer[T](s), nil
}

// Upload returns a copy of s in the memory of b.
func Upload[T any](b *Backend, s []T) (_ Buffer[T], err error) {
	c := dev.Begin((*dev.Handle)(b), "backend.Upload")
	defer c.Recover(&err)
	span := dev.NewFrom(&c, s)
	if err := c.End(); err != nil {
		return Buffer[T]{}, err
	}
	return Buffer[T](span), nil
}

// AllocHost returns n zeroed elements of host memory that b reaches at full speed, as a buffer and as a slice.
// Between calls the program reads and writes the slice freely.
//
// A device that shares the host's memory computes on it directly, with no copy, and a discrete card copies it at the
// speed of its bus. It is then the driver's memory: no part of the slice may be used while a call has any part of the
// buffer, nor once the buffer or b is closed.
func AllocHost[T any](b *Backend, n int) (_ Buffer[T], _ []T, err error) {
	c := dev.Begin((*dev.Handle)(b), "backend.AllocHost")
	defer c.Recover(&err)
	s, host := dev.NewHost[T](&c, n)
	if err := c.End(); err != nil {
		return Buffer[T]{}, nil, err
	}
	return Buffer[T](s), host, nil
}

// Copy copies src to dst. They must have the same length, and must not overlap in part.
func Copy[T any](b *Backend, dst, src Buffer[T]) error {
	return copySpan((*dev.Handle)(b), "backend.Copy", dev.Span[T](dst), dev.Span[T](src))
}

func copySpan[T any](h *dev.Handle, op string, dst, src dev.Span[T]) (err error) {
	c := dev.Begin(h, op)
	defer c.Recover(&err)
	c.AllowInPlace()
	dev.Copy(&c, dev.Out(&c, "dst", dst), dev.In(&c, "src", src))
	return c.End()
}

// Fill sets every element of dst to v.
func Fill[T any](b *Backend, dst Buffer[T], v T) (err error) {
	c := dev.Begin((*dev.Handle)(b), "backend.Fill")
	defer c.Recover(&err)
	dev.Fill(&c, dev.Out(&c, "dst", dev.Span[T](dst)), v)
	return c.End()
}

// Cast returns the memory of b as elements of another type, such as the rows of a matrix as arrays. Neither type holds
// pointers. b starts and ends at whole elements of the new type, counted from the start of the buffer that it is a Slice
// of, and a wrapped slice is aligned for that type. Otherwise a call that is given the result returns ErrInvalid.
func Cast[To, From any](b Buffer[From]) Buffer[To] {
	return Buffer[To](dev.Cast[To](dev.Span[From](b)))
}

// Len returns the number of elements.
func (b Buffer[T]) Len() int { return dev.Span[T](b).Len() }

// Slice returns the elements from lo up to hi, which share b's memory.
// Unless 0 ≤ lo ≤ hi ≤ b.Len(), a call that is given the result returns ErrInvalid.
func (b Buffer[T]) Slice(lo, hi int) Buffer[T] { return Buffer[T](dev.Span[T](b).Slice(lo, hi)) }

// CopyTo waits for the queued calls and copies b to dst, which must have the same length.
func (b Buffer[T]) CopyTo(dst []T) error {
	s := dev.Span[T](b)
	return copySpan(s.Handle(), "backend.Buffer.CopyTo", dev.Wrap(dst), s)
}

// CopyFrom copies src, which must have the same length, to b.
func (b Buffer[T]) CopyFrom(src []T) error {
	s := dev.Span[T](b)
	return copySpan(s.Handle(), "backend.Buffer.CopyFrom", s, dev.Wrap(src))
}

// Close frees the memory that b shares with its copies and slices. It may be repeated, and does nothing for a wrapped
// slice. The collector frees a buffer that is never closed, except one from [AllocHost], but knows nothing of how
// full a device is.
func (b Buffer[T]) Close() error { return dev.Span[T](b).Close() }
