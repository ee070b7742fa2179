package sort

import (
	_ "embed"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
)

//go:embed codec.cl
var codecSource string

// wantGroup is the work-items in a group, where the device allows it.
const wantGroup = 256

// buildFor returns a kernel for keys of K. It sees only their bits, so float64 needs no doubles.
func buildFor[K Key](call *dev.Call, text, name string, options ...dev.Option) *dev.Kernel {
	// Without -w, PoCL tells the user's terminal about each loop that it declines to unroll.
	options = append(options, dev.DefineBool("FLOAT_KEYS", isFloat[K]()), dev.Flag("-w"))
	switch sizeOf[K]() {
	case 1:
		return dev.Build[uint8](call, text, name, options...)
	case 2:
		return dev.Build[uint16](call, text, name, options...)
	case 4:
		return dev.Build[uint32](call, text, name, options...)
	default:
		return dev.Build[uint64](call, text, name, options...)
	}
}

// codecArgs returns the arguments that CODEC declares.
func codecArgs[K Key](c kernel.Codec) (args []dev.Arg) {
	for _, field := range [...]uint64{c.Magnitude, c.Bias, c.LastNaN, c.MinusZero, c.Zero, c.Flip} {
		switch sizeOf[K]() {
		case 1:
			args = append(args, dev.Value(uint8(field)))
		case 2:
			args = append(args, dev.Value(uint16(field)))
		case 4:
			args = append(args, dev.Value(uint32(field)))
		default:
			args = append(args, dev.Value(field))
		}
	}
	return args
}

// launch runs a kernel whose parameters begin with CODEC.
func launch[K Key](call *dev.Call, k *dev.Kernel, grid dev.Grid, c kernel.Codec, args ...dev.Arg) {
	call.Launch(k, grid, slices.Concat(codecArgs[K](c), args)...)
}

func unsigned(n int) dev.Arg { return dev.Value(uint32(n)) }

func flag(set bool) dev.Arg {
	if set {
		return dev.Int(1)
	}
	return dev.Int(0)
}
