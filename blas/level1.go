package blas

import (
	"math"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/mem"
)

// Axpy sets y to alpha·x + y. The two must have the same length.
func Axpy[T Float](alpha T, x, y []T) error {
	// The short paths are written out in each form, because a further function call costs as much as a hundred elements.
	if isa, ok := dev.ShortCall((*dev.Handle)(nil)); ok && alpha != 0 && shortPair(x, y) && headLen(y) == 0 {
		kernel.Axpy(isa, alpha, x, y)
		return nil
	}
	return axpby(nil, "blas.Axpy", alpha, dev.Wrap(x), 1, dev.Wrap(y))
}

// AxpyOn is [Axpy] on the given backend.
func AxpyOn[T Float](be *backend.Backend, alpha T, x, y backend.Buffer[T]) error {
	xs, ys := dev.Span[T](x), dev.Span[T](y)
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok && alpha != 0 {
		if in, out := xs.Wrapped(), ys.Wrapped(); shortPair(in, out) && headLen(out) == 0 {
			kernel.Axpy(isa, alpha, in, out)
			return nil
		}
	}
	return axpby(be, "blas.Axpy", alpha, xs, 1, ys)
}

// Axpby sets y to alpha·x + beta·y. The two must have the same length.
func Axpby[T Float](alpha T, x []T, beta T, y []T) error {
	return axpby(nil, "blas.Axpby", alpha, dev.Wrap(x), beta, dev.Wrap(y))
}

// AxpbyOn is [Axpby] on the given backend.
func AxpbyOn[T Float](be *backend.Backend, alpha T, x backend.Buffer[T], beta T, y backend.Buffer[T]) error {
	return axpby(be, "blas.Axpby", alpha, dev.Span[T](x), beta, dev.Span[T](y))
}

func axpby[T Float](be *backend.Backend, op string, alpha T, x dev.Span[T], beta T, y dev.Span[T]) (err error) {
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok && shortPair(x.Wrapped(), y.Wrapped()) {
		axpbyCPU(dev.CPU{Workers: 1, ISA: isa}, alpha, x.Wrapped(), beta, y.Wrapped())
		return nil
	}
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	call.AllowInPlace()
	xs := dev.In(&call, "x", x)
	ys := output(&call, "y", y, beta)
	checkLengths(&call, x.Len(), y.Len())
	switch {
	case !call.OK() || y.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		axpbyOpenCL(&call, alpha, xs, beta, ys)
	case call.Kind == dev.Naive:
		axpbyNaive(alpha, xs.Host, beta, ys.Host)
	default:
		axpbyCPU(call.CPU, alpha, xs.Host, beta, ys.Host)
	}
	return call.End()
}

// Scal sets x to alpha·x. An alpha of 0 stores zeros, even over NaNs.
func Scal[T Float](alpha T, x []T) error {
	if isa, ok := dev.ShortCall((*dev.Handle)(nil)); ok && uint(len(x)-1) < minAlignedLen {
		combine(isa, 0, x, alpha, x)
		return nil
	}
	return ScalOn(nil, alpha, backend.Wrap(x))
}

// ScalOn is [Scal] on the given backend.
func ScalOn[T Float](be *backend.Backend, alpha T, x backend.Buffer[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Scal")
	defer call.Recover(&err)
	xs := output(&call, "x", dev.Span[T](x), alpha)
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		scalOpenCL(&call, alpha, xs)
	case call.Kind == dev.Naive:
		scalNaive(alpha, xs.Host)
	default:
		scalCPU(call.CPU, alpha, xs.Host)
	}
	return call.End()
}

// Dot returns the sum of x[i]·y[i]. The two must have the same length.
func Dot[T Float](x, y []T) (T, error) {
	if isa, ok := dev.ShortCall((*dev.Handle)(nil)); ok && len(x) == len(y) && uint(len(x)-1) < chunkLen {
		return kernel.Dot(isa, x, y), nil
	}
	return dotInScope(nil, dev.Wrap(x), dev.Wrap(y))
}

// DotOn is [Dot] on the given backend. It waits for the calls queued there.
func DotOn[T Float](be *backend.Backend, x, y backend.Buffer[T]) (T, error) {
	xs, ys := dev.Span[T](x), dev.Span[T](y)
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok {
		if a, b := xs.Wrapped(), ys.Wrapped(); len(a) == len(b) && len(a) > 0 && len(a) <= chunkLen {
			return kernel.Dot(isa, a, b), nil
		}
	}
	return dotInScope(be, xs, ys)
}

func dotInScope[T Float](be *backend.Backend, x, y dev.Span[T]) (_ T, err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Dot")
	defer call.Recover(&err)
	xs := dev.In(&call, "x", x)
	ys := dev.In(&call, "y", y)
	checkLengths(&call, x.Len(), y.Len())
	var sum T
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		sum = dotOpenCL(&call, xs, ys)
	case call.Kind == dev.Naive:
		sum = dotNaive(xs.Host, ys.Host)
	default:
		sum = dotCPU(call.CPU, xs.Host, ys.Host)
	}
	return sum, call.End()
}

// Nrm2 returns the Euclidean length of x, even where the squares of its elements would overflow
// or underflow. It is NaN if an element is, and otherwise +Inf if an element is infinite.
func Nrm2[T Float](x []T) (T, error) {
	if isa, ok := dev.ShortCall((*dev.Handle)(nil)); ok && uint(len(x)-1) < chunkLen {
		if sum := float64(kernel.Dot(isa, x, x)); rescaling[T](sum, len(x)) == 1 {
			return T(math.Sqrt(sum)), nil
		}
	}
	return Nrm2On(nil, backend.Wrap(x))
}

// Nrm2On is [Nrm2] on the given backend. It waits for the calls queued there.
func Nrm2On[T Float](be *backend.Backend, x backend.Buffer[T]) (_ T, err error) {
	call := dev.Begin((*dev.Handle)(be), "blas.Nrm2")
	defer call.Recover(&err)
	xs := dev.In(&call, "x", dev.Span[T](x))
	var norm T
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		norm = nrm2OpenCL(&call, xs)
	case call.Kind == dev.Naive:
		norm = nrm2Naive(xs.Host)
	default:
		norm = nrm2CPU(call.CPU, xs.Host)
	}
	return norm, call.End()
}

// shortBytes is the size up to which the call scope is a noticeable part of the cost of an operation on a vector.
const shortBytes = 32 << 10

// shortPair reports whether two wrapped vectors suit [dev.ShortCall].
func shortPair[T Float](x, y []T) bool {
	return len(x) == len(y) && uint(len(x)-1) < shortBytes/uint(unsafe.Sizeof(x[0])) && mem.Apart(x, y)
}

func checkLengths(call *dev.Call, x, y int) {
	if x != y {
		call.Invalid("x has %d elements and y has %d", x, y)
	}
}
