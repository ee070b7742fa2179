package conv

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
)

//go:embed bilateral.cl
var bilateralSource string

// A tileShape is a group of x×y work-items that each compute some rows.
type tileShape struct{ x, y, rows int }

// tileShapes lists them from the fastest to the one that needs least.
var tileShapes = [...]tileShape{{32, 8, 4}, {32, 4, 4}, {16, 4, 4}, {8, 8, 1}}

func bilateralOpenCL[T Pixel](call *dev.Call, dst, src picture[T], d disc, border Border) {
	tiled, t := tiledBilateral[T](call, src.shape, d)
	for first, rows := range bands(src.height, launchRows(call, src.shape, tapCost*d.area())) {
		args := []dev.Arg{
			dst.ArgAt(first * dst.stride), dev.Int(dst.deviceStride()), dev.Int(rows), src.Arg(), src.arg(call, border),
			dev.Int(first), dev.Value(d.falloff), dev.Value(d.scale),
		}
		if tiled != nil {
			each := costOf(t.rows*src.channels, tapCost*d.area())
			call.Launch(tiled, dev.Grid2(src.width, dev.CeilDiv(rows, t.rows), t.x, t.y).Costing(each), args...)
		} else {
			k := buildBilateral[T](call, "bilateral", src.channels, d)
			call.Launch(k, grid(k, src.width, rows, costOf(src.channels, tapCost*d.area())), append(args, dev.Int(d.radius))...)
		}
	}
}

// tiledBilateral returns the kernel for the best tile that fits the device, or nil if none fits or pays.
func tiledBilateral[T Pixel](call *dev.Call, s shape, d disc) (*dev.Kernel, tileShape) {
	info, radius := call.Info(), d.radius
	for _, t := range tileShapes {
		bytes := 4 * s.channels * (t.x + 2*radius) * (t.y*t.rows + 2*radius)
		if s.rowLen()*s.height < specialiseFrom || bytes >= info.LocalMemory || t.x*t.y > info.MaxGroup ||
			t.x > info.MaxGroupDims[0] || t.y > info.MaxGroupDims[1] {
			continue
		}
		k := buildBilateral[T](call, "bilateral_tiled", s.channels, d,
			dev.Define("RADIUS", radius), dev.Define("GROUP_X", t.x), dev.Define("GROUP_Y", t.y), dev.Define("ROWS", t.rows))
		if k.MaxGroup >= t.x*t.y {
			return k, t
		}
	}
	return nil, tileShape{}
}

func buildBilateral[T Pixel](call *dev.Call, name string, channels int, d disc, options ...dev.Option) *dev.Kernel {
	// NVIDIA's native_exp2 is good to two units in the last place, and without subnormals it is one instruction.
	native := call.Info().Vendor == dev.NVIDIA
	if native {
		options = append(options, dev.Flag("-cl-denorms-are-zero"))
	}
	options = append(options, dev.Define("CHANNELS", channels), dev.Define("SHRINK_BITS", -math.Ilogb(float64(d.shrink))),
		dev.DefineBool("NATIVE_EXP", native))
	return build[T, T](call, call.Join(commonSource, bilateralSource), name, options...)
}
