package conv

import "github.com/throughput/throughput/internal/dev"

// maxTinySide bounds the weights for which, on a small image, repeating the columns' sums costs less than a second launch.
const maxTinySide = 9

// separableOpenCL applies small weights in one pass. It applies larger ones band by band: vertically into floats,
// and then horizontally.
func separableOpenCL[D, S Pixel](call *dev.Call, dst checkedImage[D], src checkedImage[S], row, column []float32, border Border) {
	weights := upload(call, row, column)
	if suitsSmall(src.shape, len(row), len(column), maxSeparableSide) {
		filterSmall(call, dst, src, weights, len(row), len(column), true, border)
		return
	}
	n := src.rowLen()
	if max(len(row), len(column)) <= maxTinySide && n*src.height < minSpecialisedLen {
		filterBand(call, dst, 0, src.height, src, -(len(column) / 2), weights.Arg(), len(row), len(column), true, border)
		return
	}
	band := min(src.height, max(tempLen/n, filterRows), launchRows(call, src.shape, weights.Len()))
	between := checkedImage[float32]{dev.Temp[float32](call, band*n), shape{src.width, band, src.channels, n}}
	for first, rows := range bands(src.height, band) {
		filterBand(call, between, 0, rows, src, first-len(column)/2, weights.ArgAt(len(row)), 1, len(column), false, border)
		filterBand(call, dst, first, rows, between, 0, weights.Arg(), len(row), 1, false, border)
	}
}
