package fft

import (
	"slices"

	"github.com/throughput/throughput/internal/dev"
)

// Frequency returns the frequency of bin k of an n-point transform, in the unit of the sampling
// rate. The upper half of the bins, from (n+1)/2 on, are negative, as in NumPy's fftfreq.
func Frequency(k, n int, rate float64) float64 {
	if k > (n-1)/2 {
		k -= n
	}
	return RealFrequency(k, n, rate)
}

// RealFrequency is [Frequency] for the bins of a real transform, none of which is negative.
func RealFrequency(k, n int, rate float64) float64 { return float64(k) * rate / float64(n) }

// Shift rotates the given axes of data, or all of them, so that bin 0 is in the middle, as NumPy's
// fftshift does. The data holds any number of arrays of the shape. Shift works in place on the host.
func Shift[T Float | Complex](data []T, shape []int, axes ...int) error {
	return rotate("fft.Shift", data, shape, axes, func(n int) int { return (n + 1) / 2 })
}

// Unshift undoes [Shift]. The two differ only for odd lengths.
func Unshift[T Float | Complex](data []T, shape []int, axes ...int) error {
	return rotate("fft.Unshift", data, shape, axes, func(n int) int { return n / 2 })
}

// rotate brings element first(n) of each axis to the front.
func rotate[T Float | Complex](op string, data []T, shape, axes []int, first func(n int) int) (err error) {
	c := dev.Begin(dev.NaiveHandle(), op)
	defer c.Recover(&err)
	size, chosen := checkShape(&c, shape, axes)
	if c.OK() && len(data)%size != 0 {
		c.Invalid("data has %d elements, no multiple of the shape's %d", len(data), size)
	}
	if err := c.End(); err != nil {
		return err
	}
	for _, a := range axesOf(shape, chosen) {
		for block := range slices.Chunk(data, a.block()) {
			front, back := block[:first(a.n)*a.inner], block[first(a.n)*a.inner:]
			if len(front) == len(back) {
				for i := range front {
					front[i], back[i] = back[i], front[i]
				}
				continue
			}
			slices.Reverse(front)
			slices.Reverse(back)
			slices.Reverse(block)
		}
	}
	return nil
}
