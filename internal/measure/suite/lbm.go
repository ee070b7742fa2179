package suite

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/lbm"
)

var lbmKernel = Kernel{
	Name:      "lbm",
	About:     "two D3Q19 steps on n×n×n float32 cells",
	Size:      128,
	TestSizes: []int{2, 11, 37},
	New: func(n int) (Case, error) {
		if err := fits(200 * math.Pow(float64(n), 3)); err != nil {
			return nil, err
		}
		return &lbmCase{n: n}, nil
	},
}

const (
	lbmSteps = 2 // the fast backends have an even and an odd one
	lbmTau   = 0.6

	lbmBytes = 153 // nineteen values read and written, and a byte that says what the cell is
	lbmFlops = 170 // in one collision, by pairs of opposite populations
)

// An lbmCase is a shear wave that is oblique to the grid. It depends on x+y+z alone, so the naive backend gives
// the right answer for each cell from a few layers of the grid.
type lbmCase struct {
	n   int
	sim *lbm.Simulation[float32]
}

func (c *lbmCase) Cost() Cost {
	cells := math.Pow(float64(c.n), 3)
	updates := lbmSteps * cells
	return Cost{Amount: updates / 1e6, Unit: "MLUP/s", Flops: lbmFlops * updates, Bytes: lbmBytes * updates, Footprint: int64(77 * cells)}
}

// lbmStart returns the wave on a grid of n×side×side cells.
func lbmStart[T lbm.Float](on *backend.Backend, n, side int) (*lbm.Simulation[T], error) {
	sim, err := lbm.NewOn[T](on, lbm.Config{NX: n, NY: side, NZ: side, Tau: lbmTau})
	if err != nil {
		return nil, err
	}
	wave := make([]T, n)
	for i := range wave {
		wave[i] = T(float32(0.03 + 0.02*math.Cos(2*math.Pi*float64(i)/float64(n))))
	}
	velocity := make([]T, 3*n*side*side)
	for cell := range n * side * side {
		u := wave[(cell%n+cell/n%side+cell/n/side)%n]
		velocity[3*cell], velocity[3*cell+1] = u, -u
	}
	if err := sim.SetState(nil, velocity); err != nil {
		return nil, errors.Join(err, sim.Close())
	}
	return sim, nil
}

func (c *lbmCase) SetUp(stage *Stage) (err error) {
	if c.sim, err = lbmStart[float32](stage.Backend, c.n, c.n); err == nil {
		stage.keep(c.sim)
	}
	return err
}

func (c *lbmCase) Run() error { return c.sim.Run(context.Background(), lbmSteps) }

// Check uses the middle row of a thin grid, which the grid's edges cannot reach in so few steps.
func (c *lbmCase) Check() error {
	const side = 2*lbmSteps + 1
	n := c.n
	oracle, err := lbmStart[float64](backend.Naive(), n, side)
	if err != nil {
		return err
	}
	got, thin := make([]float32, 3*n*n*n), make([]float64, 3*n*side*side)
	err = errors.Join(oracle.Run(context.Background(), lbmSteps), oracle.Velocity(thin), oracle.Close(), c.sim.Velocity(got))
	if err != nil {
		return err
	}
	middle := thin[3*n*(lbmSteps+side*lbmSteps):]
	return checkParts(len(got), func(from, to int) error {
		for i := from; i < to; i++ {
			u := got[i]
			cell := i / 3
			x := (cell%n + cell/n%n + cell/n/n + 2*lbmSteps*(n-1)) % n
			if want := middle[3*x+i%3]; !near(float64(u), want, 4*eps32) {
				return fmt.Errorf("velocity[%d] is %v, want %v", i, u, want)
			}
		}
		return nil
	})
}
