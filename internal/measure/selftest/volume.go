package selftest

import (
	"context"
	"errors"
	"image"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/volume"
)

// The tolerance allows for a sampler's 8-bit weights.
var volumeChecks = []Check{
	{"rc", "shaded 16-bit voxels", agree(0.03, rendering[int16](volume.Shaded))},
	{"rc", "unshaded floats", agree(0.03, rendering[float32](volume.Unshaded))},
	{"rc", "a projection of 16-bit voxels", agree(0.03, rendering[uint16](volume.Maximum))},
	{"rc", "a shaded volume, cut open", agree(0.03, rendering[int16](volume.Shaded, corner...))},
	{"rc", "a cut slice", agree(0.03, rendering[uint16](volume.Slice, corner...))},
	{"rc", "an isosurface's depths, and a picked point", agree(0.03, isosurface)},
}

var corner = []volume.Plane{{Point: geom.V(0, 0.3, 0), Normal: geom.V(0.2, 1, 0.1)}, {Point: geom.V(1, 0, 0), Normal: geom.V(1, 0, 0)}}

// isosurface looks at values that rise smoothly away from the camera, so that no ray grazes the surface.
func isosurface(b *backend.Backend) ([]float32, error) {
	const n, width, height = 6, 11, 9
	voxels := make([]float32, n*n*n)
	for i := range voxels {
		voxels[i] = float32(i%n + 8*(n-i/n%n))
	}
	scan, err := volume.FromSlice(voxels, n, n, n)
	if err != nil {
		return nil, err
	}
	v, err := volume.NewOn(b, scan)
	if err != nil {
		return nil, err
	}
	pix, depth := make([]float32, 4*width*height), make([]float32, width*height)
	camera := volume.Camera{Position: geom.V(0, 4, 0), Up: geom.V(0, 0, 1), Extent: 4}
	o := volume.Options{Mode: volume.Isosurface, Level: new(30.0), Depth: backend.Wrap(depth)}
	err = v.RenderFloat(context.Background(), pix, width, height, camera, o)
	hit, pickErr := v.Pick(image.Rect(0, 0, width, height), image.Pt(2, 3), camera, o)
	return append(append(pix, depth...), hit.Point.Y), errors.Join(err, pickErr, v.Close())
}

func rendering[T volume.Voxel](mode volume.Mode, clip ...volume.Plane) func(*backend.Backend) ([]float32, error) {
	return func(b *backend.Backend) ([]float32, error) {
		const nx, ny, nz, width, height = 6, 5, 7, 11, 9
		scan, err := volume.FromSlice(whole[T](nx*ny*nz, 0, 30000, 1), nx, ny, nz)
		if err != nil {
			return nil, err
		}
		v, err := volume.NewOn(b, scan)
		if err != nil {
			return nil, err
		}
		pix, o := make([]float32, 4*width*height), volume.Options{Mode: mode, Clip: clip, Transfer: volume.Ramp(0, 60000)}
		return pix, errors.Join(v.RenderFloat(context.Background(), pix, width, height, v.Orbit(0.5, 0.35), o), v.Close())
	}
}
