package conv

import (
	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// tapCost is the cost of one neighbour, in multiply-adds.
	tapCost = 10

	// callTaps is the most neighbours in one assembly call, which keeps it under 100 µs.
	callTaps = 1 << 16
)

func bilateralCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], d disc, border Border) {
	// Loading a halo costs little beside the arithmetic, so understate it, which allows lower bands.
	tiles := newTiling(cpu, src.shape, 2*stripUnit*src.channels, d.radius/2, tapCost*d.area())
	parallel.For(tiles.workers, tiles.tasks(), bilateralJob[T]{cpu.ISA, tiles, dst, src, d, border})
}

// A bilateralJob keeps a ring buffer of rows with each channel in a plane of its own, so that a vector holds one
// channel of consecutive pixels.
type bilateralJob[T Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	dst, src checkedImage[T]
	disc
	border Border
}

func (j bilateralJob[T]) Run(_, task int) {
	t, r, channels := j.tiles.tile(task), j.radius, j.src.channels
	width := t.x1 - t.x0
	padded := roundUp(width, kernel.BilateralBlock)
	plane := roundUp(padded+2*r, kernel.BilateralBlock)

	window := newRing[float32](2*r+1, channels*plane)
	line, means := scratch.Get[float32]((width+2*r)*channels), scratch.Get[float32](channels*plane)
	taps, space := scratch.Get[int64](j.area()), scratch.Get[float32](j.area())
	defer window.free()
	defer line.Put()
	defer means.Put()
	defer taps.Put()
	defer space.Put()
	clear(window.data) // the padding is filtered too, and stale values there could be slow subnormals

	weigh := kernel.Bilateral
	if isByte[T]() {
		weigh = kernel.BilateralBytes
	}
	run := roundUp(callTaps/j.area(), kernel.BilateralBlock)
	for y := t.y0 - 2*r; y < t.y1; y++ {
		loadRow(j.isa, line.S, j.src, t.x0-r, y+r, j.border)
		j.rescale(line.S, j.shrink)
		deinterleave(window.push(), line.S, plane, channels)
		if y < t.y0 {
			continue
		}
		n, centre := j.neighbours(taps.S, space.S, window.rows), int(window.rows[r])+r
		for x := 0; x < padded; x += run {
			weigh(j.isa, means.S[x:], window.data[x:], taps.S[:n], space.S, j.scale, min(run, padded-x), centre, plane, channels)
		}
		out := j.dst.part(t, y)
		sums := sumsFor(out, line.S)
		interleave(sums, means.S, plane, channels)
		j.rescale(sums, 1/j.shrink)
		finish(j.isa, out, sums)
	}
}

func (j *bilateralJob[T]) rescale(values []float32, factor float32) {
	if factor != 1 {
		vector.Scale(j.isa, factor, values, values)
	}
}

// neighbours lists the disc without its centre: each pixel's offset among the rows, and the logarithm of its spatial
// weight. It returns their number.
func (d disc) neighbours(taps []int64, space []float32, rows []int64) (n int) {
	for i, row := range rows {
		for j := range rows {
			dx, dy := j-d.radius, i-d.radius
			if r2 := dx*dx + dy*dy; r2 > 0 && r2 <= d.radius*d.radius {
				taps[n], space[n] = row+int64(j), d.falloff*float32(r2)
				n++
			}
		}
	}
	return n
}

// deinterleave copies the channels of pixels into planes that start plane elements apart.
func deinterleave(planes, pixels []float32, plane, channels int) {
	if channels == 1 {
		copy(planes, pixels)
		return
	}
	for c := range channels {
		to := planes[c*plane:][:len(pixels)/channels]
		for x := range to {
			to[x] = pixels[x*channels+c]
		}
	}
}

// interleave is the inverse of deinterleave.
func interleave(pixels, planes []float32, plane, channels int) {
	if channels == 1 {
		copy(pixels, planes)
		return
	}
	for c := range channels {
		for x, v := range planes[c*plane:][:len(pixels)/channels] {
			pixels[x*channels+c] = v
		}
	}
}
