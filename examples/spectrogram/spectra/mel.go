package spectra

import (
	"math"

	"github.com/throughput/throughput/fft"
)

// The mel scale is HTK's.
func mel(hertz float64) float64 { return 2595 * math.Log10(1+hertz/700) }
func hertz(mel float64) float64 { return 700 * (math.Pow(10, mel/2595) - 1) }

// Filters returns a row of weights for each band, with one for each bin. They are triangles of height 1 that are evenly
// spaced in mels, up to half the rate. Each side reaches at least a bin, so that no band is empty.
func (c Config) Filters() []float32 {
	bins, spacing := c.Window/2+1, fft.RealFrequency(1, c.Window, c.Rate)
	corner := func(i int) float64 { return hertz(mel(c.Rate/2) * float64(i) / float64(c.Bands+1)) }
	weights := make([]float32, c.Bands*bins)
	for band := range c.Bands {
		peak := corner(band + 1)
		below, above := max(peak-corner(band), spacing), max(corner(band+2)-peak, spacing)
		for k := range bins {
			offset := float64(k)*spacing - peak
			weights[band*bins+k] = float32(max(min(1+offset/below, 1-offset/above), 0))
		}
	}
	return weights
}

// Hann returns the periodic Hann window, scaled so that a tone's bin holds its amplitude.
func (c Config) Hann() []float32 {
	weights := make([]float32, c.Window)
	for i := range weights {
		weights[i] = float32((2 - 2*math.Cos(2*math.Pi*float64(i)/float64(c.Window))) / float64(c.Window))
	}
	return weights
}
