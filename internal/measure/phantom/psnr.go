package phantom

import "math"

// PSNR returns the peak signal-to-noise ratio between two images of one size, in decibels. It is +Inf if they are equal.
func PSNR(a, b []uint8) float64 {
	var squares float64
	for i := range a {
		difference := float64(a[i]) - float64(b[i])
		squares += difference * difference
	}
	return 10 * math.Log10(255*255*float64(len(a))/squares)
}
