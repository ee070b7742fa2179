package opencl

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// This file serves users' own kernels, which know nothing of the prelude and its macros.

// BuildPlain is [Build] for a source that is compiled as it is. A fault in it is ErrInvalid.
func (c *Call) BuildPlain(source, name string) *Kernel {
	if !c.OK() {
		return &failedKernel
	}
	key := programKey{source: source, plain: true}
	p := c.device.cache.programs[key]
	if p == nil {
		p = c.compile(key)
	}
	k := c.kernelOf(p, name, grouping{})
	if e, ok := errors.AsType[*cl.Error](c.err); ok && !errors.Is(c.err, fault.ErrOutOfMemory) {
		switch e.Func {
		case cl.BuildProgram:
			c.err = fmt.Errorf("%w: the source of %s does not compile: %w", fault.ErrInvalid, name, e)
		case cl.CreateKernel:
			c.err = fmt.Errorf("%w: the source has no kernel %q: %w", fault.ErrInvalid, name, e)
		}
	}
	return k
}

// Pointer passes an operand that starts its device buffer to a plain pointer parameter. A nil one is a null pointer.
func Pointer(p *Operand) Arg { return Arg{kind: pointerArg, operand: p} }

// GridOf returns a grid of one to three dimensions. The entries for the others are 1.
func GridOf(dims int, items, group [3]int) Grid { return Grid{dims, items, group, 0} }
