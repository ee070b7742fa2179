package selftest

import (
	"context"
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/volume"
)

// The tolerance allows for a sampler's 8-bit weights.
var volumeChecks = []Check{
	{"rc", "shaded 16-bit voxels", agree(0.03, rendering[int16](volume.Shaded))},
	{"rc", "unshaded floats", agree(0.03, rendering[float32](volume.Unshaded))},
	{"rc", "a projection of 16-bit voxels", agree(0.03, rendering[uint16](volume.Maximum))},
}

func rendering[T volume.Voxel](mode volume.Mode) func(*backend.Backend) ([]float32, error) {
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
		pix, o := make([]float32, 4*width*height), volume.Options{Mode: mode, Transfer: volume.Ramp(0, 60000)}
		return pix, errors.Join(v.RenderFloat(context.Background(), pix, width, height, v.Orbit(0.5, 0.35), o), v.Close())
	}
}
