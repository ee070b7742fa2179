package opencl

import (
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
)

const (
	maxSmallWrite   = 16 << 10  // bytes; copying so many is faster than waiting for the device
	smallWritesSize = 256 << 10 // bytes; enough for thousands of small tables between two waits
	smallWriteAlign = 64
)

// smallWrites is a staging buffer that holds copies of small writes until the queue has run them, so that their
// calls need not wait.
type smallWrites struct {
	pinnedBlock
	used int // bytes that queued writes may still read
}

// writeSmall queues a write of at most maxSmallWrite bytes to an operand that has a buffer.
func (c *Call) writeSmall(dst *Operand, offset int, src unsafe.Pointer, size int) {
	d, writes := c.device, &c.device.smallWrites
	if size == 0 || !c.mapForHost(src) {
		return
	}
	offset += dst.offset
	if !c.pin(&writes.pinnedBlock, smallWritesSize) {
		c.upload(dst.buffer.mem, offset, src, cl.Run(size))
		c.queued = true
		return
	}
	if writes.used+size > smallWritesSize {
		if c.Wait(); !c.OK() {
			return
		}
	}
	staged := bytesAt(writes.host, writes.used, size)
	copy(staged, bytesAt(src, 0, size))
	writes.used += mem.CeilDiv(size, smallWriteAlign) * smallWriteAlign
	c.check(d.queue.StartWrite(dst.buffer.mem, offset, unsafe.Pointer(&staged[0]), size, nil))
	c.queued = true
}
