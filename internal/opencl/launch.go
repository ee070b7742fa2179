package opencl

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// A Grid is the work-items of a launch and the size of their groups. The number of items is rounded up to whole
// groups, so a kernel must check its own bounds.
type Grid struct {
	dims         int
	items, group [3]int
	itemOps      float64 // 0 if the grid must not be cut
}

// Grid1 returns a grid of n items.
func Grid1(n, group int) Grid { return Grid{1, [3]int{n, 1, 1}, [3]int{group, 1, 1}, 0} }

// Grid2 returns a grid of nx×ny items.
func Grid2(nx, ny, groupX, groupY int) Grid {
	return Grid{2, [3]int{nx, ny, 1}, [3]int{groupX, groupY, 1}, 0}
}

// An Arg is an argument of a launch.
type Arg struct {
	kind    argKind
	n       int // the integer, the view's offset in elements, or the size in bytes
	operand *Operand
	image   *Buffer
	value   [cl.MaxArgSize]byte
}

type argKind uint8

const (
	valueArg argKind = iota
	intArg
	indexArg
	localArg
	operandArg
	pointerArg
	imageArg
)

// At passes an operand, from element i of its device buffer on, to a parameter declared with BUFFER or RESTRICT.
// A nil operand is a null pointer.
func At(p *Operand, i int) Arg { return Arg{kind: operandArg, n: i, operand: p} }

// Int passes n as an int. If it needs more than 32 bits, the call fails with errors.ErrUnsupported.
func Int(n int) Arg { return Arg{kind: intArg, n: n} }

// Index passes n as an idx, which can count the elements of any buffer on the device.
func Index(n int) Arg { return Arg{kind: indexArg, n: n} }

// Value passes the bytes of v: a real, a sized integer, or an array or struct of them, of up to 64 bytes.
func Value[T any](v T) Arg {
	a := Arg{n: mem.SizeOf[T]()}
	copy(a.value[:a.n], mem.BytesOf(&v))
	return a
}

// Local gives a __local pointer parameter n elements.
func Local[T any](n int) Arg { return Arg{kind: localArg, n: max(n, 1) * mem.SizeOf[T]()} }

// localSlack allows for the few bytes of its own that a driver may count in a kernel's local memory.
const localSlack = 32

// Launch queues a kernel, first copying to the device any host data that it is the first to use.
// An empty grid does nothing. A group or local memory beyond the kernel's limits is errors.ErrUnsupported.
func (c *Call) Launch(k *Kernel, g Grid, args ...Arg) {
	if !c.OK() || min(g.items[0], g.items[1], g.items[2]) <= 0 {
		return
	}
	global := c.roundUp(k, g)
	param, local, localLimit := 0, k.LocalMemory&^(localSlack-1), DeclaredLocalMemory(c.Info())
	for i := 0; i < len(args) && c.OK(); i++ {
		if param >= k.kernel.Args {
			param += len(args) - i
			break
		}
		param += c.setArg(k.kernel, param, &args[i])
		if args[i].kind == localArg {
			local, localLimit = local+args[i].n, c.Info().LocalMemory
		}
	}
	switch info := &c.device.info; {
	case !c.OK():
	case param != k.kernel.Args:
		// The driver would silently reuse the last launch's arguments.
		c.failf(fault.ErrInvalid, "kernel %s has %d parameters and was given %d", k.name, k.kernel.Args, param)
	case local > localLimit:
		c.failf(errors.ErrUnsupported, "kernel %s needs %d bytes of local memory and %s has %d", k.name, local, info.Name, localLimit)
	default:
		if c.unmapForLaunch() {
			c.enqueue(k, g, global)
		}
		c.queued = true
	}
}

// roundUp checks the grid against the kernel's limits, and returns its global size.
func (c *Call) roundUp(k *Kernel, g Grid) (global [3]int) {
	info := &c.device.info
	remaining := k.MaxGroup
	for i, group := range g.group {
		if group < 1 || group > remaining || group > info.MaxGroupDims[i] {
			c.failf(errors.ErrUnsupported, "kernel %s cannot run in groups of %v on %s, which allows it %d items", k.name, g.group, info.Name, k.MaxGroup)
			break
		}
		remaining /= group
		var ok bool
		global[i], ok = mem.Mul(mem.CeilDiv(g.items[i], group), group)
		if !ok || !c.device.wideIndex() && global[i] > math.MaxInt32 {
			c.failf(errors.ErrUnsupported, "%d work-items are too many for %s", g.items[i], info.Name)
		}
	}
	return global
}

// setArg sets the parameters from i on that a stands for, and returns how many those are.
func (c *Call) setArg(k *cl.Kernel, i int, a *Arg) int {
	switch a.kind {
	case valueArg:
		c.check(k.SetArg(i, a.value[:a.n]))
	case intArg:
		c.setInteger(k, i, a.n, false)
	case indexArg:
		c.setInteger(k, i, a.n, c.device.wideIndex())
	case localArg:
		c.check(k.SetLocal(i, a.n))
	case imageArg:
		switch {
		case a.image.Closed():
			c.failf(fault.ErrClosed, "the image is closed")
		case a.image.device != c.device:
			c.failf(fault.ErrInvalid, "the image belongs to another backend")
		default:
			c.check(k.SetBuffer(i, a.image.mem))
		}
	case operandArg, pointerArg:
		var id cl.Mem
		if a.operand != nil && c.stage(a.operand) {
			id = a.operand.mem()
		}
		c.check(k.SetBuffer(i, id))
		if a.kind == operandArg {
			c.setInteger(k, i+1, a.n, c.device.wideIndex())
			return 2
		}
	}
	return 1
}

func (c *Call) setInteger(k *cl.Kernel, i, n int, wide bool) {
	var buf [8]byte
	switch {
	case wide:
		c.check(k.SetArg(i, binary.NativeEndian.AppendUint64(buf[:0], uint64(n))))
	case n == int(int32(n)):
		c.check(k.SetArg(i, binary.NativeEndian.AppendUint32(buf[:0], uint32(n))))
	default:
		c.failf(errors.ErrUnsupported, "%d is beyond the 32 bits that this kernel counts in on %s", n, c.device.info.Name)
	}
}
