package conv

import (
	_ "embed"
	"iter"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed common.cl
var commonSource string

const (
	// minSpecialisedLen is the number of elements from which an image justifies compiling a program for its filter's
	// size.
	minSpecialisedLen = 1 << 14

	// maxSide keeps positions, with their halos, within the kernels' ints.
	maxSide = 1 << 30

	// unitWork is the number of multiply-adds that a compute unit does in one band, well within a desktop's watchdog
	// timeout. On a phone, a band is divided further.
	unitWork = 1 << 28

	// loadCost is the number of instructions that find, load and use one element, border handling included.
	loadCost = 4

	// maxBand keeps a launch within the 65,535 rows of groups that some devices allow.
	maxBand = 1 << 15

	// tempLen is the target number of elements in the intermediate image of a two-pass filter.
	tempLen = 1 << 22
)

// build returns a kernel that reads S and writes D.
func build[D, S Pixel](call *dev.Call, text, name string, options ...opencl.Option) *opencl.Kernel {
	quiet := opencl.Flag("-w") // or PoCL tells the user's terminal of each loop that it declines to unroll
	return opencl.Build[S](call.CL, text, name,
		append(options, opencl.DefineType[D]("OUT"), opencl.DefineBool("OUT_IS_FLOAT", isFloat[D]()), quiet)...)
}

// grid returns nx×ny work-items in groups of 32×4, or as near as the kernel and a flat image allow.
func grid(k *opencl.Kernel, nx, ny int, each opencl.Cost) opencl.Grid {
	if ny == 1 {
		return opencl.Grid2(nx, 1, k.Group(128), 1).Costing(each)
	}
	across, down := k.Group2(128, 32)
	return opencl.Grid2(nx, ny, across, down).Costing(each)
}

// costOf returns the cost of so many output elements, at so many instructions each.
func costOf(outputs, ops int) opencl.Cost {
	const bytes = 8 // a float read and a float written
	return opencl.Cost{Ops: float64(outputs) * float64(ops), Bytes: bytes * float64(outputs)}
}

// arg passes s as the shape of common.cl.
func (s shape) arg(call *dev.Call, border Border) opencl.Arg {
	if s.rowLen() > maxSide || s.height > maxSide || s.deviceStride() > math.MaxInt32 {
		call.Unsupported("a device takes at most %d rows of %d elements, less than 2³¹ apart", maxSide, maxSide)
	}
	return opencl.Value([...]int32{int32(s.width), int32(s.height), int32(s.channels), int32(s.deviceStride()), int32(border)})
}

// deviceStride returns the stride, or 0 for one row, whose stride may be anything.
func (s shape) deviceStride() int {
	if s.height == 1 {
		return 0
	}
	return s.stride
}

// launchRows returns the rows of s that one launch should compute, at so many multiply-adds an element.
func launchRows(call *dev.Call, s shape, cost int) int {
	const least = 32 // a whole number of every kernel's tiles
	work := unitWork * int64(max(call.CL.Info().ComputeUnits, 1))
	return max(int(min(work/int64(cost)/int64(s.rowLen()), maxBand))/least, 1) * least
}

// bands yields the first row and the height of each band of at most size rows.
func bands(height, size int) iter.Seq2[int, int] {
	return func(yield func(first, rows int) bool) {
		for y := 0; y < height && yield(y, min(size, height-y)); y += size {
		}
	}
}

// upload returns the device's copy of two lists of weights, one after the other. Inlined into a generic filter, it
// would move the call to the heap in the user's package, on the CPU too.
//
//go:noinline
func upload(call *dev.Call, first, second []float32) dev.View[float32] {
	return dev.Table(call, append(first[:len(first):len(first)], second...))
}
