package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed box.cl
var boxSource string

func boxOpenCL[T Pixel](call *dev.Call, dst, src checkedImage[T], radius int, border Border) {
	down := build[T, T](call, call.CL.Join(commonSource, boxSource), "box_down")
	across := build[T, T](call, call.CL.Join(commonSource, boxSource), "box_across")

	// A band lower than the window would sum the same rows repeatedly.
	n, size := src.rowLen(), 2*radius+1
	band := min(src.height, max(min(tempLen/n, maxBand), size))
	means, temp := dev.Temp[uint32](call, band*n), dev.Temp[uint32](call, band*n)
	s, run := src.arg(call, border), costOf(2*size, loadCost) // a work-item passes over its run twice
	for first, rows := range bands(src.height, band) {
		call.CL.Launch(down, grid(down, n, mem.CeilDiv(rows, size), run),
			means.Arg(), opencl.Int(rows), src.Arg(), s, opencl.Int(first), opencl.Int(radius))
		call.CL.Launch(across, grid(across, mem.CeilDiv(src.width, size)*src.channels, rows, run),
			dst.ArgAt(first*dst.stride), opencl.Int(dst.deviceStride()), opencl.Int(rows), means.Arg(), temp.Arg(), s, opencl.Int(radius))
	}
}
