// Package cufft holds the script that calls cuFFT through CuPy.
package cufft

import _ "embed"

// Script is a peer for package python. Its job fft(x, shape) transforms each array of that shape in x, real or complex.
//
//go:embed cufft.py
var Script string
