package volume_test

import (
	"image"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

var (
	modes = []volume.Mode{volume.Shaded, volume.Unshaded, volume.Maximum}
	nan   = float32(math.NaN())
	inf   = float32(math.Inf(1))
)

// scanOf returns the scan whose voxels at gives.
func scanOf[T volume.Voxel](tb testing.TB, nx, ny, nz int, at func(x, y, z int) T) *volume.Scan {
	voxels := make([]T, nx*ny*nz)
	for i := range voxels {
		voxels[i] = at(i%nx, i/nx%ny, i/nx/ny)
	}
	scan, err := volume.FromSlice(voxels, nx, ny, nz)
	testkit.Check(tb, err)
	return scan
}

// ball returns the phantom with each value v stored as scale·v + offset, and with the Slope and Intercept that undo that.
func ball[T volume.Voxel](tb testing.TB, n int, scale, offset float64) *volume.Scan {
	bytes := phantom.Bytes(n)
	scan := scanOf(tb, n, n, n, func(x, y, z int) T { return T(scale*float64(bytes[x+n*(y+n*z)]) + offset) })
	scan.Slope, scan.Intercept = 1/scale, -offset/scale
	return scan
}

func open(tb testing.TB, b *backend.Backend, scan *volume.Scan) *volume.Volume {
	tb.Helper()
	v, err := volume.NewOn(b, scan)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, v.Close()) })
	return v
}

func draw(tb testing.TB, v *volume.Volume, width, height int, camera volume.Camera, o volume.Options) []uint8 {
	tb.Helper()
	dst := image.NewRGBA(image.Rect(0, 0, width, height))
	testkit.Check(tb, v.Render(tb.Context(), dst, camera, o))
	return dst.Pix
}

func drawFloat(tb testing.TB, v *volume.Volume, width, height int, camera volume.Camera, o volume.Options) []float32 {
	tb.Helper()
	dst := make([]float32, 4*width*height)
	testkit.Check(tb, v.RenderFloat(tb.Context(), dst, width, height, camera, o))
	return dst
}

// fromAbove looks down the z axis with parallel rays, with +x to the right and +y up.
func fromAbove(extent float32) volume.Camera {
	return volume.Camera{Position: geom.V(0, 0, 1000), Up: geom.V(0, 1, 0), Extent: extent}
}

func onDevice(b *backend.Backend) bool { return (*dev.Handle)(b).Kind() == dev.Device }

// withoutImages opens the test's device as a small one that has no images.
func withoutImages(t *testing.T, largestBuffer int64) *backend.Backend {
	return testkit.OpenAs(t, func(info *opencl.Info) {
		info.Images, info.MaxAlloc = false, largestBuffer
		info.GPU, info.UnifiedMemory, info.ComputeUnits = true, true, 1
	})
}

// checkLikeNaive holds an image to the stated accuracy.
func checkLikeNaive(t *testing.T, b *backend.Backend, what string, got, want []uint8) {
	t.Helper()
	least := 45.0
	if onDevice(b) && (*dev.Handle)(b).Info().Images {
		least = 40
	}
	if psnr := phantom.PSNR(got, want); psnr < least {
		t.Errorf("%s: %.1f dB from the naive image, want %v", what, psnr, least)
	}
}

func checkWithinALevel(t *testing.T, what string, got, want []uint8) {
	t.Helper()
	for i := range got {
		if max(got[i], want[i])-min(got[i], want[i]) > 1 {
			t.Fatalf("%s: channel %d of pixel %d is %d, want %d", what, i%4, i/4, got[i], want[i])
		}
	}
}

// covered returns the share of pixels that are not clear.
func covered(pix []uint8) float64 {
	n := 0
	for i := 3; i < len(pix); i += 4 {
		n += int(min(1, pix[i]))
	}
	return float64(4*n) / float64(len(pix))
}
