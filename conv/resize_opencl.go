package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

//go:embed resize.cl
var resizeSource string

// resizeItem is the number of elements that a work-item of either pass makes.
const resizeItem = 4

// resizeOpenCL makes dst band by band: the source rows that a band needs horizontally into floats, and then vertically.
func resizeOpenCL[T Pixel](call *dev.Call, dst, src checkedImage[T], across, down scaling) {
	d, s := dst.arg(call, Clamp), src.arg(call, Clamp)
	if !call.OK() {
		return
	}
	source := call.CL.Join(commonSource, resizeSource)
	if across.how == Nearest {
		k, columns, rows := build[T, T](call, source, "resize_nearest"), uploadNearest(call, across), uploadNearest(call, down)
		for y, count := range bands(dst.height, maxBand) {
			call.CL.Launch(k, grid(k, dst.width, count, costOf(dst.channels, loadCost)),
				dst.ArgAt(y*dst.stride), d, opencl.Int(count), src.Arg(), s, columns.Arg(), rows.ArgAt(y))
		}
		return
	}

	workers := call.Handle().Host().Workers
	xs := newTable(workers, across)
	defer xs.free()
	ys := newTable(workers, down)
	defer ys.free()
	xWindows, xWeights, yWindows, yWeights := uploadInts(call, xs.windows.S), upload(call, xs.weights.S, nil),
		uploadInts(call, ys.windows.S), upload(call, ys.weights.S, nil)

	n := dst.rowLen()
	pitch := roundUp(n, resizeItem)
	band := int(min(max(float64(2*tempLen/pitch-ys.pitch), float64(ys.pitch))/down.step()+1, maxBand))
	between := dev.Temp[float32](call, call.Size("the resampled rows", ys.spanBound(band), pitch))
	first, second := build[T, T](call, source, "resize_across"), build[T, T](call, source, "resize_down")
	for y, count := range bands(dst.height, band) {
		top, end := ys.span(y, y+count)
		for row, rows := range bands(end-top, maxBand) {
			call.CL.Launch(first, grid(first, pitch, mem.CeilDiv(rows, resizeItem), costOf(resizeItem, 2*xs.pitch)),
				between.ArgAt(row*pitch), opencl.Int(pitch), opencl.Int(n), opencl.Int(rows), src.ArgAt((top+row)*src.stride), s,
				xWindows.Arg(), xWeights.Arg(), opencl.Int(xs.pitch), opencl.Value(float32(limitOf[T](across.how))))
		}
		call.CL.Launch(second, grid(second, pitch/resizeItem, count, costOf(resizeItem, 2*ys.pitch)),
			dst.ArgAt(y*dst.stride), opencl.Int(dst.deviceStride()), opencl.Int(n), opencl.Int(count), between.Arg(), opencl.Int(top),
			yWindows.ArgAt(2*y), yWeights.ArgAt(y*ys.pitch), opencl.Int(ys.pitch))
	}
}

//go:noinline
func uploadNearest(call *dev.Call, s scaling) dev.View[int32] {
	sources := scratch.Get[int64](s.to)
	defer sources.Put()
	s.fillNearest(sources.S)
	return uploadInts(call, sources.S)
}

// uploadInts is [upload] for positions, which a device takes as ints.
//
//go:noinline
func uploadInts(call *dev.Call, positions []int64) dev.View[int32] {
	ints := scratch.Get[int32](len(positions))
	defer ints.Put()
	for i, p := range positions {
		ints.S[i] = int32(p)
	}
	return dev.Table(call, ints.S)
}
