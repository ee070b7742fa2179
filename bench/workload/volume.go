package workload

import (
	"context"
	"fmt"

	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

func volumeSeries() []Series {
	voxels := func(n int) (int, int, int) { return n, 2 * n, 2 * n }
	return []Series{
		rendering[uint8]("n³ at 2n×2n", volume.Shaded, sizes(2, 257), []int{32, 192}, voxels),
		rendering[int16]("n³ at 2n×2n", volume.Shaded, sparingly(200), []int{96}, voxels),
		rendering[float32]("n³ at 2n×2n", volume.Shaded, sparingly(200), nil, voxels),
		rendering[uint8]("n³ at 2n×2n, maximum", volume.Maximum, sparingly(200), []int{96}, voxels),
		rendering[uint8]("64³ at n×n", volume.Shaded, sparingly(1500), nil, func(n int) (int, int, int) { return 64, n, n }),
	}
}

func rendering[T uint8 | int16 | float32](name string, mode volume.Mode, sizes, usual []int, shape func(n int) (side, width, height int)) Series {
	return Series{
		Kernel: "rc", Name: fmt.Sprintf("rc %T %s", T(0), name), Unit: "Mrays/s", Sizes: sizes, Usual: usual, Tolerance: 0.02,
		build: func(s *Stage, n int) Job {
			side, width, height := shape(n)
			voxels := make([]T, side*side*side)
			for i, v := range phantom.Bytes(side) {
				voxels[i] = T(v)
			}
			scan, err := volume.FromSlice(voxels, side, side, side)
			if !s.ok(err) {
				return Job{}
			}
			v, err := volume.NewOn(s.Backend, scan)
			if !s.keep(v, err) {
				return Job{}
			}
			transfer := volume.Transfer{{Value: 60, R: 0.8, G: 0.3, B: 0.2}, {Value: 220, R: 1, G: 1, B: 0.9, Opacity: 0.8}}
			image, camera, o := put(s, make([]uint8, 4*width*height)), v.Orbit(0.5, 0.35), volume.Options{Mode: mode, Transfer: transfer}
			return Job{
				Amount: float64(width*height) / 1e6,
				run:    func() error { return v.RenderBuffer(context.Background(), image, width, height, camera, o) },
				output: numbers(image),
			}
		},
	}
}
