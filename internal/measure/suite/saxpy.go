package suite

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
)

var saxpy = Kernel{
	Name:      "saxpy",
	About:     "y += a·x on n float32 elements",
	Size:      32 << 20,
	TestSizes: []int{1, 1003, 1<<20 + 7},
	New: func(n int) (Case, error) {
		if err := fits(5 * 4 * float64(n)); err != nil {
			return nil, err
		}
		return &saxpyCase{x: uniform[float32](n, 1), y: uniform[float32](n, 2)}, nil
	},
}

const saxpyAlpha = 0.75

type saxpyCase struct {
	x, y []float32

	on     *backend.Backend
	xs, ys backend.Buffer[float32]
}

func (s *saxpyCase) Cost() Cost {
	n := float64(len(s.x))
	return Cost{Amount: 12 * n / 1e9, Unit: "GB/s", Flops: 2 * n, Bytes: 12 * n, Footprint: int64(8 * n)}
}

func (s *saxpyCase) SetUp(stage *Stage) error {
	s.on, s.xs, s.ys = stage.Backend, upload(stage, s.x), upload(stage, s.y)
	return nil
}

func (s *saxpyCase) Run() error {
	return blas.AxpyOn(s.on, saxpyAlpha, s.xs, s.ys)
}

// Check allows for a product and a sum that are each rounded, perhaps toward zero.
func (s *saxpyCase) Check() error {
	got, err := download(s.ys)
	if err != nil {
		return err
	}
	return checkParts(len(got), func(from, to int) error {
		for i := from; i < to; i++ {
			ax, y := saxpyAlpha*float64(s.x[i]), float64(s.y[i])
			if !near(float64(got[i]), ax+y, 2*eps32*(math.Abs(ax)+math.Abs(y))) {
				return fmt.Errorf("y[%d] is %v, want %v", i, got[i], ax+y)
			}
		}
		return nil
	})
}
