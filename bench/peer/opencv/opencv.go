// Package opencv calls OpenCV's image filters and histogram through its Python module, since the makers' own wheel is
// the build that has Intel's IPP. The images are large enough that Python's share of a call does not show.
package opencv

import (
	_ "embed"
	"time"

	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
)

// Script is a peer for package python. Each of its jobs takes the arguments of [Image], and those of its own.
//
//go:embed opencv.py
var Script string

// Linger is longer than OpenCV's threads spin after a call.
const Linger = 2 * time.Millisecond

// Image returns the arguments for a source without gaps between its rows, and for the most threads that a call uses.
func Image[T uint8 | float32](src conv.Image[T], threads int) []python.Argument {
	return []python.Argument{
		python.Array("pixels", src.Pix), python.Int("width", src.Width), python.Int("height", src.Height), python.Int("threads", threads),
	}
}
