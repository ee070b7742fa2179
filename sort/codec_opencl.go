package sort

import (
	_ "embed"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed codec.cl
var codecSource string

// wantGroup is the work-items in a group, where the device allows it.
const wantGroup = 256

// buildFor returns a kernel for keys of K. It sees only their bits, so float64 needs no doubles.
func buildFor[K Key](call *dev.Call, text, name string, options ...opencl.Option) *opencl.Kernel {
	options = withCodec[K](options)
	switch mem.SizeOf[K]() {
	case 1:
		return opencl.Build[uint8](call.CL, text, name, options...)
	case 2:
		return opencl.Build[uint16](call.CL, text, name, options...)
	case 4:
		return opencl.Build[uint32](call.CL, text, name, options...)
	default:
		return opencl.Build[uint64](call.CL, text, name, options...)
	}
}

// tryFor is to buildFor what [opencl.TryGroup] is to [opencl.Build].
func tryFor[K Key](call *dev.Call, text, name string, group int, options ...opencl.Option) *opencl.Kernel {
	options = withCodec[K](options)
	switch mem.SizeOf[K]() {
	case 1:
		return opencl.TryGroup[uint8](call.CL, text, name, group, options...)
	case 2:
		return opencl.TryGroup[uint16](call.CL, text, name, group, options...)
	case 4:
		return opencl.TryGroup[uint32](call.CL, text, name, group, options...)
	default:
		return opencl.TryGroup[uint64](call.CL, text, name, group, options...)
	}
}

func withCodec[K Key](options []opencl.Option) []opencl.Option {
	// Without -w, PoCL tells the user's terminal about each loop that it declines to unroll.
	return append(options, opencl.DefineBool("FLOAT_KEYS", isFloat[K]()), opencl.Flag("-w"))
}

// codecArgs returns the arguments that CODEC declares.
func codecArgs[K Key](c kernel.Codec) (args []opencl.Arg) {
	for _, field := range [...]uint64{c.Magnitude, c.Bias, c.LastNaN, c.MinusZero, c.Zero, c.Flip} {
		switch mem.SizeOf[K]() {
		case 1:
			args = append(args, opencl.Value(uint8(field)))
		case 2:
			args = append(args, opencl.Value(uint16(field)))
		case 4:
			args = append(args, opencl.Value(uint32(field)))
		default:
			args = append(args, opencl.Value(field))
		}
	}
	return args
}

// launch runs a kernel whose parameters begin with CODEC.
func launch[K Key](call *dev.Call, k *opencl.Kernel, grid opencl.Grid, c kernel.Codec, args ...opencl.Arg) {
	call.CL.Launch(k, grid, slices.Concat(codecArgs[K](c), args)...)
}

func unsigned(n int) opencl.Arg { return opencl.Value(uint32(n)) }

func flag(set bool) opencl.Arg {
	if set {
		return opencl.Int(1)
	}
	return opencl.Int(0)
}
