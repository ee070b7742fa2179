package dev

import (
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A View is an argument that a call has accepted, or a temporary. It is valid until the call ends.
type View[T any] struct {
	// Host is the data on the CPU and naive backends, cut to what was declared.
	// It is nil on a device, and once the call has failed.
	Host []T

	operand *opencl.Operand // nil on the host, and for an empty view
}

// In declares an argument that the kernel only reads.
func In[T any](c *Call, name string, s Span[T]) View[T] { return declare(c, name, s, read) }

// Out declares an argument that the kernel writes in full and never reads.
func Out[T any](c *Call, name string, s Span[T]) View[T] { return declare(c, name, s, write) }

// InOut declares an argument that the kernel reads and writes, or writes only in part.
func InOut[T any](c *Call, name string, s Span[T]) View[T] { return declare(c, name, s, read|write) }

// InMatrix is [In] for rows of cols elements that start stride apart. It checks that the sizes are not negative,
// that stride ≥ cols and that s is long enough; the last row needs no padding. The gaps are no part of the argument:
// they may hold another one, and are neither copied to a device nor back. The stride is the same on the device.
func InMatrix[T any](c *Call, name string, s Span[T], rows, cols, stride int) View[T] {
	return declareMatrix(c, name, s, rows, cols, stride, read)
}

// OutMatrix is [Out] for a matrix, as [InMatrix] describes.
func OutMatrix[T any](c *Call, name string, s Span[T], rows, cols, stride int) View[T] {
	return declareMatrix(c, name, s, rows, cols, stride, write)
}

// InOutMatrix is [InOut] for a matrix, as [InMatrix] describes.
func InOutMatrix[T any](c *Call, name string, s Span[T], rows, cols, stride int) View[T] {
	return declareMatrix(c, name, s, rows, cols, stride, read|write)
}

func declareMatrix[T any](c *Call, name string, s Span[T], rows, cols, stride int, a access) View[T] {
	n, ok := mem.Extent(rows, cols, stride)
	switch {
	case !s.Valid(): // reported below
	case rows < 0 || cols < 0:
		c.Invalid("%s has a negative size: %d×%d", name, rows, cols)
	case stride < cols:
		c.Invalid("the stride of %s is %d, less than its %d columns", name, stride, cols)
	case !ok:
		c.Invalid("%s is too large: %d rows with stride %d overflow an int", name, rows, stride)
	case n > s.len:
		c.Invalid("%s has %d elements, but %d×%d with stride %d needs %d", name, s.len, rows, cols, stride, n)
	}
	s.len = n
	if rows == 1 || cols == stride {
		return declare(c, name, s, a)
	}
	return declareRows(c, name, s, cols, stride, a)
}

// declare is declareRows with a fast path for the commonest case: a small argument on the host that overlaps no
// other.
func declare[T any](c *Call, name string, s Span[T], a access) View[T] {
	size := uintptr(s.len) * unsafe.Sizeof(*s.host)
	state, host := c.callState, s.address() // before the check for Close, which may come at any time
	n := uint32(state.count)
	foreign := s.owner != nil && (s.owner.handle != state.handle || s.owner.closed.Load())
	if foreign || state.err != nil || n >= inlineRegions || size == 0 || size >= largeCall || OpenCL && c.CL != nil {
		return declareRows(c, name, s, 0, 0, a)
	}
	lo := uintptr(unsafe.Pointer(host))
	for i := range n {
		if other := &state.regions[i]; lo < other.hi && other.lo < lo+size {
			return declareRows(c, name, s, 0, 0, a)
		}
	}
	r := &state.regions[n]
	r.name, r.lo, r.hi, r.access = name, lo, lo+size, a
	state.count++
	return View[T]{Host: unsafe.Slice(host, s.len)}
}

// declareRows accepts all of s, or its rows of cols elements if stride is not 0.
func declareRows[T any](c *Call, name string, s Span[T], cols, stride int, a access) View[T] {
	host := s.address()
	if !c.OK() || s.owner != nil && !c.owns(name, s.owner) {
		return View[T]{}
	}
	onDevice := OpenCL && c.CL != nil
	if onDevice && !portable[T](c, name) {
		return View[T]{}
	}
	size := unsafe.Sizeof(*s.host)
	if s.len == 0 || size == 0 {
		if onDevice {
			return View[T]{}
		}
		return View[T]{Host: unsafe.Slice(host, s.len)}
	}
	var r *region
	if c.count < inlineRegions {
		r = &c.regions[c.count]
	} else {
		r = c.spill()
	}
	r.name, r.lo, r.access = name, uintptr(unsafe.Pointer(host)), a
	if OpenCL && host == nil {
		r.space, r.lo = s.owner.buffer, uintptr(s.offset)*size
	}
	r.hi, r.width, r.stride = r.lo+uintptr(s.len)*size, uintptr(cols)*size, uintptr(stride)*size
	alias := c.checkOverlap(r)
	switch {
	case c.err != nil:
		return View[T]{}
	case !onDevice:
		return View[T]{Host: unsafe.Slice(host, s.len)}
	case alias != nil:
		r.operand = alias.operand
	default:
		var buffer *opencl.Buffer
		if s.owner != nil {
			buffer = s.owner.buffer
		}
		r.operand = c.CL.Declare(unsafe.Pointer(host), buffer, s.offset*int(size), int(r.hi-r.lo), int(r.width), int(r.stride))
	}
	r.operand.Allow(a)
	return View[T]{operand: r.operand}
}

// owns reports whether the call may use the memory, and fails the call if not.
func (c *Call) owns(name string, o *owner) bool {
	switch {
	case o.badSlice != "":
		c.Invalid("%s is %s", name, o.badSlice)
	case o.closed.Load() || OpenCL && o.buffer != nil && o.buffer.Closed():
		c.Failf(ErrClosed, "%s is closed", name)
	case o.handle != c.handle && o.handle.closed.Load():
		c.Failf(ErrClosed, "the backend of %s is closed", name)
	case o.handle != c.handle:
		c.Invalid("%s belongs to another backend, %v", name, o.handle)
	default:
		return true
	}
	return false
}

// Len returns the number of elements that the view spans.
func (v View[T]) Len() int {
	if OpenCL && v.operand != nil {
		return v.operand.Size() / mem.SizeOf[T]()
	}
	return len(v.Host)
}

// Offset returns how many elements into its device buffer the view starts. Buffers are aligned for any vector type,
// so a kernel may cast to vectors of n elements when this is a multiple of n.
func (v View[T]) Offset() int {
	if OpenCL && v.operand != nil {
		return v.operand.Offset() / mem.SizeOf[T]()
	}
	return 0
}

// Arg passes the view to a parameter declared with BUFFER or RESTRICT. An empty view is a null pointer.
func (v View[T]) Arg() opencl.Arg { return v.ArgAt(0) }

// ArgAt is [View.Arg] for the part of the view from element i on.
func (v View[T]) ArgAt(i int) opencl.Arg { return opencl.At(v.operand, v.Offset()+i) }

// Operand returns the view's memory on a device, for a kernel that takes plain pointers. It is nil for an empty view.
func (v View[T]) Operand() *opencl.Operand { return v.operand }

// Temp returns n elements of device memory, with arbitrary contents, until the call ends.
// It is for calls on a device; the host has package scratch.
func Temp[T any](c *Call, n int) View[T] {
	if n < 0 {
		c.Invalid("a temporary of %d elements", n)
	}
	if !c.OK() || n == 0 {
		return View[T]{}
	}
	return View[T]{operand: c.CL.Temp(n, mem.SizeOf[T]())}
}

// Table returns what [opencl.Call.Table] makes of data.
func Table[T any](c *Call, data []T) View[T] {
	if !c.OK() || len(data) == 0 {
		return View[T]{}
	}
	return View[T]{operand: c.CL.Table(mem.Cast[byte](data))}
}
