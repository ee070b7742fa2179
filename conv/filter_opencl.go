package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed filter.cl
	filterSource string
	//go:embed filter_small.cl
	smallSource string
)

const (
	quad = 4 // the elements that a work-item of filter_small computes in a row

	// Beyond these sides, of a rectangle and of a row or column, filter_small runs out of registers.
	maxSmallSide     = 9
	maxSeparableSide = 15

	filterRows = 4 // that a work-item of filter computes
	smallRows  = 4 // and one of filter_small
)

func filterOpenCL[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], w Weights, border Border) {
	weights := upload(call, w.values, nil)
	if suitsSmall(src.shape, w.width, w.height, maxSmallSide) {
		filterSmall(call, dst, src, weights, w.width, w.height, false, border)
		return
	}
	for first, rows := range bands(src.height, launchRows(call, src.shape, len(w.values))) {
		filterBand(call, dst, first, rows, src, first-w.height/2, weights.Arg(), w.width, w.height, false, border)
	}
}

func suitsSmall(s shape, width, height, maxSide int) bool {
	return max(width, height) <= maxSide && s.height >= smallRows && s.rowLen()*s.height >= minSpecialisedLen
}

// filterBand computes rows of dst from row first on. For the first of them, the weights begin at row top of src.
func filterBand[D, S Pixel](call *dev.Call, dst checkedImage[D], first, rows int, src checkedImage[S], top int,
	weights opencl.Arg, width, height int, separable bool, border Border,
) {
	perItem := filterRows
	if height == 1 || separable {
		perItem = 1 // no load would serve two rows, or the image is too small to fill the device
	}
	k := build[D, S](call, call.CL.Join(commonSource, filterSource), "filter", opencl.Define("ROWS", perItem), opencl.DefineBool("SEPARABLE", separable))
	call.CL.Launch(k, grid(k, src.rowLen(), mem.CeilDiv(rows, perItem), costOf(perItem, loadCost*width*height)),
		dst.ArgAt(first*dst.stride), opencl.Int(dst.deviceStride()), opencl.Int(rows), src.Arg(), src.arg(call, border),
		opencl.Int(top), weights, opencl.Int(width), opencl.Int(height))
}

func filterSmall[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], weights dev.View[float32],
	width, height int, separable bool, border Border,
) {
	aligned := (dst.Offset()|dst.stride|src.Offset()|src.stride)%quad == 0
	k := build[D, S](call, call.CL.Join(commonSource, smallSource), "filter_small",
		opencl.Define("WIDTH", width), opencl.Define("HEIGHT", height), opencl.DefineBool("SEPARABLE", separable),
		opencl.Define("CHANNELS", src.channels), opencl.Define("ROWS", smallRows), opencl.DefineBool("ALIGNED", aligned))
	for first, rows := range bands(src.height, launchRows(call, src.shape, weights.Len())) {
		call.CL.Launch(k, grid(k, mem.CeilDiv(src.rowLen(), quad), mem.CeilDiv(rows, smallRows), costOf(quad*smallRows, weights.Len())),
			dst.ArgAt(first*dst.stride), opencl.Int(dst.stride), opencl.Int(rows), src.Arg(), src.arg(call, border),
			opencl.Int(first), weights.Arg())
	}
}
