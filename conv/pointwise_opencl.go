package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed pointwise.cl
var pointwiseSource string

// pointwiseRows is ROWS in pointwise.cl.
const pointwiseRows = 4

func convertOpenCL[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], scale float32) {
	launchPointwise(call, "convert_pixels", dst, src, src.width, opencl.Value(scale), opencl.Value(float32(white[D]())))
}

func lookupOpenCL[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], table dev.View[D], apart int) {
	launchPointwise(call, "look_up", dst, src, src.rowLen(), table.Arg(), opencl.Int(apart))
}

// launchPointwise runs a kernel with so many work-items across the image, and its own two arguments.
func launchPointwise[D, S Pixel](call *dev.Call, name string, dst checkedImage[D], src checkedImage[S], across int, a, b opencl.Arg) {
	k := build[D, S](call, call.CL.Join(commonSource, pointwiseSource), name)
	d, s := dst.arg(call, Clamp), src.arg(call, Clamp)
	for y, rows := range bands(src.height, maxBand) {
		call.CL.Launch(k, grid(k, across, mem.CeilDiv(rows, pointwiseRows), costOf(pointwiseRows*src.channels, loadCost)),
			dst.ArgAt(y*dst.stride), d, opencl.Int(rows), src.ArgAt(y*src.stride), s, a, b)
	}
}
