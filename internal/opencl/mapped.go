package opencl

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// A buffer from NewHostBuffer has CL_MEM_ALLOC_HOST_PTR, and is mapped between calls. To a discrete card that is
// pinned memory, which it copies at full speed. A device that shares the host's memory uses the buffer itself, with no
// copy. Since no kernel may use a mapped buffer, a call then unmaps it before a launch, and maps it again before the
// host touches it.

// mapForUser maps a new buffer, and finds out whether it can serve as zero-copy memory.
func (c *Call) mapForUser(a *allocation) {
	d := c.device
	if !c.remap(a) {
		return
	}
	if first := a.mapped; d.info.UnifiedMemory {
		// The user's slice cannot move, and OpenCL does not promise that a buffer maps to one address each time.
		a.zeroCopy = c.unmap(a) && c.remap(a) && a.mapped == first
	}
	a.slice = a.mapped
	d.heap.pinned = append(d.heap.pinned, a)
}

// remap maps a buffer, even in a call that has failed, and reports whether it could.
func (c *Call) remap(a *allocation) bool {
	var err error
	a.mapped, err = c.device.queue.Map(a.mem, a.size)
	c.check(err)
	return err == nil
}

// unmap queues the end of a buffer's mapping, if it has one, and reports whether the call is OK.
func (c *Call) unmap(a *allocation) bool {
	if a.mapped != nil && c.OK() && c.check(c.device.queue.Unmap(a.mem, a.mapped)) {
		a.mapped = nil
		c.queued = true
	}
	return c.OK()
}

// holds reports whether p points into the user's slice.
func (a *allocation) holds(p unsafe.Pointer) bool {
	return uintptr(p)-uintptr(a.slice) < uintptr(a.size)
}

// unmapForLaunch unmaps the zero-copy memory that the call's launches use, and reports whether the call is OK.
func (c *Call) unmapForLaunch() bool {
	for _, b := range c.unmapped {
		c.unmap(b.allocation)
	}
	return c.OK()
}

// mapForHost makes sure that the host may touch the memory at p, and reports whether the call is OK.
func (c *Call) mapForHost(p unsafe.Pointer) bool {
	for _, b := range c.unmapped {
		if b.holds(p) {
			c.remapZeroCopy(b)
		}
	}
	return c.OK()
}

// remapAll maps all that the call has unmapped. What the driver refuses to map is left for the next call.
func (c *Call) remapAll() { c.unmapped = slices.DeleteFunc(c.unmapped, c.remapZeroCopy) }

// remapZeroCopy maps a buffer again, which waits for the launches that use it. It reports false if it could not.
func (c *Call) remapZeroCopy(b *Buffer) bool {
	if b.mem == 0 || b.mapped != nil {
		return true
	}
	if !c.remap(b.allocation) {
		return false
	}
	c.queued = false
	if b.mapped != b.slice {
		b.closed.Store(true)
		c.failf(fault.ErrDevice, "the driver has moved the memory from AllocHost, whose slice must not be used again")
	}
	return true
}

// A pinnedBlock is mapped memory that a backend keeps for its own transfers. No command uses its buffer.
type pinnedBlock struct {
	mem  cl.Mem // 0 until it is first needed
	host unsafe.Pointer
}

// pin gives b its memory, unless it has it, and reports whether it does then. A lack of memory does not fail the
// call, which can do without.
func (c *Call) pin(b *pinnedBlock, size int) bool {
	d := c.device
	if b.mem != 0 || size > d.maxBuffer() {
		return b.mem != 0
	}
	mem, err := d.context.NewBuffer(size, true)
	if err == nil {
		if b.host, err = d.queue.Map(mem, size); err == nil {
			b.mem = mem
			return true
		}
		c.check(mem.Release())
	}
	if e, ok := err.(*cl.Error); !ok || !e.OutOfMemory() {
		c.check(err)
	}
	return false
}

func (b *pinnedBlock) release(queue *cl.Queue) error {
	if b.mem == 0 {
		return nil
	}
	err := releaseMapped(queue, b.mem, b.host)
	*b = pinnedBlock{}
	return err
}

// releaseMapped releases a buffer. If it is mapped, that first waits for the transfers that may be using its memory.
func releaseMapped(queue *cl.Queue, mem cl.Mem, mapped unsafe.Pointer) error {
	if mapped == nil {
		return mem.Release()
	}
	return errors.Join(queue.Unmap(mem, mapped), queue.Finish(), mem.Release())
}
