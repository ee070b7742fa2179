package conv

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed bilateral.cl
var bilateralSource string

// A tileShape is a group of x×y work-items that each compute some rows.
type tileShape struct{ x, y, rows int }

// tileShapes lists the shapes from the fastest to the one that needs the fewest resources.
var tileShapes = [...]tileShape{{32, 8, 4}, {32, 4, 4}, {16, 4, 4}, {8, 8, 1}}

func bilateralOpenCL[T Pixel](call *dev.Call, dst, src checkedImage[T], d disc, border Border) {
	tiled, t := tiledBilateral[T](call, src.shape, d)
	for first, rows := range bands(src.height, launchRows(call, src.shape, tapCost*d.area())) {
		args := []opencl.Arg{
			dst.ArgAt(first * dst.stride), opencl.Int(dst.deviceStride()), opencl.Int(rows), src.Arg(), src.arg(call, border),
			opencl.Int(first), opencl.Value(d.falloff), opencl.Value(d.scale),
		}
		if tiled != nil {
			each := costOf(t.rows*src.channels, tapCost*d.area())
			call.CL.Launch(tiled, opencl.Grid2(src.width, mem.CeilDiv(rows, t.rows), t.x, t.y).Costing(each), args...)
		} else {
			k := buildBilateral[T](call, "bilateral", src.channels, d)
			call.CL.Launch(k, grid(k, src.width, rows, costOf(src.channels, tapCost*d.area())), append(args, opencl.Int(d.radius))...)
		}
	}
}

// tiledBilateral returns the kernel for the best tile that fits the device, or nil if none fits or tiling would not
// help.
func tiledBilateral[T Pixel](call *dev.Call, s shape, d disc) (*opencl.Kernel, tileShape) {
	info, radius := call.CL.Info(), d.radius
	for _, t := range tileShapes {
		bytes := 4 * s.channels * (t.x + 2*radius) * (t.y*t.rows + 2*radius)
		if s.rowLen()*s.height < minSpecialisedLen || bytes >= info.LocalMemory || t.x*t.y > info.MaxGroup ||
			t.x > info.MaxGroupDims[0] || t.y > info.MaxGroupDims[1] {
			continue
		}
		k := buildBilateral[T](call, "bilateral_tiled", s.channels, d,
			opencl.Define("RADIUS", radius), opencl.Define("GROUP_X", t.x), opencl.Define("GROUP_Y", t.y), opencl.Define("ROWS", t.rows))
		if k.MaxGroup >= t.x*t.y {
			return k, t
		}
	}
	return nil, tileShape{}
}

func buildBilateral[T Pixel](call *dev.Call, name string, channels int, d disc, options ...opencl.Option) *opencl.Kernel {
	// NVIDIA's native_exp2 is good to two units in the last place, and without subnormals it is one instruction.
	native := call.CL.Info().Vendor == opencl.NVIDIA
	if native {
		options = append(options, opencl.Flag("-cl-denorms-are-zero"))
	}
	options = append(options, opencl.Define("CHANNELS", channels), opencl.Define("SHRINK_BITS", -math.Ilogb(float64(d.shrink))),
		opencl.DefineBool("NATIVE_EXP", native))
	return build[T, T](call, call.CL.Join(commonSource, bilateralSource), name, options...)
}
