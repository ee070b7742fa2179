package vec

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/mem"
)

// A Binary is a function of two numbers.
type Binary int

// The functions of [Zip].
const (
	Add Binary = iota
	Sub
	Mul
	Div
	Min // as Go's min: a NaN wins, and -0 is less than 0
	Max
	Hypot // √(x² + y²), without overflow or underflow on the way
)

var binaryNames = [...]string{"Add", "Sub", "Mul", "Div", "Min", "Max", "Hypot"}

// String returns the name of the constant.
func (f Binary) String() string { return constantName("Binary", binaryNames[:], int(f)) }

// Zip sets dst[i] to f(x[i], y[i%len(y)]). So y is as long as x, or one row that applies to each row of x, or one
// number. The length of dst is that of x, and it may be x or y itself.
func Zip[T Float](dst, x, y []T, f Binary) error {
	if isa, ok := dev.ShortCall[*dev.Handle](nil); ok && shortPair(dst, x) && uint(f) <= uint(Hypot) {
		if len(y) == len(x) && sameOrApart(dst, y) || len(y) == 1 && mem.Apart(dst, y) {
			kernel.Zip(isa, int(f), dst, x, y, 0)
			return nil
		}
	}
	return ZipOn(nil, backend.Wrap(dst), backend.Wrap(x), backend.Wrap(y), f)
}

// ZipOn is [Zip] on the given backend.
func ZipOn[T Float](be *backend.Backend, dst, x, y backend.Buffer[T], f Binary) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.Zip")
	defer call.Recover(&err)
	call.AllowInPlace()
	xs := dev.In(&call, "x", dev.Span[T](x))
	ys := dev.In(&call, "y", dev.Span[T](y))
	out := dev.Out(&call, "dst", dev.Span[T](dst))
	checkLengths(&call, "dst", dst.Len(), "x", x.Len())
	checkDivides(&call, x.Len(), "y", y.Len())
	if uint(f) > uint(Hypot) {
		call.Invalid("f is %v, which is none of the constants from Add to Hypot", f)
	}
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		zipOpenCL(&call, out, xs, ys, f)
	case call.Kind == dev.Naive:
		zipNaive(out.Host, xs.Host, ys.Host, f)
	default:
		zipCPU(call.CPU, out.Host, xs.Host, ys.Host, f)
	}
	return call.End()
}
