package conv

import (
	"math"
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	vector "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// maxTransform is the most points in a transform, which bounds a worker's memory at 32 MiB for each channel.
	maxTransform = 1 << 22

	// minTransformWidth fills the widest vectors.
	minTransformWidth = 32

	// A point of a pair of tiles costs as much as pointCost direct products, and stageCost more for each radix-2 stage,
	// with AVX2. Square weights then break even at about 13×13.
	pointCost, stageCost = 80, 12
)

// A transformSize is the columns and rows of a transform, both powers of two.
type transformSize struct{ width, height int }

func (n transformSize) points() int { return n.width * n.height }

// chooseTransform returns the cheapest size, and how many times faster than direct sums it is, or 1 if none is.
func chooseTransform(s shape, w Weights) (best transformSize, speedup float64) {
	if len(w.values) < pointCost {
		return best, 1
	}
	direct := float64(s.rowLen()) * float64(s.height) * float64(len(w.values))
	least := direct
	for height := 1 << bits.Len(uint(w.height-1)); height/2 < s.height+w.height-1 && height <= maxTransform; height *= 2 {
		for width := max(1<<bits.Len(uint(w.width-1)), minTransformWidth); width <= maxTransform/height; width *= 2 {
			tiles := float64(mem.CeilDiv(s.width, width-w.width+1)) * float64(mem.CeilDiv(s.height, height-w.height+1))
			n := width * height
			each := float64(pointCost + stageCost*bits.Len(uint(n-1)))
			if cost := (math.Ceil(tiles/2)*float64(s.channels) + 0.5) * float64(n) * each; cost < least {
				best, least = transformSize{width, height}, cost
			}
		}
	}
	return best, direct / least
}

// filterByTransforms is overlap-save in two dimensions. It reports false, having written nothing, if direct sums are
// cheaper, or are needed for accuracy, or if memory is short.
func filterByTransforms[D, S Pixel](cpu dev.CPU, direct filterJob[D, S]) bool {
	w, src := direct.w, direct.src
	n, speedup := chooseTransform(src.shape, w)
	if speedup <= 1 || !scratch.Fits[complex64](n.points()*(src.channels+6)) {
		return false
	}
	weights, err := newSpectrum(cpu.ISA, n, w)
	defer weights.free()
	if err != nil || !isModerate(weights.gain) {
		return false
	}
	j := transformJob[D, S]{filterJob: direct, size: n, speedup: speedup, spectrum: weights}
	j.keepsAlpha = hasAlpha(src.channels) && slices.Min(w.values) >= 0
	j.grid = tiling{width: src.width, height: src.height, strip: n.width - w.width + 1, band: n.height - w.height + 1}
	j.grid.strips = mem.CeilDiv(src.width, j.grid.strip)
	pairs := mem.CeilDiv(j.grid.tasks(), 2)
	parallel.For(parallel.Workers(cpu.Workers, int64(pairs)*int64(n.points()*src.channels)*pointCost, 4*workGrain), pairs, j)
	return true
}

// A transformJob takes two tiles at a time, as the real and the imaginary parts of a transform for each channel.
type transformJob[D, S Pixel] struct {
	filterJob[D, S]
	grid       tiling
	size       transformSize
	speedup    float64
	spectrum   spectrum
	keepsAlpha bool // exact sums would lift no colour above its alpha
}

func (j transformJob[D, S]) Run(_, task int) {
	pair := [2]tile{j.grid.tile(2 * task)}
	if 2*task+1 < j.grid.tasks() {
		pair[1] = j.grid.tile(2*task + 1)
	}
	if peaks, ok := j.choosePrecision(pair); ok && j.transform(pair, peaks) {
		return
	}
	for _, t := range pair {
		for x := t.x0; x < t.x1; x += j.tiles.strip {
			j.filter(tile{x, min(x+j.tiles.strip, t.x1), t.y0, t.y1})
		}
	}
}

// transform filters a pair of tiles, unless memory is short.
func (j *transformJob[D, S]) transform(pair [2]tile, peaks [maxChannels]float32) bool {
	channels, width, points := j.src.channels, j.size.width, j.size.points()
	pitch, plane := width+kernel.PlaneSlack, 2*(points+kernel.PlaneSlack)
	block := scratch.Get[float32](channels * (plane + 3*pitch))
	defer block.Put()
	data, line, parts := block.S[:channels*plane], block.S[channels*plane:][:channels*pitch], block.S[channels*(plane+pitch):]
	apart := channels * pitch // from a real part's row to the imaginary one's

	for y := range j.size.height {
		for i, t := range pair {
			pixels, n := line, 0
			if channels == 1 {
				pixels = parts[i*apart:]
			}
			if t.x1 > t.x0 && y < t.y1-t.y0+j.w.height-1 {
				n = (t.x1 - t.x0 + j.w.width - 1) * channels
				loadRow(j.isa, pixels[:n], j.src, t.x0-j.w.width/2, t.y0-j.w.height/2+y, j.border)
			}
			if clear(pixels[n : width*channels]); channels > 1 {
				kernel.ToPlanes(j.isa, parts[i*apart:], pixels, pitch, width, channels)
			}
		}
		for c := range channels {
			kernel.FromPlanes(j.isa, data[c*plane+2*y*width:], parts[c*pitch:], apart, width, 2)
		}
	}

	// A colour that is nowhere above its alpha must stay so, whatever the rounding errors of the two.
	alpha, limited := data[(channels-1)*plane:], [maxChannels]bool{}
	for c := 0; c < channels-1 && j.keepsAlpha; c++ {
		limited[c] = true
		for x := 0; x < 2*points && limited[c]; x += callLen {
			limited[c] = kernel.Excess(j.isa, data[c*plane:][x:min(x+callLen, 2*points)], alpha[x:]) == 0
		}
	}
	for c := channels - 1; c >= 0; c-- {
		values := data[c*plane:][:2*points]
		var err error
		if z := mem.Cast[complex64](values); peaks[c] > 0 {
			err = j.spectrum.applyInDouble(z, peaks[c])
		} else {
			err = j.spectrum.apply(z)
		}
		if err != nil {
			return false
		}
		for x := 0; x < len(values) && limited[c]; x += callLen {
			end := min(x+callLen, len(values))
			vector.Zip(j.isa, vector.Min, values[x:end], values[x:end], alpha[x:end], 0)
		}
	}

	for y := range max(pair[0].y1-pair[0].y0, pair[1].y1-pair[1].y0) {
		for c := range channels {
			kernel.ToPlanes(j.isa, parts[c*pitch:], data[c*plane+2*y*width:], apart, j.grid.strip, 2)
		}
		for i, t := range pair {
			if t.y0+y >= t.y1 {
				continue
			}
			out, pixels := j.dst.part(t, t.y0+y), parts[i*apart:]
			if channels > 1 {
				kernel.FromPlanes(j.isa, line, pixels, pitch, t.x1-t.x0, channels)
				pixels = line
			}
			scaleTo(j.isa, out, pixels[:len(out)], 1)
		}
	}
	return true
}
