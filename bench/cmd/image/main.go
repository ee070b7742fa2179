// Command image times packages conv and hist beside OpenCV, Pillow and libraries in Go and, with
// the opencl tag, beside PyTorch, the CPU backend and the device's copy bandwidth. Run it with -h for the flags.
package main

import (
	"math/rand/v2"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/conv"
)

// The size of an 8-megapixel photograph.
const width, height = 3264, 2448

// Rates are in thousands of millions of pixels a second.
const (
	unit       = "Gpx/s"
	gigapixels = width * height / 1e9
)

func main() {
	harness.Main(func(t *harness.Table) error {
		filterRows(t)
		resizeRows(t)
		decodedRows(t)
		countRows(t)
		awkwardCountRows(t)
		goRows(t)
		deviceRows(t)
		return nil
	})
}

func besideOpenCV(work string, target float64) harness.Row {
	return harness.Row{Work: work, Peer: "OpenCV", Where: harness.CPU, Unit: unit, Target: target}
}

// noise returns an image of seeded random levels from 0 to 255.
func noise[T conv.Pixel](width, height, channels int) conv.Image[T] {
	m := conv.Image[T]{Pix: make([]T, width*height*channels), Width: width, Height: height, Channels: channels, Stride: width * channels}
	source := rand.NewPCG(1, 0)
	for i := range m.Pix {
		m.Pix[i] = T(uint8(source.Uint64()))
	}
	return m
}

// scene returns ramps with sharp edges and a little noise, as the bilateral filter meets in a photograph.
func scene[T conv.Pixel](channels int) conv.Image[T] {
	m := noise[T](width, height, channels)
	for i, v := range m.Pix {
		x, y, c := i%m.Stride/channels, i/m.Stride, i%channels
		m.Pix[i] = T((x/3+y/5+40*c)%224 + int(v)/8)
	}
	return m
}

// blank returns an image of zeros that is laid out like m.
func blank[T conv.Pixel](m conv.Image[T]) conv.Image[T] {
	m.Pix = make([]T, len(m.Pix))
	return m
}
