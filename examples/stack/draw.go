package main

import (
	"image"
	"image/color"
	"math"

	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
)

const (
	width, height = 400, 250
	shades        = 32 // of each material
	far           = 1e9
)

// The materials.
const (
	skyMaterial = iota
	groundMaterial
	ballMaterial
	boxMaterial // and the two after it
)

var (
	camera  = geom.Pose{Position: geom.V(3, 6, 15), Rotation: geom.AxisAngle(geom.V(0, 1, 0), 0.12).Mul(geom.AxisAngle(geom.V(1, 0, 0), -0.22))}
	sun     = geom.V(-0.35, 0.8, 0.55).Unit()
	palette = func() (p color.Palette) {
		for _, material := range [][3]int{{200, 225, 250}, {205, 210, 195}, {220, 60, 50}, {250, 190, 90}, {90, 160, 220}, {110, 200, 150}} {
			for shade := 1; shade <= shades; shade++ {
				level := func(i int) uint8 { return uint8(material[i] * shade / shades) }
				p = append(p, color.RGBA{level(0), level(1), level(2), 255})
			}
		}
		return p
	}()
)

// draw casts a ray for each pixel, and another toward the sun.
func (w *world) draw() *image.Paletted {
	picture := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for i := range picture.Pix {
		ray := camera.Rotation.Rotate(geom.V(float32(i%width-width/2), float32(height/2-i/width), -width).Unit())
		material, light := skyMaterial, float32(1)
		if object, distance, normal := w.cast(camera.Position, ray); object >= 0 {
			material, light = [...]int{ground: groundMaterial, box: boxMaterial + object%3, ball: ballMaterial}[w.objects[object].Shape], 0.45
			if blocker, _, _ := w.cast(camera.Position.AddScaled(ray, distance).AddScaled(normal, 1e-3), sun); blocker < 0 {
				light += 0.55 * max(normal.Dot(sun), 0)
			}
		}
		picture.Pix[i] = uint8(material*shades + int(light*(shades-1)))
	}
	return picture
}

// cast returns the first object that a ray meets, or -1.
func (w *world) cast(from, ray geom.Vec3) (object int, distance float32, normal geom.Vec3) {
	object, distance = -1, far
	for i := range w.objects {
		o := &w.objects[i]
		centre, half := o.Pose.Position.Sub(from), halves[o.Shape]
		along := centre.Dot(ray)
		if aside := centre.Dot(centre) - along*along; aside < half.Dot(half) {
			if d, n := hit(o, from, ray, along, aside); d > 0 && d < distance {
				object, distance, normal = i, d, n
			}
		}
	}
	return object, distance, normal
}

// hit returns how far a ray runs before it enters an object. It passes the centre after along, at a squared distance aside.
func hit(o *collide.Object, from, ray geom.Vec3, along, aside float32) (enter float32, normal geom.Vec3) {
	if o.Shape == ball {
		if aside > ballRadius*ballRadius {
			return far, normal
		}
		enter = along - float32(math.Sqrt(float64(ballRadius*ballRadius-aside)))
		return enter, from.AddScaled(ray, enter).Sub(o.Pose.Position).Unit()
	}
	enter, leave := float32(-far), float32(far)
	slab := func(axis geom.Vec3, half float32) {
		if axis.Dot(ray) > 0 {
			axis = axis.Neg()
		}
		above, speed := from.Sub(o.Pose.Position).Dot(axis), -axis.Dot(ray)
		if d := (above - half) / speed; d > enter {
			enter, normal = d, axis
		}
		leave = min(leave, (above+half)/speed)
	}
	x, y, z := o.Pose.Rotation.Axes()
	slab(x, halves[o.Shape].X)
	slab(y, halves[o.Shape].Y)
	slab(z, halves[o.Shape].Z)
	if enter > leave {
		return far, normal
	}
	return enter, normal
}
