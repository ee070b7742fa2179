package opencl

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// A Buffer is device memory that outlives the call that creates it, unless that call fails.
type Buffer struct {
	*allocation
	closed  atomic.Bool
	cleanup runtime.Cleanup
}

// NewBuffer returns n > 0 elements with arbitrary contents, or nil if the call fails. The collector frees them too.
func (c *Call) NewBuffer(n, elemSize int) *Buffer {
	b := c.newBuffer(n, elemSize, false)
	if b != nil {
		b.freeWhenUnreachable()
	}
	return b
}

// NewHostBuffer is NewBuffer in memory that the host reaches at the returned address. The user's slice may outlive the
// Buffer, so only Close frees it.
func (c *Call) NewHostBuffer(n, elemSize int) (*Buffer, unsafe.Pointer) {
	b := c.newBuffer(n, elemSize, true)
	if b == nil {
		return nil, nil
	}
	c.mapForUser(b.allocation)
	return b, b.mapped
}

// NewMappableBuffer is NewBuffer for [Call.StartMap] and [Call.Unmap]. It lasts until the device is closed.
func (c *Call) NewMappableBuffer(n, elemSize int) *Buffer { return c.newBuffer(n, elemSize, true) }

func (c *Call) newBuffer(n, elemSize int, host bool) *Buffer {
	size, ok := c.bufferSize(n, elemSize)
	if !ok {
		return nil
	}
	return c.adopt(c.allocate(size, host))
}

func (c *Call) adopt(a *allocation) *Buffer {
	if a == nil {
		return nil
	}
	b := &Buffer{allocation: a}
	c.created = append(c.created, b)
	return b
}

func (b *Buffer) freeWhenUnreachable() {
	b.cleanup = runtime.AddCleanup(b, func(a *allocation) {
		go a.lockAndFree() // a cleanup must not wait for the lock, and has no caller to report an error to
	}, b.allocation)
}

// Whole returns all of b as an operand on the device.
func (c *Call) Whole(b *Buffer) *Operand { return c.Declare(nil, b, 0, b.size, 0, 0) }

// Closed reports whether b has been closed, or was lost with a call that failed.
func (b *Buffer) Closed() bool { return b.closed.Load() }

// Close frees b. It may be repeated, and does nothing on nil. It takes the device's lock, so no call may be open.
func (b *Buffer) Close() error {
	if b == nil {
		return nil
	}
	b.closed.Store(true)
	b.cleanup.Stop()
	return driverError(b.lockAndFree())
}

// The methods below queue the transfers of a pipeline's frame, so that they overlap the work of other queues. The
// host memory is mapped from the driver, and must not be touched until the queue has finished.

// StartUpload queues a copy from pinned memory to the whole of b.
func (c *Call) StartUpload(b *Buffer, src unsafe.Pointer) {
	c.check(c.device.queue.StartWrite(b.mem, 0, src, b.size, nil))
	c.queued = true
}

// StartDownload queues a copy of the whole of b to pinned memory.
func (c *Call) StartDownload(dst unsafe.Pointer, b *Buffer) {
	c.check(c.device.queue.StartRead(dst, b.mem, 0, b.size, nil))
	c.queued = true
}

// StartMap queues the mapping of b, unless it is mapped, and returns its address. That is nil if the call fails.
func (c *Call) StartMap(b *Buffer) unsafe.Pointer {
	if b.mapped == nil {
		var err error
		b.mapped, err = c.device.queue.StartMap(b.mem, b.size)
		c.check(err)
		c.queued = true
	}
	return b.mapped
}

// Unmap queues the end of b's mapping, if it has one.
func (c *Call) Unmap(b *Buffer) { c.unmap(b.allocation) }
