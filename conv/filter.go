package conv

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Filter sets each pixel of dst to the sum of the weights times the pixels of src under them.
// The weights are not flipped. For a 1-D signal, use an image and weights of one row.
//
// Alpha is filtered like any channel, and levels keep their scale in another type. So before [ToImage], [Convert] a
// float32 result of uint8 pixels back to uint8.
//
// From about 13×13 weights on, the CPU uses Fourier transforms, and the time then hardly grows with the weights. Integer
// results stay within one level. Floats stay within 6·10⁻⁵ of their window's greatest magnitude times the sum of the
// weights' magnitudes, and typically within 10⁻⁶. A window of zeros gives 0. To keep to that, a region with dark beside
// bright floats takes twice as long, and one with a NaN or a range beyond 10⁶ is summed directly.
func Filter[D, S Pixel](dst Image[D], src Image[S], w Weights, border Border) error {
	return FilterOn(nil, dst.Wrap(), src.Wrap(), w, border)
}

// FilterOn is [Filter] on the given backend.
func FilterOn[D, S Pixel](be *backend.Backend, dst ImageBuffer[D], src ImageBuffer[S], w Weights, border Border) (err error) {
	call := begin(be, "conv.Filter")
	defer call.Recover(&err)
	if len(w.values) == 0 {
		call.Invalid("w is empty: make it with NewWeights")
	}
	switch out, in, work := declare(&call, dst, src, border); {
	case !work:
	case dev.OpenCL && call.Kind == dev.Device:
		filterOpenCL(&call, out, in, w, border)
	case call.Kind == dev.Naive:
		filterNaive(out, in, w, border)
	default:
		filterCPU(call.CPU, out, in, w, border)
	}
	return call.End()
}
