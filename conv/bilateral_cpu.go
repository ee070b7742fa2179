package conv

import (
	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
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
	strip, shares := 2*stripUnit, d.sharesWeights(src.shape)
	if shares { // long rows suit the prefetcher, as long as the pixels and the weights stay in the L2 cache
		strip = floatStrip((2*d.radius+1)*src.channels + d.weightRows())
	}
	// Loading a halo costs little beside the arithmetic, so understate it, which allows lower bands.
	tiles := newTiling(cpu, src.shape, strip*src.channels, d.radius/2, tapCost*d.area())
	parallel.For(tiles.workers, tiles.tasks(), bilateralJob[T]{cpu.ISA, tiles, dst, src, d, border, shares})
}

// A bilateralJob keeps a ring buffer of rows with each channel in a plane of its own, so that a vector holds one
// channel of consecutive pixels.
type bilateralJob[T Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	dst, src checkedImage[T]
	disc
	border Border
	shares bool // pairs of pixels share their weights
}

func (j bilateralJob[T]) Run(_, task int) {
	t, r, channels := j.tiles.tile(task), j.radius, j.src.channels
	width := t.x1 - t.x0
	padded := roundUp(width, kernel.BilateralBlock)
	plane := roundUp(width+2*r+kernel.PlaneSlack, kernel.BilateralBlock) | kernel.BilateralBlock

	window := newRing[float32](2*r+1, channels*plane)
	line, means := scratch.Get[float32](channels*plane), scratch.Get[float32](channels*plane)
	taps, places, space := scratch.Get[int64](j.area()), scratch.Get[int64](j.area()), scratch.Get[float32](j.area())
	defer window.free()
	defer line.Put()
	defer means.Put()
	defer taps.Put()
	defer places.Put()
	defer space.Put()
	clear(window.data) // the padding is filtered too, and stale values there could be slow subnormals
	clear(line.S)

	var shared sharedWeights
	if j.shares {
		shared = newSharedWeights(j.disc, width, plane, channels, isByte[T]())
		defer shared.free()
	}
	weigh := kernel.Bilateral
	if isByte[T]() {
		weigh = kernel.BilateralBytes
	}
	run := roundUp(callTaps/j.area(), kernel.BilateralBlock)
	for y := t.y0 - 2*r; y < t.y1; y++ {
		j.load(window.push(), line.S, t, y+r, plane)
		n, centre := 0, int(window.rows[r])+r
		if j.shares && y >= t.y0-r {
			n = shared.advance(j.isa, taps.S, places.S, &window, y-t.y0)
		}
		if y < t.y0 {
			continue
		}
		if j.shares {
			next, out := mem.Cast[uint8](j.src.part(t, min(y+r+1, j.src.height-1))), mem.Cast[uint8](j.dst.part(t, y))
			kernel.WeightedMeans(j.isa, means.S, window.data, taps.S[:n], shared.rows.S, places.S, padded, centre, plane, channels, next, out, channels*mem.SizeOf[T]())
		} else {
			n = j.neighbours(taps.S, space.S, window.rows)
			for x := 0; x < padded; x += run {
				weigh(j.isa, means.S[x:], window.data[x:], taps.S[:n], space.S, j.scale, min(run, padded-x), centre, plane, channels)
			}
		}
		j.store(j.dst.part(t, y), means.S, line.S, plane)
	}
}

// load fills planes with the tile's part of row y, and its halo.
func (j *bilateralJob[T]) load(planes, temp []float32, t tile, y, plane int) {
	n, channels := t.x1-t.x0+2*j.radius, j.src.channels
	if channels == 1 {
		temp = planes
	}
	loadRow(j.isa, temp[:n*channels], j.src, t.x0-j.radius, y, j.border)
	if j.shrink != 1 {
		vector.Scale(j.isa, j.shrink, temp[:n*channels], temp)
	}
	if channels > 1 {
		kernel.ToPlanes(j.isa, planes, temp, plane, n, channels)
	}
}

// store undoes load.
func (j *bilateralJob[T]) store(dst []T, planes, temp []float32, plane int) {
	if channels := j.dst.channels; channels > 1 {
		kernel.FromPlanes(j.isa, temp, planes, plane, len(dst)/channels, channels)
		planes = temp
	}
	scaleTo(j.isa, dst, planes[:len(dst)], 1/j.shrink)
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
