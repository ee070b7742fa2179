package lbm_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func TestMasksAgreeWithNaive(t *testing.T) {
	t.Parallel()

	// Rows around each vector's length, flat grids, several bands with a short last one, and the longest row.
	sizes := [][3]int{{8, 3, 2}, {15, 1, 4}, {16, 5, 1}, {17, 2, 3}, {33, 3, 3}, {300, 15, 2}}
	if !testing.Short() {
		sizes = append(sizes, [3]int{70, 61, 3}, [3]int{2048, 5, 2})
	}
	for n, size := range sizes {
		c := cluttered(size[0], size[1], size[2], []float64{0.1, 0.5}[n%2])
		if n%3 == 0 {
			c.Smagorinsky = 0.5
		}
		c.HalfStorage = n%4 > 1
		oracle, want := stirred[float64](t, backend.Naive(), c), [][]float64(nil)
		for _, steps := range maskedSteps {
			run(t, oracle, steps)
			want = append(want, state(t, oracle, c))
		}
		for _, isa := range []backend.ISA{backend.Portable, backend.Best} {
			checkMasks[float32](t, isa, c, want)
			checkMasks[float64](t, isa, c, want)
		}
	}
}

var maskedSteps = []int{1, 1, 3}

func checkMasks[T lbm.Float](t *testing.T, isa backend.ISA, c lbm.Config, want [][]float64) {
	sim := open[T](t, testkit.CPU(t, isa, 3), c)
	sim.UseMasks()
	stir(t, sim, c)
	for k, steps := range maskedSteps {
		run(t, sim, steps)
		what := fmt.Sprintf("%d×%d×%d in %T on %v, step %d", c.NX, c.NY, c.NZ, T(0), isa, sim.Steps())
		allNear(t, what, state(t, sim, c), want[k], rounding[T](c))
	}
}

func TestMasksReportDivergence(t *testing.T) {
	// The speed in step n is about (n - 1)·0.2, which first passes 1/√3 in step 4: one of those that use the masks.
	c := lbm.Config{NX: 21, NY: 1, NZ: 1, Tau: 1, Force: [3]float64{0, 0.2, 0}, Cells: make([]lbm.Cell, 21)}
	c.Cells[0], c.Cells[20] = lbm.Solid, lbm.Solid
	sim := open[float32](t, testkit.CPU(t, backend.Best, 1), c)
	sim.UseMasks()
	testkit.Check(t, sim.SetState(nil, nil))
	err := sim.Run(t.Context(), 30)
	if diverged, ok := errors.AsType[*lbm.DivergedError](err); !ok || diverged.Step != 4 {
		t.Fatalf("got %v, want a divergence in step 4", err)
	}
}
