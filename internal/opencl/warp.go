package opencl

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"

	"github.com/throughput/throughput/internal/opencl/cl"
)

//go:embed warp.cl
var warpSource string

// Extras are what a device offers beyond OpenCL 1.1.
type Extras = cl.Extras

// The values of Info.Warps.
const (
	LocalWarps    = cl.LocalWarps
	SubGroupWarps = cl.SubGroupWarps
	PTXWarps      = cl.PTXWarps
)

// Warp is the most work-items in a warp of warp.cl.
const Warp = 32

// AsPortable returns info without its extras, so that the device runs only the portable kernels.
func AsPortable(info Info) Info {
	info.Extras = Extras{}
	return info
}

// BuildGroup is [Build] for a kernel that uses the primitives of warp.cl. It also returns the size of the kernel's
// groups: want, which is a power of two, or the largest below it that the device allows. If the device's own form of
// the primitives does not build, they work through local memory.
func BuildGroup[T any](c *Call, source, name string, want int, options ...Option) (*Kernel, int) {
	info := c.Info()
	group := floorPower(min(want, info.MaxGroup, info.MaxGroupDims[0]))
	if info.Warps != LocalWarps {
		if k := TryGroup[T](c, source, name, group, options...); k != nil {
			return k, group
		}
	}
	for {
		k := c.build(reflect.TypeFor[T](), source, name, grouping{group, LocalWarps}, options)
		if k.MaxGroup >= group || !c.OK() {
			return k, group
		}
		group = k.Group(group)
	}
}

// TryGroup builds a kernel that has a portable alternative, for groups of exactly the given size and with the device's
// own form of the primitives. It returns nil, and leaves the call OK, if the kernel does not build or does not fit.
func TryGroup[T any](c *Call, source, name string, group int, options ...Option) *Kernel {
	info := c.Info()
	if !c.OK() || group > min(info.MaxGroup, info.MaxGroupDims[0]) || info.Warps != LocalWarps && group%Warp != 0 {
		return nil
	}
	k := c.buildOptional(reflect.TypeFor[T](), source, name, grouping{group, info.Warps}, options)
	if k == nil || k.MaxGroup < group || k.LocalMemory&^(localSlack-1) > DeclaredLocalMemory(info) {
		return nil
	}
	return k
}

// DeclaredLocalMemory returns the most bytes of local memory in a kernel that has no [Local] argument.
func DeclaredLocalMemory(info *Info) int { return max(info.LocalMemory, info.DeclaredLocalMemory) }

// A grouping is what warp.cl is built for. The zero value stands for a program without it.
type grouping struct {
	group int
	form  cl.WarpForm
}

// maxGroup returns the most work-items in a group of a kernel that was built for g.
func (c *Call) maxGroup(p cl.Program, k *cl.Kernel, g grouping) int {
	switch g.form {
	case PTXWarps:
		// The compiler keeps to the registers that the required size leaves, but the driver reports 256 regardless.
		return g.group
	case SubGroupWarps:
		if size, err := p.SubGroupSize(k, g.group); !c.check(err) || size == 0 || size%Warp != 0 || g.group%size != 0 {
			return 1
		}
	}
	return min(k.MaxGroup, c.Info().MaxGroup)
}

// buildOptional is build, but returns nil if the compiler refuses the program, and does not ask it again.
func (c *Call) buildOptional(elem reflect.Type, source, name string, g grouping, options []Option) *Kernel {
	cache := &c.device.cache
	cache.options = c.appendOptions(cache.options[:0], elem, g, options)
	if !c.OK() || cache.refused[programKey{source, string(cache.options), true, false}] != nil {
		return nil
	}
	k := c.build(elem, source, name, g, options)
	if e, ok := errors.AsType[*cl.Error](c.err); ok && e.Func == cl.BuildProgram && !e.OutOfMemory() {
		if cache.refused == nil {
			cache.refused = map[programKey]error{}
		}
		cache.refused[programKey{source, string(cache.options), true, false}] = fmt.Errorf("%s: %w", name, e)
		c.err = nil
		return nil
	}
	if !c.OK() {
		return nil
	}
	return k
}

// Refused returns why the compiler refused each program for which a portable one has stood in, in no order.
func (d *Device) Refused() (causes []error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, err := range d.cache.refused {
		causes = append(causes, err)
	}
	return causes
}
