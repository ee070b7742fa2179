package conv

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// maxBilateralRadius limits the disc to about 13,000 pixels.
const maxBilateralRadius = 64

// Bilateral smooths src into dst and keeps its edges. Each pixel becomes the mean of the disc of
// the radius (0 to 64) around it, with the weights
//
//	exp(-r²/2sigmaSpace²) · exp(-d²/2sigmaRange²)
//
// where r is a neighbour's distance in pixels, and d is the sum over all channels of its absolute
// differences from the centre, in the image's own units. If any channel of a pixel in the disc is a NaN or
// an infinity, every channel of the result is a NaN. Otherwise it is finite, however large the values.
func Bilateral[T Pixel](dst, src Image[T], radius int, sigmaSpace, sigmaRange float64, border Border) error {
	return BilateralOn(nil, dst.Wrap(), src.Wrap(), radius, sigmaSpace, sigmaRange, border)
}

// BilateralOn is [Bilateral] on the given backend.
func BilateralOn[T Pixel](be *backend.Backend, dst, src ImageBuffer[T], radius int, sigmaSpace, sigmaRange float64, border Border) (err error) {
	call := begin(be, "conv.Bilateral")
	defer call.Recover(&err)
	checkRadius(&call, radius, maxBilateralRadius)
	checkSigma(&call, "sigmaSpace", sigmaSpace)
	checkSigma(&call, "sigmaRange", sigmaRange)
	switch out, in, work := declare(&call, dst, src, border); {
	case !work:
	case dev.OpenCL && call.Kind == dev.Device:
		bilateralOpenCL(&call, out, in, newDisc[T](radius, sigmaSpace, sigmaRange), border)
	case call.Kind == dev.Naive:
		bilateralNaive(out, in, radius, sigmaSpace, sigmaRange, border)
	default:
		bilateralCPU(call.CPU, out, in, newDisc[T](radius, sigmaSpace, sigmaRange), border)
	}
	return call.End()
}

// A disc gives a neighbour's weight as one power of two: 2^(falloff·r² - (scale·d)²).
type disc struct {
	radius         int
	falloff, scale float32

	// Pixels are multiplied by this power of two before they are filtered, so that no difference or sum overflows.
	shrink float32
}

// Up to hugeSigma, every difference with a nonzero weight is small enough that the sum over a disc stays finite.
// Beyond it, pixels are scaled by hugeShrink, which is less than one over the largest disc's area.
const hugeSigma, hugeShrink = 1e30, 0x1p-16

// newDisc keeps both factors finite, however small the sigmas, so that a distance of 0 gives no NaN.
func newDisc[T Pixel](radius int, sigmaSpace, sigmaRange float64) disc {
	shrink := 1.0
	if isFloat[T]() {
		shrink = 0.5
		if sigmaRange > hugeSigma {
			shrink = hugeShrink
		}
	}
	return disc{
		radius:  radius,
		falloff: -float32(min(math.Log2E/2/sigmaSpace/sigmaSpace, 1000)),
		scale:   float32(min(math.Sqrt(math.Log2E/2)/sigmaRange/shrink, math.MaxFloat32)),
		shrink:  float32(shrink),
	}
}

// area returns the number of pixels in the square around the disc.
func (d disc) area() int { return (2*d.radius + 1) * (2*d.radius + 1) }
