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
// calls need not wait. Room for one small read follows them.
type smallWrites struct {
	pinnedBlock
	used int // bytes that queued writes may still read
}

// isSmall reports whether a transfer goes through smallWrites.
func (c *Call) isSmall(s cl.Shape) bool {
	return s.Rows == 1 && s.Width <= min(maxSmallWrite, c.device.ring.from-1) && c.pin(&c.device.smallWrites.pinnedBlock, smallWritesSize+maxSmallWrite)
}

// writeSmall queues a small write.
func (c *Call) writeSmall(dst cl.Mem, offset int, src unsafe.Pointer, size int) {
	writes := &c.device.smallWrites
	if writes.used+size > smallWritesSize {
		if c.Wait(); !c.OK() {
			return
		}
	}
	staged := bytesAt(writes.host, writes.used, size)
	copy(staged, bytesAt(src, 0, size))
	writes.used += mem.CeilDiv(size, smallWriteAlign) * smallWriteAlign
	c.check(c.device.queue.StartWrite(dst, offset, unsafe.Pointer(&staged[0]), size, nil))
	c.queued = true
}

// readSmall waits for the queue, and makes a small read.
func (c *Call) readSmall(dst unsafe.Pointer, src cl.Mem, offset, size int) {
	staged := unsafe.Add(c.device.smallWrites.host, smallWritesSize)
	if c.check(c.device.queue.Read(staged, src, offset, cl.Run(size))) {
		copy(bytesAt(dst, 0, size), bytesAt(staged, 0, size))
		c.device.smallWrites.used = 0
	}
}
