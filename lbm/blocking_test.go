package lbm_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// outcome runs a flow in calls of the given lengths, and returns its checkpoint and mean force.
func outcome(t *testing.T, be *backend.Backend, c lbm.Config, prepare func(*lbm.Simulation[float32]), lengths ...int) ([]byte, []float64) {
	sim := open[float32](t, be, c)
	prepare(sim)
	stir(t, sim, c)
	testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{}))
	for _, steps := range lengths {
		run(t, sim, steps)
	}
	return save(t, sim), meanForce(t, sim, nil)
}

func TestBlockingGivesTheBitsOfSingleSteps(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, be *backend.Backend) {
		random := testkit.Rand(t)
		for n := range testkit.Size(24, 6) {
			tiles, depth, masks := 1+random.IntN(3), 2+random.IntN(3), n%3 == 2
			size := [3]int{3 + random.IntN(32), 2*depth*tiles + random.IntN(4), []int{1, 2, 5}[random.IntN(3)]}
			if size[2] == 1 && n%2 == 0 {
				size[1], size[2] = 1, size[1]
			}
			c := cluttered(size[0], size[1], size[2], 0.1)
			if n%3 == 1 && size[0] > 5 {
				c = clutteredTunnel(size[0], size[1], size[2], 0.1)
			}
			c.HalfStorage, c.InletRamp = n%4 == 1 || n%4 == 2, 9
			first, second := 1+random.IntN(4), 1+random.IntN(4*depth)

			plain := func(sim *lbm.Simulation[float32]) {
				if masks {
					sim.UseMasks()
				}
			}
			blocked := func(sim *lbm.Simulation[float32]) {
				plain(sim)
				sim.UseTiles(tiles, depth)
			}
			got, gotForce := outcome(t, be, c, blocked, first, second)
			want, wantForce := outcome(t, be, c, plain, slices.Repeat([]int{1}, first+second)...)
			if !bytes.Equal(got, want) || !slices.Equal(gotForce, wantForce) {
				t.Fatalf("case %d: %v in %d tiles of depth %d differs after %d and %d steps", n, size, tiles, depth, first, second)
			}
		}
	})
}

func TestBlockingAsChosen(t *testing.T) {
	if testing.Short() {
		t.Skip("too many cells for -short")
	}
	be := testkit.CPU(t, backend.Best, 2)
	for _, c := range []lbm.Config{clutteredTunnel(70, 67, 19, 0.002), clutteredTunnel(300, 251, 1, 0.002)} {
		check := func(sim *lbm.Simulation[float32]) {
			if tiles, _ := sim.Tiling(2); tiles == 0 {
				t.Skip("the grid fits this processor's L2 caches")
			}
		}
		got, _ := outcome(t, be, c, check, 21)
		if want, _ := outcome(t, be, c, check, slices.Repeat([]int{1}, 21)...); !bytes.Equal(got, want) {
			t.Errorf("%d×%d×%d differs from single steps", c.NX, c.NY, c.NZ)
		}
	}
}

func TestBlockingFindsTheFirstDivergence(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, be *backend.Backend) {
		// The speed in step n is (n - 1)·0.05, which first passes 1/√3 in step 13.
		sim := open[float32](t, be, lbm.Config{NX: 17, NY: 12, NZ: 3, Tau: 1, Force: [3]float64{0, 0.05, 0}})
		sim.UseTiles(2, 3)
		testkit.Check(t, sim.SetState(nil, nil))
		err := sim.Run(t.Context(), 20)
		if diverged, ok := errors.AsType[*lbm.DivergedError](err); !ok || diverged.Step != 13 || sim.Steps() != 12 {
			t.Fatalf("got %v after %d steps, want a divergence in step 13", err, sim.Steps())
		}
	})
}
