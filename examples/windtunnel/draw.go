package main

import (
	"image"
	"image/color"
	"math"

	"github.com/throughput/throughput/examples/internal/output"
	"github.com/throughput/throughput/lbm"
)

var (
	speeds = output.Ramp{{11, 14, 26, 255}, {22, 74, 150, 255}, {52, 170, 232, 255}, {214, 245, 255, 255}, {244, 128, 44, 255}}
	solid  = color.RGBA{120, 124, 134, 255}
)

// draw paints the speed in the middle plane of y, with z upward and without the absorbing layer. The stream's own speed
// is the palest colour.
func (t *tunnel) draw(velocity []float32) image.Image {
	const leastWidth, streamColour = 800, 0.75
	c := &t.config
	nx, nz := c.NX-2-c.OutletLayer, c.NZ-2
	zoom := leastWidth/nx + 1
	picture := image.NewRGBA(image.Rect(0, 0, zoom*nx, zoom*nz))
	for row := range zoom * nz {
		for column := range zoom * nx {
			cell, shade := c.Index(1+column/zoom, c.NY/2, nz-row/zoom), solid
			if u := velocity[3*cell:]; c.Cells[cell] == lbm.Fluid {
				shade = speeds.At(streamColour * math.Sqrt(float64(u[0]*u[0]+u[1]*u[1]+u[2]*u[2])) / t.units.LatticeSpeed)
			}
			picture.SetRGBA(column, row, shade)
		}
	}
	return picture
}
