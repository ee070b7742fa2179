package main

import (
	"context"
	"math"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

func rayCasting(e *harness.Env) (harness.Pair, error) {
	const n, pixels = 48, 96
	voxels := phantom.Bytes(n)
	scan, err := volume.FromSlice(voxels, n, n, n)
	if err != nil {
		return harness.Pair{}, err
	}
	v, err := volume.NewOn(naive, scan)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(v)
	camera, caster := v.Orbit(0.5, 0.35), plainCaster{voxels, n, v.DefaultTransfer(volume.Shaded)}
	got, want := make([]float32, 4*pixels*pixels), make([]float32, 4*pixels*pixels)
	return pair(func() error {
		return v.RenderFloat(context.Background(), got, pixels, pixels, camera, volume.Options{})
	},
		func() { caster.render(want, pixels, camera) }, func() error {
			var gap float64 // the two light the volume a little differently, so only the opacities are compared
			for i := 3; i < len(got); i += 4 {
				gap += math.Abs(float64(got[i]-want[i])) / (pixels * pixels)
			}
			return harness.Near([]float64{gap}, []float64{0}, 0.02)
		}), nil
}

// A plainCaster draws a cube of bytes, with two samples a voxel.
type plainCaster struct {
	voxels   []uint8
	n        int
	transfer volume.Transfer
}

func (c *plainCaster) render(dst []float32, pixels int, camera volume.Camera) {
	forward := camera.Target.Sub(camera.Position).Unit()
	right := forward.Cross(camera.Up).Unit()
	down, perPixel := forward.Cross(right), 2*float32(math.Tan(float64(camera.FieldOfView)/2))/float32(pixels)
	middle := float32(c.n-1) / 2
	for i := range pixels * pixels {
		u, v := float32(2*(i%pixels)+1-pixels)/2, float32(2*(i/pixels)+1-pixels)/2
		direction := forward.AddScaled(right, u*perPixel).AddScaled(down, v*perPixel).Unit()
		*(*[4]float32)(dst[4*i:]) = c.cast(camera.Position.Add(geom.V(middle, middle, middle)), direction)
	}
}

func (c *plainCaster) cast(origin, direction geom.Vec3) [4]float32 {
	const step = 0.5
	enter, exit := float32(0), float32(math.MaxFloat32)
	for _, axis := range [3][2]float32{{origin.X, direction.X}, {origin.Y, direction.Y}, {origin.Z, direction.Z}} {
		low, high := (-0.5-axis[0])/axis[1], (float32(c.n)-0.5-axis[0])/axis[1]
		enter, exit = max(enter, min(low, high)), min(exit, max(low, high))
	}
	var colour geom.Vec3
	clear := float32(1)
	for t := enter + step/2; t < exit && clear > 1.0/512; t += step {
		p := origin.AddScaled(direction, t)
		own, opacity := c.classify(c.sample(p))
		if opacity == 0 {
			continue
		}
		difference := func(d geom.Vec3) float32 { return c.sample(p.Add(d)) - c.sample(p.Sub(d)) }
		gradient := geom.V(difference(geom.V(1, 0, 0)), difference(geom.V(0, 1, 0)), difference(geom.V(0, 0, 1)))
		facing := math.Abs(float64(gradient.Dot(direction) / (gradient.Len() + 1e-6)))
		share := clear * float32(1-math.Pow(float64(1-opacity), step))
		specular := float32(0.25 * math.Pow(facing, 32))
		colour = colour.AddScaled(own.Scale(float32(0.25+0.75*facing)).Add(geom.V(specular, specular, specular)), share)
		clear -= share
	}
	return [4]float32{colour.X, colour.Y, colour.Z, 1 - clear}
}

func (c *plainCaster) classify(value float32) (colour geom.Vec3, opacity float32) {
	for i := 1; i < len(c.transfer) && value > c.transfer[0].Value; i++ {
		if a, b := &c.transfer[i-1], &c.transfer[i]; value < b.Value || i == len(c.transfer)-1 {
			f := min((value-a.Value)/(b.Value-a.Value), 1)
			return geom.V(lerp(a.R, b.R, f), lerp(a.G, b.G, f), lerp(a.B, b.B, f)), lerp(a.Opacity, b.Opacity, f)
		}
	}
	return geom.Vec3{}, 0
}

func (c *plainCaster) sample(p geom.Vec3) float32 {
	split := func(x float32) (int, float32) {
		if x < 0 {
			return 0, 0
		} else if i := int(x); i < c.n-1 {
			return i, x - float32(i)
		}
		return c.n - 2, 1
	}
	x, fx := split(p.X)
	y, fy := split(p.Y)
	z, fz := split(p.Z)
	row := func(at int) float32 { return lerp(float32(c.voxels[at]), float32(c.voxels[at+1]), fx) }
	front := x + c.n*(y+c.n*z)
	back := front + c.n*c.n
	return lerp(lerp(row(front), row(front+c.n), fy), lerp(row(back), row(back+c.n), fy), fz)
}

func lerp(a, b, t float32) float32 { return a + t*(b-a) }
