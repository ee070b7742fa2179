package main

import (
	"errors"
	"image"
	"image/color"

	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/rigid"
)

const (
	width, height = 400, 250
	shades        = 32 // of each colour
	sky           = rock + 1
	far           = 200
)

var (
	camera  = geom.Pose{Position: geom.V(1, 7, 21), Rotation: geom.AxisAngle(geom.V(0, 1, 0), 0.06).Mul(geom.AxisAngle(geom.V(1, 0, 0), -0.15))}
	sun     = geom.V(-0.35, 0.8, 0.55).Unit()
	colours = [][3]int{
		ground: {185, 210, 160}, box: {250, 190, 90}, ball: {220, 60, 50}, link: {90, 90, 100},
		paddle: {90, 160, 220}, rock: {190, 170, 200}, sky: {200, 225, 250},
	}
)

func palette() (p color.Palette) {
	for _, c := range colours {
		for shade := 1; shade <= shades; shade++ {
			level := func(i int) uint8 { return uint8(c[i] * shade / shades) }
			p = append(p, color.RGBA{level(0), level(1), level(2), 255})
		}
	}
	return p
}

// draw casts a ray for each pixel, and from its hit another toward the sun.
func draw(world *rigid.World) (*image.Paletted, error) {
	const pixels = width * height
	objects, rays, seen, shadows := make([]rigid.Object, world.Len()), make([]collide.Ray, pixels), make([]collide.Hit, pixels), make([]collide.Hit, pixels)
	for i := range rays {
		direction := camera.Rotation.Rotate(geom.V(float32(i%width-width/2), float32(height/2-i/width), -width).Unit())
		rays[i] = collide.Ray{Origin: camera.Position, Direction: direction, Length: far}
	}
	if err := errors.Join(world.Get(objects, 0), world.CastRays(seen, rays)); err != nil {
		return nil, err
	}
	for i, hit := range seen {
		rays[i] = collide.Ray{Origin: camera.Position.AddScaled(rays[i].Direction, hit.Distance).AddScaled(hit.Normal, 1e-3), Direction: sun, Length: far}
	}
	if err := world.CastRays(shadows, rays); err != nil {
		return nil, err
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), palette())
	for i, hit := range seen {
		colour, light := int32(sky), float32(1)
		if hit.Object >= 0 {
			if colour, light = objects[hit.Object].Shape, 0.45; shadows[i].Object < 0 {
				light += 0.55 * max(hit.Normal.Dot(sun), 0)
			}
		}
		picture.Pix[i] = uint8(colour*shades + int32(light*(shades-1)))
	}
	return picture, nil
}
