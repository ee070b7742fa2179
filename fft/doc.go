// Package fft computes discrete Fourier transforms of every length and rank, complex and real, in
// O(n log n).
//
// Make a plan once for a shape, and use it from any number of goroutines:
//
//	plan, err := fft.NewPlan[complex64]([]int{1000}, fft.Options{})
//	...
//	err = plan.Forward(spectrum, signal)
//
// The conventions are NumPy's. Arrays are row-major. Forward computes
//
//	X[k] = Σ x[j]·exp(-2πijk/n)
//
// and Inverse has the opposite sign and divides by n, unless [Options] says otherwise. A slice that
// holds several arrays is a batch. [RealPlan] keeps only the half of a real array's spectrum that is
// not redundant.
//
// The relative L2 error is under 1e-6 in complex64 and 2e-15 in complex128, for up to 2²⁴ points.
// An axis may have up to 2²⁸. Lengths from [NextFast] and [NextFastReal] are the fastest; one with a prime factor
// above 61 takes about five times as long as its neighbours.
//
// For sound and other signals, [RealPlan.ForwardFrames] and [Power] make a spectrogram, and a [Convolver] applies a
// long filter to a stream.
//
// On a device, the Buffer methods and [MultiplyOn] keep a whole convolution in its memory.
package fft
