package main

import (
	"image"
	"image/color"
	"math"

	"github.com/throughput/throughput/examples/internal/output"
	"github.com/throughput/throughput/lbm"
)

// The colours of each sense of rotation, from none to the strongest.
var (
	clockwise        = output.Ramp{{11, 14, 26, 255}, {22, 74, 150, 255}, {52, 170, 232, 255}, {214, 245, 255, 255}}
	counterclockwise = output.Ramp{{11, 14, 26, 255}, {150, 36, 52, 255}, {244, 128, 44, 255}, {255, 240, 196, 255}}
	cylinder         = color.RGBA{205, 208, 216, 255}
)

// draw paints the vorticity, in units of the stream's speed over the diameter. It leaves out the last two
// diameters, where the outlet bends the flow.
func draw(c lbm.Config, velocity []float32, stepTime float64) image.Image {
	const vivid = 2.5 // the vorticity at which the colours are three quarters of the way
	at := func(x, y, axis int) float64 { return float64(velocity[3*c.Index(x, (y+c.NY)%c.NY, 0)+axis]) }
	picture := image.NewRGBA(image.Rect(2, 0, c.NX*(length-2)/length, c.NY))
	for y := range c.NY {
		for x := picture.Rect.Min.X; x < picture.Rect.Max.X; x++ {
			curl := (at(x+1, y, 1) - at(x-1, y, 1) - at(x, y+1, 0) + at(x, y-1, 0)) / 2 / stepTime
			shade := cylinder
			if c.Cells[c.Index(x, y, 0)] == lbm.Fluid {
				shade = colour(math.Tanh(curl / vivid))
			}
			picture.SetRGBA(x, c.NY-1-y, shade)
		}
	}
	return picture
}

// colour maps a strength from -1 to 1.
func colour(strength float64) color.RGBA {
	if strength < 0 {
		return clockwise.At(-strength)
	}
	return counterclockwise.At(strength)
}
