package conv

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
)

// Convert sets dst to scale times src, in dst's type and channels. The images have the same size and do not overlap.
// A scale of 1.0/255 takes uint8 levels to the float32 ones of [FromImage] and [ToImage], and 257 to those of uint16.
//
// One channel is grey, two are grey and alpha, three RGB and four RGBA. Colour becomes grey as 0.299 R + 0.587 G + 0.114 B.
// An alpha that dst lacks is dropped. One that src lacks is opaque whatever the scale: 255, 65535, or 1 in float32.
func Convert[D, S Pixel](dst Image[D], src Image[S], scale float64) error {
	return ConvertOn(nil, dst.Wrap(), src.Wrap(), scale)
}

// ConvertOn is [Convert] on the given backend.
func ConvertOn[D, S Pixel](be *backend.Backend, dst ImageBuffer[D], src ImageBuffer[S], scale float64) (err error) {
	call := begin(be, "conv.Convert")
	defer call.Recover(&err)
	out, in := declareImages(&call, dst, src)
	if dst.Width != src.Width || dst.Height != src.Height {
		call.Invalid("dst is %d×%d and src is %d×%d: use Resize", dst.Width, dst.Height, src.Width, src.Height)
	}
	if !(math.Abs(scale) <= math.MaxFloat32) {
		call.Invalid("scale is %v, which is no finite float32", scale)
	}
	switch {
	case !call.OK() || src.Width == 0 || src.Height == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		convertOpenCL(&call, out, in, float32(scale))
	case call.Kind == dev.Naive:
		convertNaive(out, in, scale)
	default:
		convertCPU(call.CPU, out, in, float32(scale))
	}
	return call.End()
}

func hasAlpha(channels int) bool  { return channels%2 == 0 }
func hasColour(channels int) bool { return channels >= 3 }

func convertNaive[D, S Pixel](dst checkedImage[D], src checkedImage[S], scale float64) {
	for y := range src.height {
		to, from := dst.row(y), src.row(y)
		for x := range src.width {
			out, in := to[x*dst.channels:][:dst.channels], from[x*src.channels:][:src.channels]
			switch {
			case hasColour(len(in)) && hasColour(len(out)):
				for c := range 3 {
					out[c] = toPixel[D](scale * float64(in[c]))
				}
			case hasColour(len(in)):
				out[0] = toPixel[D](scale * (kernel.LumaRed*float64(in[0]) + kernel.LumaGreen*float64(in[1]) + kernel.LumaBlue*float64(in[2])))
			default:
				for c := range out {
					out[c] = toPixel[D](scale * float64(in[0]))
				}
			}
			if hasAlpha(len(out)) && hasAlpha(len(in)) {
				out[len(out)-1] = toPixel[D](scale * float64(in[len(in)-1]))
			} else if hasAlpha(len(out)) {
				out[len(out)-1] = D(white[D]())
			}
		}
	}
}
