package cl

import (
	"errors"
	"unsafe"
)

// From cl.h.
const (
	nonBlocking = 0
	blocking    = 1
)

// A Use is what the host does with a mapping.
type Use uint8

// The uses, as in cl.h.
const (
	Reading Use = 1 << iota
	Writing
)

// MaxPattern is the longest pattern that [Queue.Fill] takes.
const MaxPattern = 128

// A Queue runs commands in order. It is not safe for concurrent use, and its commands do not allocate.
// Offsets and sizes are in bytes, and no size may be zero.
type Queue struct {
	id      uintptr
	frame   [14]uintptr
	triples [3][3]uintptr
	pattern [MaxPattern]byte
	event   Event // these two are written by the driver
	status  Status
	host    unsafe.Pointer // keeps the memory of a transfer alive, and off the stack
}

// NewQueue creates an in-order queue.
func (c Context) NewQueue() (*Queue, error) {
	id, err := create(CreateCommandQueue, c.id, c.device, 0)
	if err != nil {
		return nil, err
	}
	return &Queue{id: id}, nil
}

// Release releases the queue.
func (q *Queue) Release() error { return release(ReleaseCommandQueue, q.id) }

// enqueue surrounds args with the queue and an empty list of events.
func (q *Queue) enqueue(f Func, args ...uintptr) error {
	frame := append(q.frame[:0], q.id)
	frame = append(frame, args...)
	return run(f, append(frame, 0, 0, 0))
}

// triple stores three size_t values in a slot, and returns their address.
func (q *Queue) triple(slot int, v [3]int) uintptr {
	q.triples[slot] = [3]uintptr{uintptr(v[0]), uintptr(v[1]), uintptr(v[2])}
	return uintptr(unsafe.Pointer(&q.triples[slot]))
}

// Launch queues a kernel. Each global size must be a positive multiple of the local one.
func (q *Queue) Launch(k *Kernel, dims int, global, local [3]int) error {
	return q.enqueue(EnqueueNDRangeKernel, k.id, uintptr(dims), 0, q.triple(0, global), q.triple(1, local))
}

// LaunchAt is Launch with global ids that start at offset.
func (q *Queue) LaunchAt(k *Kernel, dims int, offset, global, local [3]int) error {
	return q.enqueue(EnqueueNDRangeKernel, k.id, uintptr(dims), q.triple(2, offset), q.triple(0, global), q.triple(1, local))
}

// A Shape is Rows runs of Width bytes that start Stride bytes apart, on the host and the device alike.
type Shape struct{ Rows, Width, Stride int }

// Run returns the shape of size contiguous bytes.
func Run(size int) Shape { return Shape{Rows: 1, Width: size} }

// Read copies from a buffer to the host, and waits for it. Bytes between the rows are left alone.
func (q *Queue) Read(dst unsafe.Pointer, src Mem, offset int, s Shape) error {
	return q.transfer(EnqueueReadBuffer, EnqueueReadBufferRect, src, offset, dst, s)
}

// Write copies from the host to a buffer, and waits until src may be reused.
func (q *Queue) Write(dst Mem, offset int, src unsafe.Pointer, s Shape) error {
	return q.transfer(EnqueueWriteBuffer, EnqueueWriteBufferRect, dst, offset, src, s)
}

func (q *Queue) transfer(plain, rect Func, m Mem, offset int, host unsafe.Pointer, s Shape) error {
	q.host = host
	defer func() { q.host = nil }()
	if s.Rows == 1 {
		return q.enqueue(plain, uintptr(m), blocking, uintptr(offset), uintptr(s.Width), uintptr(host))
	}
	if s.Rows == s.Stride {
		// Mesa's rusticl mistakes such a rectangle for a contiguous one, so the last row goes by itself.
		s.Rows--
		last := s.Rows * s.Stride
		return errors.Join(q.transfer(plain, rect, m, offset, host, s), q.transfer(plain, rect, m, offset+last, unsafe.Add(host, last), Run(s.Width)))
	}
	return q.enqueue(rect, uintptr(m), blocking,
		q.triple(0, [3]int{offset, 0, 0}), q.triple(1, [3]int{}), q.triple(2, [3]int{s.Width, s.Rows, 1}),
		uintptr(s.Stride), 0, uintptr(s.Stride), 0, uintptr(host))
}

// Copy queues a copy between ranges that do not overlap.
func (q *Queue) Copy(dst Mem, dstOffset int, src Mem, srcOffset, size int) error {
	return q.enqueue(EnqueueCopyBuffer, uintptr(src), uintptr(dst), uintptr(srcOffset), uintptr(dstOffset), uintptr(size))
}

// Fill queues the repetition of a pattern, on a device with CanFill. The pattern's length is a power of two up to
// MaxPattern that divides offset and size.
func (q *Queue) Fill(dst Mem, offset, size int, pattern []byte) error {
	copy(q.pattern[:len(pattern)], pattern)
	return q.enqueue(EnqueueFillBuffer, uintptr(dst),
		uintptr(unsafe.Pointer(&q.pattern)), uintptr(len(pattern)), uintptr(offset), uintptr(size))
}

// Map makes the start of a buffer readable and writable by the host, and waits for it. No command may use the buffer
// until it is unmapped, but transfers of other buffers may use the memory.
func (q *Queue) Map(m Mem, size int) (unsafe.Pointer, error) {
	return q.MapFor(Reading|Writing, m, size)
}

// MapFor is Map for less than both uses, which may spare the driver a copy.
func (q *Queue) MapFor(use Use, m Mem, size int) (unsafe.Pointer, error) {
	return q.mapBuffer(use, m, size, blocking)
}

// StartMap is Map without the wait. The memory must not be used before the queue has finished.
func (q *Queue) StartMap(m Mem, size int) (unsafe.Pointer, error) {
	return q.mapBuffer(Reading|Writing, m, size, nonBlocking)
}

func (q *Queue) mapBuffer(use Use, m Mem, size int, wait uintptr) (unsafe.Pointer, error) {
	q.status = Success
	address, err := invoke(EnqueueMapBuffer, append(q.frame[:0],
		q.id, uintptr(m), wait, uintptr(use), 0, uintptr(size), 0, 0, 0, uintptr(unsafe.Pointer(&q.status))))
	if err == nil {
		err = check(EnqueueMapBuffer, q.status)
	}
	if err != nil {
		return nil, err
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), nil // the driver's memory, which Go does not move
}

// Unmap queues the end of a mapping.
func (q *Queue) Unmap(m Mem, mapped unsafe.Pointer) error {
	return q.enqueue(EnqueueUnmapMemObject, uintptr(m), uintptr(mapped))
}

// Flush starts the queued commands.
func (q *Queue) Flush() error { return run(Flush, append(q.frame[:0], q.id)) }

// Finish waits for the queued commands.
func (q *Queue) Finish() error { return run(Finish, append(q.frame[:0], q.id)) }
