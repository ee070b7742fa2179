package vec

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// LayerNorm takes x as rows as long as gain and bias, and sets each row of dst to
//
//	(x - mean)/√(variance + eps)·gain + bias
//
// where the variance of a row is the mean square of x - mean. The length of dst is that of x, and eps is finite and
// not negative. Rows may have any magnitude, and a mean far larger than their spread.
func LayerNorm[T Float](dst, x, gain, bias []T, eps T) error {
	return LayerNormOn(nil, backend.Wrap(dst), backend.Wrap(x), backend.Wrap(gain), backend.Wrap(bias), eps)
}

// LayerNormOn is [LayerNorm] on the given backend.
func LayerNormOn[T Float](be *backend.Backend, dst, x, gain, bias backend.Buffer[T], eps T) error {
	to, from, gains, biases := dev.Span[T](dst).Wrapped(), dev.Span[T](x).Wrapped(), dev.Span[T](gain).Wrapped(), dev.Span[T](bias).Wrapped()
	if isa, ok := dev.ShortCall((*dev.Handle)(be)); ok && shortPair(to, from) && validEps(eps) &&
		len(gains) == len(to) && len(biases) == len(to) && mem.Apart(to, gains) && mem.Apart(to, biases) {
		layerNormRow(isa, to, from, gains, biases, eps)
		return nil
	}
	return layerNormInScope(be, dst, x, gain, bias, eps)
}

func validEps[T Float](eps T) bool { return eps >= 0 && float64(eps) <= math.MaxFloat64 }

func layerNormInScope[T Float](be *backend.Backend, dst, x, gain, bias backend.Buffer[T], eps T) (err error) {
	call := dev.Begin((*dev.Handle)(be), "vec.LayerNorm")
	defer call.Recover(&err)
	gains := dev.In(&call, "gain", dev.Span[T](gain))
	biases := dev.In(&call, "bias", dev.Span[T](bias))
	out := dev.Out(&call, "dst", dev.Span[T](dst))
	call.AllowInPlace()
	xs := dev.In(&call, "x", dev.Span[T](x))
	checkLengths(&call, "dst", dst.Len(), "x", x.Len())
	checkLengths(&call, "gain", gain.Len(), "bias", bias.Len())
	checkDivides(&call, x.Len(), "gain", gain.Len())
	if !validEps(eps) {
		call.Invalid("eps is %v, want a finite number of at least 0", float64(eps))
	}
	switch {
	case !call.OK() || x.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		layerNormOpenCL(&call, out, xs, gains, biases, eps)
	case call.Kind == dev.Naive:
		layerNormNaive(out.Host, xs.Host, gains.Host, biases.Host, eps)
	default:
		layerNormCPU(call.CPU, out.Host, xs.Host, gains.Host, biases.Host, eps)
	}
	return call.End()
}
