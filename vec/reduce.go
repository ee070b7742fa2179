package vec

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/mem"
)

// A Reduction makes one number of a row.
type Reduction int

// The functions of [Reduce].
const (
	Sum Reduction = iota
	SumAbs
	SumSquares
	Least // as Go's min: a NaN wins, and -0 is less than 0
	Greatest
)

var reductionNames = [...]string{"Sum", "SumAbs", "SumSquares", "Least", "Greatest"}

// String returns the name of the constant.
func (f Reduction) String() string { return constantName("Reduction", reductionNames[:], int(f)) }

// ofParts returns the reduction that combines the results of f for the parts of a row.
func (f Reduction) ofParts() Reduction {
	if f == Least || f == Greatest {
		return f
	}
	return Sum
}

// ofNothing returns the result for an empty row.
func (f Reduction) ofNothing() float64 {
	switch f {
	case Least:
		return math.Inf(1)
	case Greatest:
		return math.Inf(-1)
	}
	return 0
}

// Reduce takes x as len(dst) rows, and sets dst[i] to f of row i. An empty row has the sum 0, the least element +Inf
// and the greatest -Inf.
func Reduce[T Float](dst, x []T, f Reduction) error {
	if isa, ok := dev.ShortCall[*dev.Handle](nil); ok && short(len(x)) && mem.Apart(dst, x) && uint(f) <= uint(Greatest) {
		switch rows := len(dst); {
		case rows == 1:
			dst[0] = kernel.ReduceRow(isa, int(f), x)
			return nil
		case rows > 1 && len(x)%rows == 0:
			kernel.Reduce(isa, int(f), dst, x, len(x)/rows)
			return nil
		}
	}
	return ReduceOn(nil, backend.Wrap(dst), backend.Wrap(x), f)
}

// ReduceOn is [Reduce] on the given backend.
func ReduceOn[T Float](be *backend.Backend, dst, x backend.Buffer[T], f Reduction) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.Reduce")
	defer call.Recover(&err)
	call.AllowInPlace()
	xs := dev.In(&call, "x", dev.Span[T](x))
	out := dev.Out(&call, "dst", dev.Span[T](dst))
	checkDivides(&call, x.Len(), "dst", dst.Len())
	if uint(f) > uint(Greatest) {
		call.Invalid("f is %v, which is none of the constants from Sum to Greatest", f)
	}
	switch {
	case !call.OK() || dst.Len() == 0:
	case x.Len() == 0:
		dev.Fill(&call, out, T(f.ofNothing()))
	case dev.OpenCL && call.Kind == dev.Device:
		reduceOpenCL(&call, out, xs, f)
	case call.Kind == dev.Naive:
		reduceNaive(out.Host, xs.Host, f)
	default:
		reduceCPU(call.CPU, out.Host, xs.Host, f)
	}
	return call.End()
}
