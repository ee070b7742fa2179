// Package ospray renders a cube of bytes with Intel's OSPRay, without shading.
package ospray

import (
	"errors"
	"image"
	"math"
	"time"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/volume"
)

// Linger is longer than TBB's idle threads spin.
const Linger = 3 * time.Millisecond

// A View is a volume, a camera and a square frame.
type View struct {
	Version func() string

	handle       uintptr
	render, free func(view uintptr)
	read         func(view uintptr, rgba []uint8)
}

// camera is what the shim takes.
type camera struct {
	position, direction, up geom.Vec3
	degrees                 float32
}

// New sets up n×n×n voxels of unit spacing, as a perspective camera sees them with samples a step apart. The transfer
// function has a point for each level, with no opacity above 1-1/e.
func New(threads int, voxels []uint8, n int, transfer volume.Transfer, c volume.Camera, step float32, pixels int) (*View, error) {
	so, err := native.Open("libpeer_ospray.so")
	if err != nil {
		return nil, err
	}
	var create func(threads int32, voxels []uint8, n int32, colours, densities []float32, c *camera, rate float32, pixels int32) uintptr
	v := new(View)
	err = errors.Join(native.Bind(so, &create, "ospray_new"), native.Bind(so, &v.Version, "ospray_version"),
		native.Bind(so, &v.render, "ospray_render"), native.Bind(so, &v.read, "ospray_read"), native.Bind(so, &v.free, "ospray_free"))
	if err != nil {
		return nil, err
	}
	var colours, densities []float32
	for _, p := range transfer {
		colours = append(colours, p.R, p.G, p.B)
		densities = append(densities, float32(-math.Log1p(-float64(p.Opacity)))) // OSPRay's opacity is an extinction
	}
	eye := &camera{c.Position, c.Target.Sub(c.Position), c.Up, c.FieldOfView * 180 / math.Pi}
	if v.handle = create(int32(threads), voxels, int32(n), colours, densities, eye, 1/step, int32(pixels)); v.handle == 0 {
		return nil, errors.New("OSPRay cannot open its CPU device")
	}
	return v, nil
}

// Render draws a frame.
func (v *View) Render() error {
	v.render(v.handle)
	return nil
}

// Read copies out the last frame.
func (v *View) Read(dst *image.RGBA) { v.read(v.handle, dst.Pix) }

// Close frees the view.
func (v *View) Close() error {
	v.free(v.handle)
	return nil
}
