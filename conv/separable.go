package conv

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// maxRadius keeps a line of Box's sums of uint16 within 32 bits.
	maxRadius = 4096

	// gaussianReach is the distance, in sigmas, beyond which a weight is below 10⁻¹⁷ of the centre's.
	gaussianReach = 9
)

// Separable is [Filter] with the weights column[i]·row[j], at the cost of their sum rather than their
// product. Nothing is rounded to an integer between the two directions.
func Separable[D, S Pixel](dst Image[D], src Image[S], row, column []float32, border Border) error {
	return SeparableOn(nil, dst.Wrap(), src.Wrap(), row, column, border)
}

// SeparableOn is [Separable] on the given backend.
func SeparableOn[D, S Pixel](be *backend.Backend, dst ImageBuffer[D], src ImageBuffer[S], row, column []float32, border Border) (err error) {
	call := begin(be, "conv.Separable")
	defer call.Recover(&err)
	checkWeights(&call, "row", row)
	checkWeights(&call, "column", column)
	if out, in, work := declare(&call, dst, src, border); work {
		separable(&call, out, in, row, column, border)
	}
	return call.End()
}

func separable[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], row, column []float32, border Border) {
	switch {
	case dev.OpenCL && call.Kind == dev.Device:
		separableOpenCL(call, dst, src, row, column, border)
	case call.Kind == dev.Naive:
		separableNaive(dst, src, row, column, border)
	default:
		separableCPU(call.CPU, dst, src, row, column, border)
	}
}

// Gaussian blurs src into dst with a Gaussian of standard deviation sigma, cut off at the radius
// and scaled to sum to 1. The radius is 0 to 4096; three sigmas is usual.
func Gaussian[T Pixel](dst, src Image[T], radius int, sigma float64, border Border) error {
	return GaussianOn(nil, dst.Wrap(), src.Wrap(), radius, sigma, border)
}

// GaussianOn is [Gaussian] on the given backend.
func GaussianOn[T Pixel](be *backend.Backend, dst, src ImageBuffer[T], radius int, sigma float64, border Border) (err error) {
	call := begin(be, "conv.Gaussian")
	defer call.Recover(&err)
	checkRadius(&call, radius, maxRadius)
	checkSigma(&call, "sigma", sigma)
	if out, in, work := declare(&call, dst, src, border); work {
		radius = int(min(float64(radius), math.Ceil(gaussianReach*sigma)))
		weights := scratch.Get[float32](2*radius + 1)
		defer weights.Put()
		fillGaussian(weights.S, sigma)
		if call.Kind == dev.Tuned && isByte[T]() && radius <= maxFixedRadius {
			gaussianFixedCPU(call.CPU, out, in, weights.S, border)
		} else {
			separable(&call, out, in, weights.S, weights.S, border)
		}
	}
	return call.End()
}

func fillGaussian(weights []float32, sigma float64) {
	bell := func(i int) float64 {
		x := float64(i-len(weights)/2) / sigma
		return math.Exp(-x * x / 2)
	}
	sum := 0.0
	for i := range weights {
		sum += bell(i)
	}
	for i := range weights {
		weights[i] = float32(bell(i) / sum)
	}
}

func checkRadius(call *dev.Call, radius, limit int) {
	if radius < 0 || radius > limit {
		call.Invalid("radius is %d, not 0 to %d", radius, limit)
	}
}

func checkSigma(call *dev.Call, name string, sigma float64) {
	if !(sigma > 0) {
		call.Invalid("%s is %v, which is not positive", name, sigma)
	}
}
