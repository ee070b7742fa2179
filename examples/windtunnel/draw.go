package main

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/examples/internal/output"
	"github.com/throughput/throughput/lbm"
)

var (
	speeds = output.Ramp{{11, 14, 26, 255}, {22, 74, 150, 255}, {52, 170, 232, 255}, {214, 245, 255, 255}, {244, 128, 44, 255}}
	solid  = color.RGBA{120, 124, 134, 255}
)

// middlePlane returns the velocity in the middle plane of y, on rank 0.
func (t *tunnel) middlePlane() ([]float32, error) {
	c := &t.config
	first, end := t.sim.Planes()
	slab := make([]float32, 3*c.NX*c.NY*(end-first))
	if err := t.sim.Velocity(slab); err != nil {
		return nil, err
	}
	var rows []float32
	for z := range end - first {
		rows = append(rows, slab[3*c.Index(0, c.NY/2, z):][:3*c.NX]...)
	}
	all, err := cluster.Gather(t.world, rows)
	return slices.Concat(all...), err
}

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
			x, z, shade := 1+column/zoom, nz-row/zoom, solid
			if u := velocity[3*(x+c.NX*z):]; t.cell(x, c.NY/2, z) == lbm.Fluid {
				shade = speeds.At(streamColour * math.Sqrt(float64(u[0]*u[0]+u[1]*u[1]+u[2]*u[2])) / t.units.LatticeSpeed)
			}
			picture.SetRGBA(column, row, shade)
		}
	}
	return picture
}
