// Package opencl runs kernels on an OpenCL device: its heap, the staging of host data, and its programs. Package dev
// opens a [Call] for each kernel call on a device, and package cl is the binding.
//
// The host code builds a kernel, sizes its groups from the kernel's own limit, and launches it:
//
//	//go:embed axpy.cl
//	var axpySource string
//
//	func axpyOpenCL[T Float](c *dev.Call, alpha T, x, y dev.View[T]) {
//		k := opencl.Build[T](c.CL, axpySource, "axpy")
//		c.CL.Launch(k, opencl.Grid1(x.Len(), k.Group(256)), opencl.Index(x.Len()), opencl.Value(alpha), x.Arg(), y.Arg())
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
// tile sizes, and package dev has the temporaries and transfers for use in mid-call.
// Large copies to a discrete card go through pinned memory (staging_ring.go), and a device that shares the host's memory
// computes on a buffer from [Call.NewHostBuffer] with no copy (mapped.go).
// Never let a kernel divide an integer by zero: on a CPU driver that ends the process.
//
// A kernel whose work-items exchange values uses the primitives of warp.cl (shuffle, ballot, match, reduce and scan), and
// is built by [BuildGroup]. One that needs a device's [Extras] is built by [TryGroup], and has a portable alternative.
//
// A launch that can be long gives its cost with [Grid.Costing], or asks [Call.PerLaunch], so that it stays within tens
// of milliseconds on a phone, and within a desktop's watchdog.
package opencl
