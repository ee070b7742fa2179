// Package dev is the inside of package backend, and the call scope that every kernel runs in.
//
// # The scope
//
// A kernel's exported function begins a call, checks its sizes, declares its arguments, switches on the backend and
// ends the call:
//
//	func AxpyOn[T Float](b *backend.Backend, alpha T, x, y backend.Buffer[T]) (err error) {
//		c := dev.Begin((*dev.Handle)(b), "blas.Axpy")
//		defer c.Recover(&err)
//		xs := dev.In(&c, "x", dev.Span[T](x))
//		ys := dev.InOut(&c, "y", dev.Span[T](y))
//		if x.Len() != y.Len() {
//			c.Invalid("x has %d elements and y has %d", x.Len(), y.Len())
//		}
//		switch {
//		case !c.OK():
//		case dev.OpenCL && c.Kind == dev.Device:
//			axpyOpenCL(&c, alpha, xs, ys)
//		case c.Kind == dev.Naive:
//			axpyNaive(alpha, xs.Host, ys.Host)
//		default:
//			axpyCPU(c.CPU, alpha, xs.Host, ys.Host)
//		}
//		return c.End()
//	}
//
// The call keeps its first error, and after one every operation does nothing, so only code that touches Host needs
// to ask [Call.OK]. Declare before comparing lengths, so that a bad Slice is reported as such. Declaring ([In], [Out],
// [InOut] and their Matrix forms) checks that a buffer is open and this backend's, and that no output shares a byte
// with another argument; [Call.AllowInPlace] admits exact aliases. [Call.Size], [mem.Mul] and [mem.Extent] multiply sizes
// safely, and [Fits] refuses an allocation that would crash the program.
//
// # On a device
//
// Call.CL is the device's side of the call, which package opencl describes. [Temp] gives device memory for the call,
// and [Read], [Write], [Copy] and [Fill] move data in mid-call. A kernel whose items are independent launches
// through [Call.InChunks], which overlaps the transfers of large slices.
//
// # Short calls
//
// The scope costs some tens of nanoseconds. A kernel whose smallest jobs take less asks [ShortCall] first.
//
// # Objects
//
// A plan, tree or simulation makes its state with [New] or [NewFrom] in its constructor's call, which frees it all
// if it fails. It keeps the spans and [Call.Handle], declares the spans in each later call, and closes them in its
// own Close.
//
// # The lock
//
// A call on a device holds the backend's lock from Begin to End. So every path must reach End, which
// [Call.Recover] sees to after a panic, and between the two
// nothing may begin another call, close a span or run the user's code. A long job is a series of calls, each ending
// with [Call.Wait], with its progress reports between them.
package dev
