package main

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/examples/spectrogram/spectra"
	"github.com/throughput/throughput/fft"
)

// chunkValues bounds the results that are held at a time.
const chunkValues = 1 << 20

// draw makes a column for each frame. Where there are more than width, a column shows the loudest of its frames, so
// that no short sound is lost.
func draw(samples []float32, c spectra.Config, width int) (*image.Paletted, error) {
	analyser, err := spectra.New(backend.Default(), c)
	if err != nil {
		return nil, err
	}
	defer analyser.Close()

	// With half a window of silence at each end, frame i is centred on sample i·hop.
	silence := make([]float32, (c.Window+1)/2)
	samples = slices.Concat(silence, samples, silence)
	count, rows := fft.FrameCount(len(samples), c.Window, c.Hop), c.Rows()
	width, chunk := min(width, count), max(chunkValues/rows, 1)
	picture, levels := image.NewPaletted(image.Rect(0, 0, width, rows), heat()), make([]float32, chunk*rows)
	for first := 0; first < count; first += chunk {
		n := min(chunk, count-first)
		if err := analyser.LogPower(backend.Wrap(levels[:n*rows]), backend.Wrap(samples[first*c.Hop:][:(n-1)*c.Hop+c.Window])); err != nil {
			return nil, err
		}
		for f := range n {
			x := int(int64(first+f) * int64(width) / int64(count))
			for row, level := range levels[f*rows:][:rows] {
				pixel := &picture.Pix[(rows-1-row)*picture.Stride+x]
				*pixel = max(*pixel, shade(level))
			}
		}
	}
	return picture, nil
}

var perShade = float32(-math.Log(spectra.Floor) / 255)

// shade is black at the floor, and white for a full-scale tone, whose logarithm is 0.
func shade(logPower float32) uint8 {
	if level := 255.5 + logPower/perShade; level > 0 { // not a NaN
		return uint8(min(level, 255))
	}
	return 0
}

// heat runs from black through red and yellow to white.
func heat() color.Palette {
	palette := make(color.Palette, 256)
	for i := range palette {
		ramp := func(start int) uint8 { return uint8(min(max(3*i-start, 0), 255)) }
		palette[i] = color.RGBA{ramp(0), ramp(255), ramp(510), 255}
	}
	return palette
}
