package vec

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Softmax takes x as rows of cols elements, and sets each row of dst to the exponentials of that row of x, divided
// by their sum. The two must have the same length.
//
// No finite x overflows, and -Inf masks an entry: its result is 0. A row with +Inf, or with nothing but -Inf, gives
// NaNs. Results near or below the least normal number may be 0.
func Softmax[T Float](dst, x []T, cols int) error {
	return SoftmaxOn(nil, backend.Wrap(dst), backend.Wrap(x), cols)
}

// SoftmaxOn is [Softmax] on the given backend.
func SoftmaxOn[T Float](be *backend.Backend, dst, x backend.Buffer[T], cols int) error {
	to, from := dev.Span[T](dst).Wrapped(), dev.Span[T](x).Wrapped()
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok && shortPair(to, from) && cols == len(from) {
		var perRow [1]T
		softmaxBatch(isa, to, from, perRow[:], cols, pendingLines[T]{})
		return nil
	}
	return softmaxInScope(be, dst, x, cols)
}

func softmaxInScope[T Float](be *backend.Backend, dst, x backend.Buffer[T], cols int) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.Softmax")
	defer call.Recover(&err)
	call.AllowInPlace()
	xs := dev.In(&call, "x", dev.Span[T](x))
	out := dev.Out(&call, "dst", dev.Span[T](dst))
	checkLengths(&call, "dst", dst.Len(), "x", x.Len())
	if cols < 0 || x.Len() > 0 && (cols == 0 || x.Len()%cols != 0) {
		call.Invalid("cols is %d, which does not cut the %d elements of x into rows", cols, x.Len())
	}
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		softmaxOpenCL(&call, out, xs, cols)
	case call.Kind == dev.Naive:
		softmaxNaive(out.Host, xs.Host, cols)
	default:
		softmaxCPU(call.CPU, out.Host, xs.Host, cols)
	}
	return call.End()
}
