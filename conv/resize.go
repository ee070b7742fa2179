package conv

import (
	"strconv"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// An Interpolation says how [Resize] weighs the pixels around a position.
type Interpolation int

// The interpolations, with Pillow's names.
const (
	Nearest Interpolation = iota // the pixel at the position, unchanged: NEAREST
	Linear                       // a triangle of radius 1: BILINEAR
	Cubic                        // the Catmull-Rom spline, of radius 2: BICUBIC
	Lanczos                      // a windowed sinc of radius 3: LANCZOS
)

// String returns the name of the constant.
func (how Interpolation) String() string {
	if how < Nearest || how > Lanczos {
		return "Interpolation(" + strconv.Itoa(int(how)) + ")"
	}
	return [...]string{"Nearest", "Linear", "Cubic", "Lanczos"}[how]
}

// Resize scales src to the size of dst, as Pillow does. Pixel centres lie at halves, and all but [Nearest] widen their
// filter when shrinking, so that fine detail does not alias. At the edges the weights that remain are scaled to sum to 1.
//
// The images have the same channels, are not empty and do not overlap. Rows are resampled first, and integers are
// limited to their range after each direction. Colours should be premultiplied, as for a blur.
func Resize[T Pixel](dst, src Image[T], how Interpolation) error {
	return ResizeOn(nil, dst.Wrap(), src.Wrap(), how)
}

// ResizeOn is [Resize] on the given backend.
func ResizeOn[T Pixel](be *backend.Backend, dst, src ImageBuffer[T], how Interpolation) (err error) {
	call := begin(be, "conv.Resize")
	defer call.Recover(&err)
	out, in := declareImages(&call, dst, src)
	if dst.Channels != src.Channels {
		call.Invalid("dst has %d channels and src has %d: use Convert", dst.Channels, src.Channels)
	}
	if min(dst.Width, dst.Height, src.Width, src.Height) == 0 {
		call.Invalid("dst is %d×%d and src is %d×%d, but neither may be empty", dst.Width, dst.Height, src.Width, src.Height)
	}
	if how < Nearest || how > Lanczos {
		call.Invalid("how is %v", how)
	}
	across, down := scaling{dst.Width, src.Width, how}, scaling{dst.Height, src.Height, how}
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		resizeOpenCL(&call, out, in, across, down)
	case call.Kind == dev.Naive:
		resizeNaive(out, in, across, down)
	case how == Nearest:
		nearestCPU(call.CPU, out, in, across, down)
	case isHalving[T](out.shape, in.shape, how):
		halveCPU(call.CPU, out, in)
	default:
		resizeCPU(call.CPU, out, in, across, down)
	}
	return call.End()
}

// A scaling is one direction of a resize, between two numbers of pixels.
type scaling struct {
	to, from int
	how      Interpolation
}

// step returns the distance between output pixels, in source pixels.
func (s scaling) step() float64 { return float64(s.from) / float64(s.to) }

// stretch returns the factor by which the filter is widened.
func (s scaling) stretch() float64 { return max(s.step(), 1) }

// radius returns the reach of the filter, in source pixels.
func (s scaling) radius() float64 { return float64(s.how) * s.stretch() }

// taps returns a bound on the length of a window.
func (s scaling) taps() int {
	if s.to == s.from {
		return 1
	}
	return int(min(2*s.radius()+2, float64(s.from)))
}

// window returns the source pixels of output i, and the filter's argument at the first.
func (s scaling) window(i int) (first, count int, x float64) {
	if s.to == s.from {
		return i, 1, 0
	}
	centre := float64((float64(i) + 0.5) * s.step()) // the conversion forbids a fused multiply-add
	first = int(max(centre-s.radius()+0.5, 0))
	return first, int(min(centre+s.radius()+0.5, float64(s.from))) - first, (float64(first) + 0.5 - centre) / s.stretch()
}

// fillNearest lists the source pixel of each output. The position is a running sum, as in Pillow, whose rounding decides
// between two pixels that are equally near.
func (s scaling) fillNearest(sources []int64) {
	step := s.step()
	at := step / 2
	for i := range sources {
		sources[i] = min(int64(at), int64(s.from-1))
		at += step
	}
}

// limitOf returns the top of the range to which resampled rows are limited, or 0 if they need no limit.
func limitOf[T Pixel](how Interpolation) int {
	if isFloat[T]() || how <= Linear {
		return 0
	}
	return int(white[T]())
}
