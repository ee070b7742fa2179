package conv

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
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

func filterOpenCL[D, S Pixel](call *dev.Call, dst picture[D], src picture[S], w Weights, border Border) {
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
	return max(width, height) <= maxSide && s.height >= smallRows && s.rowLen()*s.height >= specialiseFrom
}

// filterBand computes rows of dst from row first on. For the first of them, the weights begin at row top of src.
func filterBand[D, S Pixel](call *dev.Call, dst picture[D], first, rows int, src picture[S], top int,
	weights dev.Arg, width, height int, separable bool, border Border,
) {
	perItem := filterRows
	if height == 1 || separable {
		perItem = 1 // no load would serve two rows, or the image is too small to fill the device
	}
	k := build[D, S](call, call.Join(commonSource, filterSource), "filter", dev.Define("ROWS", perItem), dev.DefineBool("SEPARABLE", separable))
	call.Launch(k, grid(k, src.rowLen(), dev.CeilDiv(rows, perItem), costOf(perItem, loadCost*width*height)),
		dst.ArgAt(first*dst.stride), dev.Int(dst.deviceStride()), dev.Int(rows), src.Arg(), src.arg(call, border),
		dev.Int(top), weights, dev.Int(width), dev.Int(height))
}

func filterSmall[D, S Pixel](call *dev.Call, dst picture[D], src picture[S], weights dev.View[float32],
	width, height int, separable bool, border Border,
) {
	aligned := (dst.Offset()|dst.stride|src.Offset()|src.stride)%quad == 0
	k := build[D, S](call, call.Join(commonSource, smallSource), "filter_small",
		dev.Define("WIDTH", width), dev.Define("HEIGHT", height), dev.DefineBool("SEPARABLE", separable),
		dev.Define("CHANNELS", src.channels), dev.Define("ROWS", smallRows), dev.DefineBool("ALIGNED", aligned))
	for first, rows := range bands(src.height, launchRows(call, src.shape, weights.Len())) {
		call.Launch(k, grid(k, dev.CeilDiv(src.rowLen(), quad), dev.CeilDiv(rows, smallRows), costOf(quad*smallRows, weights.Len())),
			dst.ArgAt(first*dst.stride), dev.Int(dst.stride), dev.Int(rows), src.Arg(), src.arg(call, border),
			dev.Int(first), weights.Arg())
	}
}
