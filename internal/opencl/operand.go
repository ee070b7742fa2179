package opencl

import (
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// An Access says what a kernel does with an operand.
type Access uint8

// The kinds of access, which may be combined.
const (
	Read Access = 1 << iota
	Write
)

// An Operand is where the bytes of an argument or a temporary are during a call. Host data is staged: it gets a
// temporary buffer when a launch first needs it, so an argument that no launch uses is copied neither way. Zero-copy
// memory is never staged: it counts as host data, at an offset, except that launches use its own buffer.
type Operand struct {
	buffer       *allocation // nil until host data is staged
	offset, size int
	host         unsafe.Pointer // nil for device memory
	shape        cl.Shape
	access       Access
	zeroCopy     bool
	owner        *Buffer // kept from its cleanup while the call runs
}

// Size returns the bytes that the operand spans.
func (p *Operand) Size() int { return p.size }

// Offset returns how many bytes into its device buffer the operand starts.
func (p *Operand) Offset() int { return p.offset }

// Allow adds to what the kernel does with the operand.
func (p *Operand) Allow(a Access) { p.access |= a }

// mem returns the buffer that a launch gets for an operand that is staged.
func (p *Operand) mem() cl.Mem {
	if p.zeroCopy {
		return p.owner.mem
	}
	return p.buffer.mem
}

func (c *Call) newOperand(size int) *Operand {
	if c.used == len(c.operands) {
		c.operands = append(c.operands, new(Operand))
	}
	p := c.operands[c.used]
	c.used++
	*p = Operand{size: size, shape: cl.Run(size)}
	return p
}

// Declare returns an operand of size bytes: at host if that is not nil, and otherwise at the offset in b. Host memory
// may be b's own. If stride is not 0, only rows of width bytes that start so far apart belong to it.
func (c *Call) Declare(host unsafe.Pointer, b *Buffer, offset, size, width, stride int) *Operand {
	p := c.newOperand(size)
	p.host, p.owner = host, b
	if host == nil {
		p.buffer, p.offset = b.allocation, offset
	} else if b != nil && b.zeroCopy {
		p.zeroCopy, p.host, p.offset = true, b.slice, offset
	}
	if stride != 0 {
		p.shape = cl.Shape{Rows: (size-width)/stride + 1, Width: width, Stride: stride}
	}
	return p
}

// Temp returns n > 0 elements of device memory, with arbitrary contents, until the call ends. It is nil if the call fails.
func (c *Call) Temp(n, elemSize int) *Operand {
	size, ok := c.bufferSize(n, elemSize)
	if !ok {
		return nil
	}
	p := c.newOperand(size)
	p.buffer = c.borrow(size)
	return p
}

// stage makes sure that p is on the device, and reports whether the call is OK.
func (c *Call) stage(p *Operand) bool {
	if p.buffer != nil || !c.OK() {
		return c.OK()
	}
	if p.zeroCopy {
		if !slices.Contains(c.unmapped, p.owner) {
			c.unmapped = append(c.unmapped, p.owner)
		}
		return true
	}
	size, ok := c.bufferSize(p.size, 1)
	if !ok {
		return false
	}
	// Some drivers check a rectangle's bounds as if its last row were padded.
	size += min(max(p.shape.Stride-p.shape.Width, 0), c.device.maxBuffer()-size)
	if p.buffer = c.borrow(size); p.buffer == nil {
		return false
	}
	c.usedHost = true
	if p.access&Read != 0 {
		c.upload(p.buffer.mem, 0, p.host, p.shape)
	}
	return c.OK()
}
