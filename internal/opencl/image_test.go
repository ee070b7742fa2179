//go:build opencl

package opencl_test

import (
	"errors"
	"math"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

const imageSource = `
__constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void centre(__read_only image3d_t cube, RESTRICT(float, out)) {
	SEEK(out);
	out[0] = read_imagef(cube, linear, (float4)(1.0f, 1.0f, 1.0f, 0.0f)).x;
}

__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

__kernel void corner(__read_only image2d_t square, RESTRICT(float, out)) {
	SEEK(out);
	out[0] = read_imagef(square, nearest, (int2)(1, 1)).z;
}
`

func sample(h *dev.Handle, kernel string, m opencl.Image) (float32, error) {
	var out [1]float32
	c := dev.Begin(h, "sample")
	c.CL.Launch(opencl.Build[float32](c.CL, imageSource, kernel), opencl.Grid1(1, 1), m.Arg(), dev.Out(&c, "out", dev.Wrap(out[:])).Arg())
	return out[0], c.End()
}

func checkCentre[T opencl.Texel](t *testing.T, h *dev.Handle, voxels []T, want float64) {
	t.Helper()
	c := dev.Begin(h, "test")
	m := opencl.NewImage3D(c.CL, voxels, 1, 2, 2, 2)
	must(t, c.End())
	if !m.Exists() {
		t.Skipf("the device has no 3-D image of %T", voxels)
	}
	got, err := sample(h, "centre", m)
	must(t, err)
	if math.Abs(float64(got)-want) > 1e-3 {
		t.Errorf("the centre of %T %v reads %v, want %v", voxels, voxels, got, want)
	}
	must(t, m.Close())
	if _, err := sample(h, "centre", m); !errors.Is(err, dev.ErrClosed) {
		t.Errorf("a closed image gave %v", err)
	}
}

func TestImage3DInterpolates(t *testing.T) {
	h := open(t, nil)
	checkCentre(t, h, []uint8{0, 0, 255, 0, 0, 0, 0, 255}, 0.25)
	checkCentre(t, h, []uint16{65535, 0, 0, 0, 0, 0, 0, 0}, 0.125)
	checkCentre(t, h, []int16{0, -32767, 0, 0, 0, -32767, 0, 0}, -0.25)
	checkCentre(t, h, []float32{1, 2, 3, 4, 5, 6, 7, 8}, 4.5)
}

func TestImage2D(t *testing.T) {
	h := open(t, nil)
	c := dev.Begin(h, "test")
	m := opencl.NewImage2D(c.CL, []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 4, 2, 2)
	must(t, c.End())
	if !m.Exists() {
		t.Skip("the device has no images")
	}
	if got, err := sample(h, "corner", m); got != 14 || err != nil {
		t.Errorf("got %v, %v, want 14", got, err)
	}
}

func TestNoImageIsNoError(t *testing.T) {
	for name, shrink := range map[string]func(*opencl.Info){
		"no images": func(info *opencl.Info) { info.Images = false },
		"too deep":  func(info *opencl.Info) { info.MaxImage3D[2] = 1 },
	} {
		c := dev.Begin(open(t, shrink), "test")
		m := opencl.NewImage3D(c.CL, make([]uint8, 8), 1, 2, 2, 2)
		if err := c.End(); m.Exists() || err != nil {
			t.Errorf("%s: got an image (%v) or an error (%v)", name, m.Exists(), err)
		}
	}
}
