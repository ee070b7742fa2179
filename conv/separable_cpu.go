package conv

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

func separableCPU[D, S Pixel](cpu dev.CPU, dst checkedImage[D], src checkedImage[S], row, column []float32, border Border) {
	if isFloat[D]() && isFloat[S]() && max(len(row), len(column)) <= maxFewTaps {
		fewTapsCPU(cpu, asFloats(dst), asFloats(src), row, column, 1, border)
		return
	}
	tiles := newTiling(cpu, src.shape, floatStrip(len(column)), len(column)-1, len(row)+len(column))
	across, down := Weights{len(row), 1, row}, Weights{1, len(column), column}
	parallel.For(tiles.workers, tiles.tasks(), separableJob[D, S]{cpu.ISA, tiles, dst, src, across, down, border})
}

// A separableJob filters each row horizontally into a ring buffer, and then filters that vertically into two rows of
// dst at a time.
type separableJob[D, S Pixel] struct {
	isa          machine.ISA
	tiles        tiling
	dst          checkedImage[D]
	src          checkedImage[S]
	across, down Weights
	border       Border
}

func (j separableJob[D, S]) Run(_, task int) {
	t, channels := j.tiles.tile(task), j.src.channels
	n, next := (t.x1-t.x0)*channels, t.y0-j.down.height/2
	line, window := newRing[float32](1, n+(j.across.width-1)*channels), newRing[float32](j.down.height+1, n)
	defer line.free()
	defer window.free()
	sweepPairs(j.isa, j.dst, t, &window, j.down, func() {
		loadRow(j.isa, line.push(), j.src, t.x0-j.across.width/2, next, j.border)
		correlate(j.isa, window.push(), nil, line.data, line.rows, j.across, channels)
		next++
	})
}

// maxFixedRadius keeps the error of a fixed-point Gaussian within 0.4 of a level. The error grows by 1/64 of a level
// for each weight on one side of the centre, and by as much again from rounding the weights.
const maxFixedRadius = 12

// gaussianFixedCPU blurs bytes in 16-bit fixed point, which has twice the lanes of float32.
func gaussianFixedCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], weights []float32, border Border) {
	j := fixedJob[T]{isa: cpu.ISA, dst: dst, src: src, radius: len(weights) / 2, border: border}
	centre := 1 << 15 // absorbs the other weights' rounding, so that they all sum to 1
	for i, w := range weights[:j.radius] {
		j.weights[i] = int16(math.Round(float64(w) * (1 << 15)))
		centre -= 2 * int(j.weights[i])
	}
	j.weights[j.radius] = int16(min(centre, math.MaxInt16))
	j.tiles = newTiling(cpu, src.shape, stripWithin(min(longStrip, machine.Caches().L2/2/2/(len(weights)+1))), 2*j.radius, j.radius)
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

type fixedJob[T Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	dst, src checkedImage[T]
	radius   int
	weights  [maxFixedRadius + 1]int16
	border   Border
}

func (j fixedJob[T]) Run(_, task int) {
	t, channels, size := j.tiles.tile(task), j.src.channels, 2*j.radius+1
	n, halo := (t.x1-t.x0)*channels, 2*j.radius*channels
	padded := roundUp(n, kernel.FixedBlock)
	line, window := scratch.Get[int16](padded+halo), newRing[int16](size, padded)
	defer line.Put()
	defer window.free()
	var across [2*maxFixedRadius + 1]int64
	for i := range size {
		across[i] = int64(i * channels)
	}

	for y := t.y0 - 2*j.radius; y < t.y1; y++ {
		loadRow(j.isa, line.S[:n+halo], j.src, t.x0-j.radius, y+j.radius, j.border)
		next := j.src.part(t, min(max(y+j.radius+1, 0), j.src.height-1))
		kernel.Symmetric(j.isa, window.push(), line.S, across[:size], j.weights[:], mem.Cast[uint8](next))
		if y >= t.y0 {
			out := mem.Cast[uint8](j.dst.part(t, y))
			kernel.Symmetric(j.isa, line.S[:padded], window.data, window.rows, j.weights[:], out)
			kernel.FromFixed(converter(j.isa, n), out, line.S[:n])
		}
	}
}
