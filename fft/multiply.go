package fft

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// Multiply sets dst[i] = x[i]·y[i], the step between the transforms of a convolution. If y is shorter
// it repeats, so that one filter serves a batch. dst may be x, or a y as long as itself.
func Multiply[C Complex](dst, x, y []C) error {
	return MultiplyOn(nil, backend.Wrap(dst), backend.Wrap(x), backend.Wrap(y))
}

// MultiplyOn is [Multiply] on the given backend.
func MultiplyOn[C Complex](be *backend.Backend, dst, x, y backend.Buffer[C]) (err error) {
	c := dev.Begin((*dev.Handle)(be), "fft.Multiply")
	defer c.Recover(&err)
	c.AllowInPlace()
	xs, ys := dev.In(&c, "x", dev.Span[C](x)), dev.In(&c, "y", dev.Span[C](y))
	out := dev.Out(&c, "dst", dev.Span[C](dst))
	if n := x.Len(); n != dst.Len() {
		c.Invalid("dst has %d elements and x has %d", dst.Len(), n)
	} else if n > 0 && (y.Len() == 0 || n%y.Len() != 0) {
		c.Invalid("x has %d elements, no multiple of y's %d", n, y.Len())
	}
	switch {
	case !c.OK() || x.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		multiplyOpenCL(&c, out, xs, ys)
	case c.Kind == dev.Naive:
		multiplyNaive(out.Host, xs.Host, ys.Host)
	case isSingle[C]():
		multiplyCPU(c.CPU.ISA, c.CPU.Workers, mem.Cast[float32](out.Host), mem.Cast[float32](xs.Host), mem.Cast[float32](ys.Host), scaling[float32]{1, 1, 1})
	default:
		multiplyCPU(c.CPU.ISA, c.CPU.Workers, mem.Cast[float64](out.Host), mem.Cast[float64](xs.Host), mem.Cast[float64](ys.Host), scaling[float64]{1, 1, 1})
	}
	return c.End()
}

func multiplyNaive[C Complex](dst, x, y []C) {
	for start := 0; start < len(dst); start += len(y) {
		for i := range y {
			dst[start+i] = x[start+i] * y[i]
		}
	}
}
