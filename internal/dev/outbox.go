package dev

import (
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

const (
	maxPost    = 16 << 10  // bytes that are copied in less time than a wait for the device takes
	outboxSize = 256 << 10 // thousands of small tables between two waits
	postAlign  = 64
)

// An outbox holds copies of small writes until the queue has run them, so that their calls need not wait.
type outbox struct {
	pinnedBlock
	used int // bytes that queued writes may still read
}

// post queues a write of at most maxPost bytes to a place that has a buffer.
func (c *Call) post(dst *place, offset int, src unsafe.Pointer, size int) {
	d, box := c.device, &c.device.outbox
	if size == 0 || !c.reclaim(src) {
		return
	}
	offset += dst.offset
	if !c.pin(&box.pinnedBlock, outboxSize) {
		c.upload(dst.buffer.mem, offset, src, cl.Run(size))
		d.call.queued = true
		return
	}
	if box.used+size > outboxSize {
		if c.Wait(); !c.OK() {
			return
		}
	}
	letter := bytesAt(box.host, box.used, size)
	copy(letter, bytesAt(src, 0, size))
	box.used += CeilDiv(size, postAlign) * postAlign
	c.check(d.queue.StartWrite(dst.buffer.mem, offset, unsafe.Pointer(&letter[0]), size, nil))
	d.call.queued = true
}
