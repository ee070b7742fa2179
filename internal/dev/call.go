package dev

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

// A Call is the scope of one kernel call, from [Begin] to [Call.End]. It keeps the first error, after which every
// operation on it does nothing. It belongs to one goroutine, and is passed down by pointer: stored in a struct or
// returned, it moves to the heap.
type Call struct {
	Kind Kind
	CPU  CPU          // one worker and portable code, unless Kind is Tuned
	CL   *opencl.Call // the device's side of the call; nil unless Kind is Device, and after End
	*callState
}

// A callState holds most of a call's state. Begin is inlined, so it is allocated on the kernel's stack and is never
// copied.
type callState struct {
	op      string
	err     error
	ended   bool
	handle  *Handle
	inPlace bool
	count   int32 // regions declared
	more    *[]region
	regions [inlineRegions]region
}

// Begin opens a call on h, or on the default backend if h is nil. The name op starts every error.
// On a device it takes the backend's lock, so every path must reach End, and no other call may begin before that.
//
// Begin is generic only so that it is always inlined: a generic kernel is compiled in the user's package, which sees
// the bodies of this package's generic functions but not of its plain ones.
func Begin[H *Handle](h H, op string) Call { return begin(h, &callState{op: op}) }

// Reopen is [Begin] for a call that an object keeps in a field. It allocates only the first time.
func (c *Call) Reopen(h *Handle, op string) {
	if c.callState == nil {
		c.callState = new(callState)
	}
	*c.callState = callState{op: op}
	*c = begin(h, c.callState)
}

func begin(h *Handle, state *callState) Call {
	if h == nil {
		if h = defaultHandle.Load(); h == nil {
			h = Default()
		}
	}
	state.handle = h
	c := Call{Kind: h.kind, CPU: h.cpu, callState: state}
	if c.CPU.Workers == 0 {
		c.CPU.Workers = max(int(procs.Load()), 1)
	}
	if OpenCL && h.device != nil {
		c.CL = h.device.Begin()
	}
	if h.closed.Load() {
		c.Fail(h.Err())
	}
	return c
}

// End closes the call and returns its first error. On a device it brings host outputs back, unless the call failed.
func (c *Call) End() error {
	if c.more != nil {
		regionPool.Put(c.more)
		c.more, c.count = nil, 0
	}
	if device := c.CL; OpenCL && device != nil {
		c.CL = nil
		c.Fail(device.End())
	}
	c.ended = true
	return c.err
}

// Recover must be deferred right after Begin, with the address of the function's error. It ends a call that a panic
// has cut short, so that a device's lock is released. If the panic is package scratch's lack of memory, that becomes
// the error; any other continues.
func (c *Call) Recover(err *error) {
	if c.ended {
		return
	}
	cause := recover()
	shortage, isShortage := cause.(scratch.Shortage)
	if isShortage {
		c.Failf(ErrOutOfMemory, "%v", shortage)
	} else {
		c.Failf(ErrDevice, "the call was cut short")
	}
	if *err = c.End(); cause != nil && !isShortage {
		panic(cause)
	}
}

// OK reports whether the call has had no error.
func (c *Call) OK() bool { return c.err == nil && (!OpenCL || c.CL == nil || c.CL.OK()) }

// Wait blocks until the device has finished all that is queued. A long job waits between its batches, to report
// true progress and to stop soon when cancelled. On the host it does nothing.
func (c *Call) Wait() {
	if OpenCL && c.CL != nil {
		c.CL.Wait()
	}
}

// Handle returns the backend of the call, never nil. An object keeps it for its later calls.
func (c *Call) Handle() *Handle { return c.handle }

// RefreshWorkers brings CPU.Workers up to date with GOMAXPROCS. Declaring a large argument does so too;
// a kernel that does much work on little data calls it itself.
func (c *Call) RefreshWorkers() { c.CPU = c.handle.CPU() }

// Fail makes err, if it is not nil, the call's error, unless the call has one.
func (c *Call) Fail(err error) {
	if err == nil || !c.OK() {
		return
	}
	c.err = fmt.Errorf("%s: %w", c.op, err)
	if OpenCL && c.CL != nil {
		c.CL.Fail(err)
	}
}

// Failf fails the call with an error of the given kind, such as ErrClosed.
func (c *Call) Failf(kind error, format string, args ...any) {
	if c.OK() {
		c.Fail(fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...)))
	}
}

// Invalid fails the call with ErrInvalid; the text names the argument and its value.
// Call it inside the if that finds the fault, and the good path allocates nothing.
func (c *Call) Invalid(format string, args ...any) { c.Failf(ErrInvalid, format, args...) }

// Unsupported fails the call with errors.ErrUnsupported; the text says what the device lacks.
func (c *Call) Unsupported(format string, args ...any) {
	c.Failf(errors.ErrUnsupported, format, args...)
}

// Size returns the product of the dimensions of what is named.
// If one is negative or the product overflows, it fails the call and returns 0.
func (c *Call) Size(name string, dims ...int) int {
	size, ok := 1, true
	for _, n := range dims {
		if n < 0 {
			c.Invalid("%s has the negative size %d", name, n)
			return 0
		}
		if product, fits := mem.Mul(size, n); fits {
			size, ok = product, ok || n == 0
		} else {
			ok = false
		}
	}
	if !ok {
		c.Invalid("the size of %s, %v, overflows an int", name, append([]int(nil), dims...))
		return 0
	}
	return size
}

// Fits fails the call with ErrOutOfMemory unless the host could hold n elements, and reports whether the call is OK.
// Ask it before a make of a size that the user chose, and before work that would run out of memory only late.
func Fits[T any](c *Call, n int) bool {
	if !scratch.Fits[T](n) {
		c.Failf(ErrOutOfMemory, "%d elements of %d bytes exceed what this process can have", n, mem.SizeOf[T]())
	}
	return c.OK()
}
