package vec

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
)

// A Unary is a function of one number.
type Unary int

// The functions of [Map].
const (
	Abs Unary = iota
	Sqrt
	Exp
	Log // the natural logarithm
	Sin // of radians
	Cos
	Tanh
	Sigmoid // 1/(1 + exp(-x))
	Erf
	ReLU // max(x, 0)
	GELU // x·(1 + erf(x/√2))/2, not the approximation by tanh
)

var unaryNames = [...]string{"Abs", "Sqrt", "Exp", "Log", "Sin", "Cos", "Tanh", "Sigmoid", "Erf", "ReLU", "GELU"}

// String returns the name of the constant.
func (f Unary) String() string { return constantName("Unary", unaryNames[:], int(f)) }

// Map sets dst[i] to f(x[i]). The two must have the same length.
func Map[T Float](dst, x []T, f Unary) error {
	if isa, ok := dev.ShortCall[*dev.Handle](nil); ok && shortPair(dst, x) && uint(f) <= uint(GELU) {
		if kernel.Map(isa, int(f), dst, x, 0) != 0 {
			kernel.FinishAngles(int(f), dst)
		}
		return nil
	}
	return mapInScope(nil, backend.Wrap(dst), backend.Wrap(x), f)
}

// MapOn is [Map] on the given backend.
func MapOn[T Float](be *backend.Backend, dst, x backend.Buffer[T], f Unary) error {
	to, from := dev.Span[T](dst).Wrapped(), dev.Span[T](x).Wrapped()
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok && shortPair(to, from) && uint(f) <= uint(GELU) {
		if kernel.Map(isa, int(f), to, from, 0) != 0 {
			kernel.FinishAngles(int(f), to)
		}
		return nil
	}
	return mapInScope(be, dst, x, f)
}

func mapInScope[T Float](be *backend.Backend, dst, x backend.Buffer[T], f Unary) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.Map")
	defer call.Recover(&err)
	call.AllowInPlace()
	xs := dev.In(&call, "x", dev.Span[T](x))
	out := dev.Out(&call, "dst", dev.Span[T](dst))
	checkLengths(&call, "dst", dst.Len(), "x", x.Len())
	if uint(f) > uint(GELU) {
		call.Invalid("f is %v, which is none of the constants from Abs to GELU", f)
	}
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		mapOpenCL(&call, out, xs, f)
	case call.Kind == dev.Naive:
		mapNaive(out.Host, xs.Host, f)
	default:
		mapCPU(call.CPU, out.Host, xs.Host, f)
	}
	return call.End()
}
