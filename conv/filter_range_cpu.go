package conv

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A transform spreads its rounding errors over a whole tile, in proportion to the tile's greatest magnitude. This file
// decides in which precision that is acceptable, if in any.

const (
	// These bound the error of a filter by transforms, relative to its gain times the greatest magnitude. In float32
	// that is over twice the worst that was found among noise, tones, steps and checkerboards, in pixels and weights.
	singleError, doubleError = 0x1p-19, 0x1p-48

	// levelError is the most that an integer result may err before it is rounded.
	levelError = 0.25

	// These are the most by which a tile's greatest magnitude may exceed that of any of its windows, for float results.
	singleRange, doubleRange = 32, 0x1p22

	// doubleCost is the cost of a channel in float64, beside one in float32.
	doubleCost = 2.5
)

// isModerate reports whether two such factors, and the points of a transform, neither overflow nor underflow a float32.
func isModerate(x float32) bool { return x >= 0x1p-40 && x <= 0x1p40 }

// choosePrecision reports whether to transform a pair of tiles. It returns the greatest magnitude of each channel that
// needs float64, and 0 for the others.
func (j *transformJob[D, S]) choosePrecision(pair [2]tile) (peaks [maxChannels]float32, ok bool) {
	gain := j.spectrum.gain
	if !isFloat[S]() && !isFloat[D]() && singleError*gain*float32(white[S]()) <= levelError {
		return peaks, true
	}
	var r magnitudes
	mem.Fill(r.least[:], math.MaxInt32)
	mem.Fill(r.nonzero[:], math.MaxInt32)
	for _, t := range pair {
		if t.x1 > t.x0 {
			j.measure(&r, t)
		}
	}
	float := func(bits int32) float32 { return math.Float32frombits(uint32(bits)) }
	cost := 0.0
	for c := range j.src.channels {
		peak := float(r.greatest[c])
		single, double := singleError*gain*peak <= levelError, doubleError*gain*peak <= levelError
		if isFloat[D]() { // only float64 can tell a window of zeros from any other
			single, double = peak <= singleRange*float(r.least[c]), peak <= doubleRange*float(max(r.least[c], r.nonzero[c]))
		}
		switch {
		case peak != 0 && !isModerate(peak) || !single && !double:
			return peaks, false
		case single:
			cost++
		default:
			cost, peaks[c] = cost+doubleCost, peak
		}
	}
	return peaks, cost <= j.speedup*float64(j.src.channels)
}

// magnitudes holds the bits of floats, which are in the same order as they.
type magnitudes struct {
	greatest [maxChannels]int32
	least    [maxChannels]int32 // every window holds a magnitude as great as this
	nonzero  [maxChannels]int32 // is below every magnitude but 0
}

// measure takes in the pixels that a tile's windows cover. It cuts them into cells so small that each window holds a
// whole one.
func (j *transformJob[D, S]) measure(r *magnitudes, t tile) {
	width, height, channels := j.w.width, j.w.height, j.src.channels
	t = tile{t.x0 - width/2, t.x1 + (width-1)/2, t.y0 - height/2, t.y1 + (height-1)/2}
	if j.border == Zero { // only half of a window may lie in the image
		t = tile{max(t.x0, 0), min(t.x1, j.src.width), max(t.y0, 0), min(t.y1, j.src.height)}
		width, height = min((width+1)/2, t.x1-t.x0), min((height+1)/2, t.y1-t.y0)
	}
	n, cellLen, cellRows := (t.x1-t.x0)*channels, (width+1)/2*channels, (height+1)/2
	block := scratch.Get[float32](3 * n)
	defer block.Put()
	line, peaks, floors := block.S[:n], mem.Cast[int32](block.S[n:2*n]), mem.Cast[int32](block.S[2*n:])
	mem.Fill(floors, math.MaxInt32)
	for top := t.y0; top < t.y1; top += cellRows {
		clear(peaks)
		for y := top; y < min(top+cellRows, t.y1); y++ {
			loadRow(j.isa, line, j.src, t.x0, y, j.border)
			kernel.WidenRanges(j.isa, peaks, floors, mem.Cast[int32](line))
		}
		for x := 0; x < n; x += cellLen {
			cell := peaks[x:min(x+cellLen, n)]
			for c := range channels {
				var peak int32
				for i := c; i < len(cell); i += channels {
					peak = max(peak, cell[i])
				}
				if r.greatest[c] = max(r.greatest[c], peak); len(cell) == cellLen && top+cellRows <= t.y1 {
					r.least[c] = min(r.least[c], peak)
				}
			}
		}
	}
	for c := range channels {
		for i := c; i < n; i += channels {
			r.nonzero[c] = min(r.nonzero[c], floors[i])
		}
	}
}
