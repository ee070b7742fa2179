package hist

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Number is every integer and floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Uniform counts data in len(counts) bins of equal width from lo to hi, which are finite, with lo < hi.
func Uniform[T Number](counts []uint64, data []T, lo, hi float64) error {
	if uniformShortCut(nil, counts, data, lo, hi) {
		return nil
	}
	return bins(nil, "hist.Uniform", backend.Wrap(counts), backend.Wrap(data), binning{even: true, lo: lo, hi: hi})
}

// UniformOn is [Uniform] on the given backend.
func UniformOn[T Number](be *backend.Backend, counts backend.Buffer[uint64], data backend.Buffer[T], lo, hi float64) error {
	if uniformShortCut((*dev.Handle)(be), dev.Span[uint64](counts).Wrapped(), dev.Span[T](data).Wrapped(), lo, hi) {
		return nil
	}
	return bins(be, "hist.Uniform", counts, data, binning{even: true, lo: lo, hi: hi})
}

// Between counts data between consecutive edges, of which there is one more than counts. They must not
// fall, but may repeat, and may be infinite.
func Between[T Number](counts []uint64, data []T, edges []float64) error {
	return BetweenOn(nil, backend.Wrap(counts), backend.Wrap(data), edges)
}

// BetweenOn is [Between] on the given backend.
func BetweenOn[T Number](be *backend.Backend, counts backend.Buffer[uint64], data backend.Buffer[T], edges []float64) error {
	return bins(be, "hist.Between", counts, data, binning{edges: edges})
}

func bins[T Number](be *backend.Backend, op string, counts backend.Buffer[uint64], data backend.Buffer[T], rule binning) (err error) {
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	in := dev.In(&call, "data", dev.Span[T](data))
	out := dev.Out(&call, "counts", dev.Span[uint64](counts))
	rule.open(&call, "counts", counts.Len())
	defer rule.close()
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		binsOpenCL(&call, out, in, rule)
	case call.Kind == dev.Naive:
		binsNaive(out.Host, in.Host, rule.edges)
	default:
		binsCPU(call.CPU, out.Host, in.Host, rule)
	}
	return call.End()
}
