package dev

import (
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// Copy copies src to dst, on any backend. They have the same length and no gaps.
func Copy[T any](c *Call, dst, src View[T]) {
	switch {
	case !c.OK():
	case dst.Len() != src.Len():
		c.Invalid("dst has %d elements and src has %d", dst.Len(), src.Len())
	case OpenCL && dst.operand != nil:
		c.CL.Copy(dst.operand, src.operand)
	default:
		mem.Copy(dst.Host, src.Host)
	}
}

// Read fills dst from src, starting at element offset, on any backend. On a device it waits for the launches before
// it: this is how a reduction fetches its partial results in mid-call.
func Read[T any](c *Call, dst []T, src View[T], offset int) {
	switch {
	case !c.inRange(offset, len(dst), src.Len()):
	case OpenCL && src.operand != nil:
		c.CL.Read(mem.Cast[byte](dst), src.operand, offset*mem.SizeOf[T]())
	default:
		mem.Copy(dst, src.Host[offset:])
	}
}

// Write copies src into dst, starting at element offset, on any backend. src may be reused at once. A small one is
// queued like a launch, so a kernel's table of weights does not make its call wait for the device.
func Write[T any](c *Call, dst View[T], offset int, src []T) {
	switch {
	case !c.inRange(offset, len(src), dst.Len()):
	case OpenCL && dst.operand != nil:
		c.CL.Write(dst.operand, offset*mem.SizeOf[T](), mem.Cast[byte](src))
	default:
		mem.Copy(dst.Host[offset:], src)
	}
}

// Fill sets every element of dst, which has no gaps, on any backend.
func Fill[T any](c *Call, dst View[T], value T) {
	switch {
	case !c.OK():
	case OpenCL && dst.operand != nil:
		opencl.Fill(c.CL, dst.operand, value)
	default:
		mem.Fill(dst.Host, value)
	}
}

// InChunks is [opencl.Call.InChunks]: launch runs once, or once for each chunk of large slices. What it declares
// lasts for one chunk.
func (c *Call) InChunks(items int, launch func(), operands ...*opencl.Operand) {
	declared := c.count
	c.CL.InChunks(items, func() {
		launch()
		c.count = declared
	}, operands...)
}

func (c *Call) inRange(offset, n, length int) bool {
	if offset < 0 || n > length-offset {
		c.Invalid("%d elements at offset %d do not fit in %d", n, offset, length)
	}
	return c.OK()
}
