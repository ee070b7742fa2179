package opencl

import (
	"bytes"
	"math"
	"math/bits"
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
)

const (
	fillChunk = 1 << 30  // keeps each fill within drivers' 32-bit counts
	fillSeed  = 64 << 10 // bytes of pattern that are uploaded where the device cannot fill
	fillWord  = 16       // short patterns are repeated up to one wide store
)

// The transfers here need a call that is OK, and operands without gaps. Offsets are in bytes.

// Copy copies src to dst, which has the same size.
func (c *Call) Copy(dst, src *Operand) {
	if dst != src {
		c.move(dst, 0, src, 0, dst.size)
	}
}

// Read waits for the launches before it, and fills dst from src.
func (c *Call) Read(dst []byte, src *Operand, offset int) {
	c.move(onHost(dst), 0, src, offset, len(dst))
}

// Write copies src into dst, and returns when src may be reused. A small write is queued like a launch.
func (c *Call) Write(dst *Operand, offset int, src []byte) {
	if from := onHost(src); dst.buffer != nil && 0 < len(src) && len(src) <= maxSmallWrite {
		c.upload(dst.buffer.mem, dst.offset+offset, from.host, cl.Run(len(src)))
		c.queued = true
	} else {
		c.move(dst, offset, onHost(src), 0, len(src))
	}
}

// Upload fills a new buffer.
func (c *Call) Upload(dst *Buffer, src []byte) { c.move(c.Whole(dst), 0, onHost(src), 0, len(src)) }

// Fill sets every element of dst.
func Fill[T any](c *Call, dst *Operand, value T) {
	if dst.buffer != nil {
		c.fillBuffer(dst.buffer, dst.offset, dst.size, mem.BytesOf(&value))
		return
	}
	dst.access |= Read // if dst is staged later, this write must be uploaded
	if c.mapForHost(dst.host) {
		mem.Fill(unsafe.Slice((*T)(unsafe.Add(dst.host, dst.offset)), dst.size/mem.SizeOf[T]()), value)
	}
}

func bytesAt(base unsafe.Pointer, offset, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base, offset)), size)
}

func onHost(s []byte) *Operand { return &Operand{host: unsafe.Pointer(unsafe.SliceData(s))} }

// move copies size bytes between operands, wherever each is now.
func (c *Call) move(dst *Operand, dstOffset int, src *Operand, srcOffset, size int) {
	if size == 0 {
		return
	}
	dstOffset += dst.offset
	srcOffset += src.offset
	queue := c.device.queue
	if dst.buffer == nil {
		dst.access |= Read // if dst is staged later, this write must be uploaded
	}
	switch {
	case dst.buffer != nil && src.buffer != nil:
		c.check(queue.Copy(dst.buffer.mem, dstOffset, src.buffer.mem, srcOffset, size))
		c.queued = true
	case dst.buffer != nil:
		c.upload(dst.buffer.mem, dstOffset, unsafe.Add(src.host, srcOffset), cl.Run(size))
		c.queued, c.usedHost = true, true
	case src.buffer != nil:
		c.download(unsafe.Add(dst.host, dstOffset), src.buffer.mem, srcOffset, cl.Run(size))
		c.queued = false
	case c.mapForHost(dst.host) && c.mapForHost(src.host):
		mem.Copy(bytesAt(dst.host, dstOffset, size), bytesAt(src.host, srcOffset, size))
	}
}

// fillBuffer repeats a pattern, whose length divides offset and size.
func (c *Call) fillBuffer(a *allocation, offset, size int, pattern []byte) {
	queue := c.device.queue
	c.queued = true
	if bytes.Count(pattern, pattern[:1]) == len(pattern) {
		pattern = pattern[:1]
	}
	reachable := offset+size <= math.MaxInt32 // NVIDIA's driver faults on filling 4 GiB with single bytes
	if n := len(pattern); c.device.info.CanFill && reachable && n <= cl.MaxPattern && bits.OnesCount(uint(n)) == 1 {
		var buf [cl.MaxPattern]byte
		wide := append(buf[:0], pattern...)
		for len(wide) < fillWord && (offset|size)&len(wide) == 0 {
			wide = append(wide, wide...)
		}
		for size > 0 && c.check(queue.Fill(a.mem, offset, min(size, fillChunk), wide)) {
			offset += min(size, fillChunk)
			size -= min(size, fillChunk)
		}
		return
	}
	// Upload a seed, and double it on the device.
	seed := bytes.Repeat(pattern, mem.CeilDiv(min(size, fillSeed), len(pattern)))
	c.check(queue.Write(a.mem, offset, unsafe.Pointer(&seed[0]), cl.Run(len(seed))))
	for done := len(seed); done < size && c.OK(); {
		n := min(done, size-done)
		c.check(queue.Copy(a.mem, offset+done, a.mem, offset, n))
		done += n
	}
}
