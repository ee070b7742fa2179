package fft

import "github.com/throughput/throughput/internal/machine"

const (
	// TapGroup is the number of taps that Correlate takes at a step.
	TapGroup = 4

	// MaxLanes is the greatest Lanes.
	MaxLanes = 16
)

// Power is PowerBlocks for any length.
func Power[T Float](isa machine.ISA, dst, src []T) {
	whole := len(dst) &^ (Lanes[T](isa) - 1)
	PowerBlocks(isa, dst[:whole], src)
	powerBlocksGo(dst[whole:], src[2*whole:])
}

func powerBlocksGo[T Float](dst, src []T) {
	for i := range dst {
		z := src[2*i:][:2]
		dst[i] = z[0]*z[0] + z[1]*z[1]
	}
}

func sumProductsGo[T Float](dst, x []T, starts []int64, y []T, pitch int) {
	clear(dst)
	for p, start := range starts {
		u, v := x[start:][:len(dst)], y[p*pitch:][:len(dst)]
		for i := 1; i < len(dst); i += 2 {
			dst[i-1] += u[i-1]*v[i-1] - u[i]*v[i]
			dst[i] += u[i-1]*v[i] + u[i]*v[i-1]
		}
	}
}

func correlateGo[T Float](dst, src, taps []T) {
	for i := range dst {
		var a, b, c, d T
		for x, w := src[i:], taps; len(w) >= TapGroup && len(x) >= TapGroup; x, w = x[TapGroup:], w[TapGroup:] {
			a += w[0] * x[0]
			b += w[1] * x[1]
			c += w[2] * x[2]
			d += w[3] * x[3]
		}
		dst[i] = (a + b) + (c + d)
	}
}
