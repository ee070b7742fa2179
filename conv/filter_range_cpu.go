package conv

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A transform spreads its rounding errors over a whole tile, in proportion to the tile's greatest magnitude. This file
// decides whether that is acceptable.

const (
	// transformError bounds the error of a filter by transforms, relative to its gain times the greatest magnitude.
	// It is over twice the worst that was found among noise, tones, steps and checkerboards, in pixels and weights.
	transformError = 0x1p-19

	// levelError is the most that an integer result may err before it is rounded.
	levelError = 0.25

	// widestRange is the most by which a tile's greatest magnitude may exceed that of any of its windows, in floats.
	widestRange = 32
)

// isModerate reports whether two such factors, and the points of a transform, neither overflow nor underflow a float32.
func isModerate(x float32) bool { return x >= 0x1p-40 && x <= 0x1p40 }

// gainOf returns the greatest magnitude in a spectrum, or a NaN if there is one.
func gainOf(spectrum []complex64) float32 {
	var greatest uint32
	for _, z := range spectrum {
		greatest = max(greatest, math.Float32bits(real(z)*real(z)+imag(z)*imag(z)))
	}
	return float32(math.Sqrt(float64(math.Float32frombits(greatest))))
}

// isAccurate reports whether a pair of tiles may be transformed.
func (j *transformJob[D, S]) isAccurate(pair [2]tile) bool {
	if !isFloat[S]() && !isFloat[D]() && transformError*j.gain*float32(white[S]()) <= levelError {
		return true
	}
	var r magnitudes
	mem.Fill(r.least[:], math.MaxInt32)
	for _, t := range pair {
		if t.x1 > t.x0 {
			j.measure(&r, t)
		}
	}
	for c := range j.src.channels {
		peak, least := math.Float32frombits(uint32(r.greatest[c])), math.Float32frombits(uint32(r.least[c]))
		if peak != 0 && !isModerate(peak) || isFloat[D]() && peak > widestRange*least || !isFloat[D]() && transformError*j.gain*peak > levelError {
			return false
		}
	}
	return true
}

// magnitudes holds the bits of floats, which are in the same order as they.
type magnitudes struct {
	greatest [maxChannels]int32
	least    [maxChannels]int32 // every window holds a magnitude as great as this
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
	block := scratch.Get[float32](2 * n)
	defer block.Put()
	line, peaks := block.S[:n], mem.Cast[int32](block.S[n:])
	for top := t.y0; top < t.y1; top += cellRows {
		clear(peaks)
		for y := top; y < min(top+cellRows, t.y1); y++ {
			loadRow(j.isa, line, j.src, t.x0, y, j.border)
			kernel.RaisePeaks(j.isa, peaks, mem.Cast[int32](line))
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
}
