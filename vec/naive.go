package vec

import (
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
)

// The textbook loops are the portable routines of internal/kernel/vec, on whole rows.

func mapNaive[T Float](dst, x []T, f Unary) { kernel.Map(machine.Portable, int(f), dst, x, 0) }

func zipNaive[T Float](dst, x, y []T, f Binary) {
	cols := len(y)
	if cols == 1 {
		cols = len(x)
	}
	for i := 0; i < len(x); i += cols {
		kernel.Zip(machine.Portable, int(f), dst[i:i+cols], x[i:i+cols], y, 0)
	}
}

func reduceNaive[T Float](dst, x []T, f Reduction) {
	kernel.Reduce(machine.Portable, int(f), dst, x, len(x)/len(dst))
}

func softmaxNaive[T Float](dst, x []T, cols int) {
	for i := 0; i < len(x); i += cols {
		var greatestThenSum [1]T
		kernel.Reduce(machine.Portable, kernel.Greatest, greatestThenSum[:], x[i:], cols)
		kernel.ExpRows(machine.Portable, dst[i:], x[i:], greatestThenSum[:], cols, nil, nil)
		kernel.ScaleRows(machine.Portable, dst[i:], greatestThenSum[:], cols)
	}
}

func layerNormNaive[T Float](dst, x, gain, bias []T, eps T) {
	for i := 0; i < len(x); i += len(gain) {
		kernel.NormalizeRow(dst[i:], x[i:i+len(gain)], gain, bias, eps)
	}
}

func gatherNaive[V any](dst, src []V, index []int32) {
	dst = dst[:len(index)]
	for i, from := range index {
		dst[i] = src[from]
	}
}
