package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
)

//go:embed box.cl
var boxSource string

func boxOpenCL[T Pixel](call *dev.Call, dst, src picture[T], radius int, border Border) {
	down := build[T, T](call, call.Join(commonSource, boxSource), "box_down")
	across := build[T, T](call, call.Join(commonSource, boxSource), "box_across")

	// A band lower than the window would sum the same rows over and over.
	n, size := src.rowLen(), 2*radius+1
	band := min(src.height, max(min(tempLen/n, maxBand), size))
	means, spare := dev.Temp[uint32](call, band*n), dev.Temp[uint32](call, band*n)
	s, run := src.arg(call, border), costOf(2*size, loadCost) // a work-item passes over its run twice
	for first, rows := range bands(src.height, band) {
		call.Launch(down, grid(down, n, dev.CeilDiv(rows, size), run),
			means.Arg(), dev.Int(rows), src.Arg(), s, dev.Int(first), dev.Int(radius))
		call.Launch(across, grid(across, dev.CeilDiv(src.width, size)*src.channels, rows, run),
			dst.ArgAt(first*dst.stride), dev.Int(dst.deviceStride()), dev.Int(rows), means.Arg(), spare.Arg(), s, dev.Int(radius))
	}
}
