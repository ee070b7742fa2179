package dev

import (
	"bytes"
	"math"
	"math/bits"
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

const (
	hostChunk = 512 << 10 // bytes that copy moves in well under 100 µs, during which Go cannot preempt it
	fillChunk = 1 << 30   // keeps each fill within drivers' 32-bit counts
	fillSeed  = 64 << 10  // bytes of pattern that are uploaded where the device cannot fill
	fillWord  = 16        // short patterns are repeated up to one wide store
)

// Copy copies src to dst, on any backend. They have the same length and no gaps.
func Copy[T any](c *Call, dst, src View[T]) {
	switch {
	case !c.OK():
	case dst.Len() != src.Len():
		c.Invalid("dst has %d elements and src has %d", dst.Len(), src.Len())
	case OpenCL && dst.place != nil:
		if dst.place != src.place {
			c.move(dst.place, 0, src.place, 0, dst.place.size)
		}
	default:
		copyHost(dst.Host, src.Host)
	}
}

// Read fills dst from src, starting at element offset, on any backend. On a device it waits for the launches before
// it: this is how a reduction fetches its partial results in mid-call.
func Read[T any](c *Call, dst []T, src View[T], offset int) {
	switch {
	case !c.inRange(offset, len(dst), src.Len()):
	case OpenCL && src.place != nil:
		c.move(hostPlace(dst), 0, src.place, offset*sizeOf[T](), len(dst)*sizeOf[T]())
	default:
		copyHost(dst, src.Host[offset:])
	}
}

// Write copies src into dst, starting at element offset, on any backend. src may be reused at once. A small one is
// queued like a launch, so a kernel's table of weights does not make its call wait for the device.
func Write[T any](c *Call, dst View[T], offset int, src []T) {
	switch {
	case !c.inRange(offset, len(src), dst.Len()):
	case OpenCL && dst.place != nil && dst.place.buffer != nil && len(src)*sizeOf[T]() <= maxPost:
		c.post(dst.place, offset*sizeOf[T](), unsafe.Pointer(unsafe.SliceData(src)), len(src)*sizeOf[T]())
	case OpenCL && dst.place != nil:
		c.move(dst.place, offset*sizeOf[T](), hostPlace(src), 0, len(src)*sizeOf[T]())
	default:
		copyHost(dst.Host[offset:], src)
	}
}

// Fill sets every element of dst, which has no gaps, on any backend.
func Fill[T any](c *Call, dst View[T], value T) {
	switch p := dst.place; {
	case !c.OK():
	case !OpenCL || p == nil:
		fillHost(dst.Host, value)
	case p.buffer == nil:
		p.access |= read
		if c.reclaim(p.host) {
			fillHost(unsafe.Slice((*T)(unsafe.Add(p.host, p.offset)), dst.Len()), value)
		}
	default:
		c.fillBuffer(p.buffer, p.offset, p.size, bytesOf(&value))
	}
}

func (c *Call) inRange(offset, n, length int) bool {
	if offset < 0 || n > length-offset {
		c.Invalid("%d elements at offset %d do not fit in %d", n, offset, length)
	}
	return c.OK()
}

func bytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), sizeOf[T]()) }

func bytesAt(base unsafe.Pointer, offset, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base, offset)), size)
}

func hostPlace[T any](s []T) *place { return &place{host: unsafe.Pointer(unsafe.SliceData(s))} }

// move copies size bytes between places, wherever each is now.
func (c *Call) move(dst *place, dstOffset int, src *place, srcOffset, size int) {
	if size == 0 {
		return
	}
	dstOffset += dst.offset
	srcOffset += src.offset
	queue, state := c.device.queue, &c.device.call
	if dst.buffer == nil {
		dst.access |= read // if dst is staged later, this must go with it
	}
	switch {
	case dst.buffer != nil && src.buffer != nil:
		c.check(queue.Copy(dst.buffer.mem, dstOffset, src.buffer.mem, srcOffset, size))
		state.queued = true
	case dst.buffer != nil:
		c.upload(dst.buffer.mem, dstOffset, unsafe.Add(src.host, srcOffset), cl.Run(size))
		state.queued, state.usedHost = true, true
	case src.buffer != nil:
		c.download(unsafe.Add(dst.host, dstOffset), src.buffer.mem, srcOffset, cl.Run(size))
		state.queued = false
	case c.reclaim(dst.host) && c.reclaim(src.host):
		copyHost(bytesAt(dst.host, dstOffset, size), bytesAt(src.host, srcOffset, size))
	}
}

// fillBuffer repeats a pattern, whose length divides offset and size.
func (c *Call) fillBuffer(a *allocation, offset, size int, pattern []byte) {
	queue := c.device.queue
	c.device.call.queued = true
	if bytes.Count(pattern, pattern[:1]) == len(pattern) {
		pattern = pattern[:1]
	}
	reachable := offset+size <= math.MaxInt32 // NVIDIA's driver faults on filling 4 GiB with single bytes
	if n := len(pattern); c.device.info.CanFill && reachable && n <= cl.MaxPattern && bits.OnesCount(uint(n)) == 1 {
		var room [cl.MaxPattern]byte
		wide := append(room[:0], pattern...)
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
	seed := bytes.Repeat(pattern, CeilDiv(min(size, fillSeed), len(pattern)))
	c.check(queue.Write(a.mem, offset, unsafe.Pointer(&seed[0]), cl.Run(len(seed))))
	for done := len(seed); done < size && c.OK(); {
		n := min(done, size-done)
		c.check(queue.Copy(a.mem, offset+done, a.mem, offset, n))
		done += n
	}
}

func copyHost[T any](dst, src []T) {
	step := CeilDiv(hostChunk, max(sizeOf[T](), 1))
	for n := min(len(dst), len(src)); n > 0; n -= step {
		done := copy(dst[:min(n, step)], src)
		dst, src = dst[done:], src[done:]
	}
}

func fillHost[T any](dst []T, value T) {
	if len(dst) == 0 || sizeOf[T]() == 0 {
		return
	}
	dst[0] = value
	step := CeilDiv(fillSeed, sizeOf[T]())
	for done := 1; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, step)])
	}
}
