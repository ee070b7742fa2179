package conv

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Box sets each pixel of dst to the mean of the square of src that reaches radius pixels to each
// side of it. The radius is 0 to 4096, and the cost hardly grows with it while the square fits in the image.
// A pixel's rounding error depends only on the values in its own square.
func Box[T Pixel](dst, src Image[T], radius int, border Border) error {
	return BoxOn(nil, dst.Wrap(), src.Wrap(), radius, border)
}

// BoxOn is [Box] on the given backend.
func BoxOn[T Pixel](be *backend.Backend, dst, src ImageBuffer[T], radius int, border Border) (err error) {
	call := begin(be, "conv.Box")
	defer call.Recover(&err)
	checkRadius(&call, radius, maxRadius)
	switch out, in, work := declare(&call, dst, src, border); {
	case !work:
	case dev.OpenCL && call.Kind == dev.Device:
		boxOpenCL(&call, out, in, radius, border)
	case call.Kind == dev.Naive:
		boxNaive(out, in, radius, border)
	default:
		boxCPU(call.CPU, out, in, radius, border)
	}
	return call.End()
}
