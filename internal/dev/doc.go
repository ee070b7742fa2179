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
// with another argument; [Call.AllowInPlace] admits exact aliases. [Call.Size], [Mul] and [Extent] multiply sizes
// safely, and [Fits] refuses an allocation that would crash the program.
//
// # On a device
//
// The host code builds a kernel, sizes its groups from the kernel's own limit, and launches it:
//
//	//go:embed axpy.cl
//	var axpySource string
//
//	func axpyOpenCL[T Float](c *dev.Call, alpha T, x, y dev.View[T]) {
//		k := dev.Build[T](c, axpySource, "axpy")
//		c.Launch(k, dev.Grid1(x.Len(), k.Group(256)), dev.Index(x.Len()), dev.Value(alpha), x.Arg(), y.Arg())
//	}
//
// The source follows prelude.cl, which defines real, idx, MAD and the macros that receive a view:
//
//	__kernel void axpy(const idx n, const real alpha, RESTRICT(const real, x), RESTRICT(real, y)) {
//		SEEK(x);
//		SEEK(y);
//		const idx i = get_global_id(0);
//		if (i < n) {
//			y[i] = MAD(alpha, x[i], y[i]);
//		}
//	}
//
// Host data goes to the device at the first launch that uses it, and outputs come back in [Call.End]. A call that
// used only device memory returns with its launches queued. [Call.Info] gives the device's limits, [Define] passes
// tile sizes, [Temp] lends memory for the call, and [Read], [Write], [Copy] and [Fill] move data in mid-call.
// Large copies to a discrete card go through pinned memory (relay.go), and a device that shares the host's memory
// computes on a span from [NewHost] directly (mapped.go).
// Never let a kernel divide an integer by zero: on a CPU driver that ends the process.
//
// A launch that can be long gives its cost with [Grid.Costing], or asks [Call.PerLaunch], so that it stays within tens
// of milliseconds on a phone.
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
