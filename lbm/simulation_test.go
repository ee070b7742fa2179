package lbm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func TestBackendsAgree(t *testing.T) {
	t.Parallel()
	eachStorage(t, func(t *testing.T, half bool) {
		t.Parallel()
		flows := solveCluttered(t, half)
		t.Run("float32", func(t *testing.T) { testBackendsAgree[float32](t, flows) })
		t.Run("float64", func(t *testing.T) { testBackendsAgree[float64](t, flows) })
	})
}

// A solvedFlow has the naive backend's results in float64 after each of solvedSteps.
type solvedFlow struct {
	name           string
	config         lbm.Config
	states, forces [][]float64
}

var solvedSteps = []int{0, 1, 3}

func solveCluttered(t *testing.T, half bool) (flows []solvedFlow) {
	// Rows shorter than a vector, just around each vector's length, and longer than one assembly call.
	sizes := [][3]int{{1, 1, 1}, {2, 3, 2}, {19, 2, 3}, {1, 5, 7}, {6, 1, 4}, {33, 3, 1}}
	if !testing.Short() {
		for nx := 3; nx <= 35; nx++ {
			if !half || nx%8 <= 1 {
				sizes = append(sizes, [3]int{nx, 3, 3})
			}
		}
		sizes = append(sizes, [3]int{4201, 2, 1}, [3]int{300, 8, 2}, [3]int{257, 2, 2}, [3]int{258, 1, 2}, [3]int{515, 2, 1}, [3]int{40, 1, 60})
	}
	for n, size := range sizes {
		for variant, share := range []float64{0, 0.02, 0.3} {
			c := cluttered(size[0], size[1], size[2], share)
			if variant == 1 && size[0] > 4 && n%2 == 0 {
				c = clutteredTunnel(size[0], size[1], size[2], share)
			}
			if (n+variant)%2 == 0 {
				c.Collision = lbm.BGK
			}
			if (n+variant)%3 == 0 {
				c.Smagorinsky = 0.5
			}
			c.HalfStorage = half
			oracle, f := stirred[float64](t, backend.Naive(), c), solvedFlow{name: fmt.Sprintf("%v, variant %d", size, variant), config: c}
			for _, steps := range solvedSteps {
				run(t, oracle, steps)
				f.states, f.forces = append(f.states, state(t, oracle, c)), append(f.forces, force(t, oracle, nil))
			}
			flows = append(flows, f)
		}
	}
	return flows
}

func testBackendsAgree[T lbm.Float](t *testing.T, flows []solvedFlow) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		if be == backend.Naive() && mem.SizeOf[T]() == 8 {
			return // the oracle itself
		}
		for _, f := range flows {
			c := f.config
			rare := (c.HalfStorage || mem.SizeOf[T]() == 8) && (c.Smagorinsky != 0 || c.OutletLayer != 0)
			if rare && testing.Short() && (*dev.Handle)(be).Kind() == dev.Device {
				continue // each is another program to build
			}
			sim := stirred[T](t, be, c)
			for k, steps := range solvedSteps {
				run(t, sim, steps)
				what := fmt.Sprintf("%s, step %d", f.name, sim.Steps())
				allNear(t, what, state(t, sim, c), f.states[k], rounding[T](c))
				allNear(t, what+", force", force(t, sim, nil), f.forces[k], float64(len(c.Cells))*rounding[T](c)/4)
			}
		}
	})
}

func TestSetStateReadsBack(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := lbm.Config{NX: 3, NY: 1, NZ: 1, Tau: 1, Force: [3]float64{0.01}, Cells: []lbm.Cell{0, 0, lbm.Solid}}
		nan := float32(math.NaN())
		sim := open[float32](t, be, c)
		run(t, sim, 1)
		testkit.Check(t, sim.SetState([]float32{1.5, 0.5, nan}, []float32{0.3, 0, 0, 0, -0.1, 0.2, nan, nan, nan}))
		allNear(t, "the state", state(t, sim, c), []float32{1.5, 0.5, 1, 0.3, 0, 0, 0, -0.1, 0.2, 0, 0, 0}, 2e-7)
		if sim.Steps() != 0 {
			t.Errorf("Steps is %d after SetState", sim.Steps())
		}
		for _, where := range testkit.Placements {
			dst := testkit.Place(t, be, where, make([]float32, 9))
			testkit.Check(t, sim.VelocityBuffer(dst))
			near(t, "a velocity in a buffer", float64(testkit.Download(t, dst)[5]), 0.2, 2e-7)
		}
	})
}

func TestDivergence(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		// The speed in step n is (n - 1)·0.05, which first passes 1/√3 in step 13.
		c := lbm.Config{NX: 21, NY: 1, NZ: 1, Tau: 1, Force: [3]float64{0, 0.05, 0}}
		sim := open[float32](t, be, c)
		testkit.Check(t, sim.SetState(nil, nil))
		var diverged *lbm.DivergedError
		err := sim.Run(t.Context(), 30)
		if !errors.As(err, &diverged) || diverged.Step != 13 || !strings.Contains(err.Error(), "weaker Force") {
			t.Fatalf("got %v, want a divergence in step 13 that blames the force", err)
		}
		for _, err := range []error{sim.Density(make([]float32, 21)), sim.Run(t.Context(), 1), sim.Save(io.Discard), sim.WriteVTK(io.Discard)} {
			if !errors.As(err, &diverged) {
				t.Errorf("after diverging: got %v", err)
			}
		}
		testkit.Check(t, sim.SetState(nil, nil))
		run(t, sim, 2)
		near(t, "the speed after a new start", float64(state(t, sim, c)[22]), 0.1, 1e-6)
	})
}

func TestProgressAndCancellation(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var sim *lbm.Simulation[float32]
		var reports []int64
		c := cluttered(9, 2, 2, 0.1)
		c.Progress = func(done, total int64) {
			reports = append(reports, done, total)
			fields(t, sim, c)
			cancel()
		}
		sim = stirred[float32](t, be, c)
		if err := sim.Run(ctx, math.MaxInt); !errors.Is(err, context.Canceled) || sim.Steps() != 1 {
			t.Fatalf("got %v after %d steps", err, sim.Steps())
		}
		run(t, sim, 8)
		if !slices.Equal(reports[:2], []int64{1, math.MaxInt}) || !slices.Equal(reports[len(reports)-2:], []int64{8, 8}) {
			t.Errorf("the reports are %v", reports)
		}

		c.Progress = nil
		whole := stirred[float32](t, be, c)
		run(t, whole, 9)
		allNear(t, "the interrupted run", state(t, sim, c), state(t, whole, c), 0)
	})
}

func TestBadInput(t *testing.T) {
	fast := func(_, _, _ float64) [3]float64 { return [3]float64{0.3, 0.1, 0} }
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for phrase, spoil := range map[string]func(c *lbm.Config){
			"Tau is 0.5;":          func(c *lbm.Config) { c.Tau = 0.5 },
			"above 0.5 in float32": func(c *lbm.Config) { c.Tau = 0.5 + 1e-9 },
			"Tau is NaN":           func(c *lbm.Config) { c.Tau = math.NaN() },
			"at least 1":           func(c *lbm.Config) { c.NZ = 0 },
			"NX·NY·NZ = 2":         func(c *lbm.Config) { c.Cells = make([]lbm.Cell, 3) },
			"Cells holds 9":        func(c *lbm.Config) { c.Cells = []lbm.Cell{0, 9} },
			"InletVelocity is nil": func(c *lbm.Config) { c.Cells = []lbm.Cell{0, lbm.Inlet} },
			"at most 0.3":          func(c *lbm.Config) { c.Cells, c.WallVelocity = []lbm.Cell{0, lbm.MovingWall}, fast },
			"Collision is 2":       func(c *lbm.Config) { c.Collision = 2 },
			"set Collision to TRT": func(c *lbm.Config) { c.Magic = 0.25 },
			"Smagorinsky is -1":    func(c *lbm.Config) { c.Smagorinsky = -1 },
			"InletRamp is -1":      func(c *lbm.Config) { c.InletRamp = -1 },
			"OutletLayer is -1":    func(c *lbm.Config) { c.OutletLayer = -1 },
			"no Outlet cell":       func(c *lbm.Config) { c.OutletLayer = 1 },
			"face one way":         func(c *lbm.Config) { c.Cells, c.OutletLayer = []lbm.Cell{0, lbm.Outlet}, 1 },
			"reaches the inlet": func(c *lbm.Config) {
				*c = clutteredTunnel(5, 1, 1, 0)
				c.OutletLayer = 3
			},
			"WallDistance is NaN": func(c *lbm.Config) {
				c.NX, c.Cells = 3, []lbm.Cell{0, 0, lbm.Solid}
				c.WallDistance = func(_, _, _ int, _ [3]int) float64 { return math.NaN() }
			},
			"Force is [0 +Inf 0]": func(c *lbm.Config) { c.Force[1] = math.Inf(1) },
		} {
			c := lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 0.6}
			spoil(&c)
			_, err := lbm.NewOn[float32](be, c)
			testkit.Invalid(t, err, phrase)
		}
		for _, n := range []int{1290, 2048, math.MaxInt/2 + 1} {
			_, err := lbm.NewOn[float64](be, lbm.Config{NX: n, NY: n, NZ: n, Tau: 1})
			if !errors.Is(err, backend.ErrOutOfMemory) || !strings.Contains(err.Error(), "coarser") {
				t.Errorf("%d³ cells: got %v", n, err)
			}
		}

		c := lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 0.6}
		sim := stirred[float32](t, be, c)
		before := state(t, sim, c)
		testkit.Invalid(t, sim.SetState([]float32{1}, nil), "density has 1", "2 long")
		testkit.Invalid(t, sim.SetState([]float32{1, 0}, nil), "density is 0 at [1 0 0]")
		testkit.Invalid(t, sim.SetState(nil, []float32{0, 0, 0, 0, 0.31, 0}), "velocity is [0 0.31 0]")
		testkit.Invalid(t, sim.Velocity(make([]float32, 2)), "6 long")
		testkit.Invalid(t, sim.Run(t.Context(), -1), "steps is -1")
		allNear(t, "the state after refused calls", state(t, sim, c), before, 0)

		testkit.Check(t, sim.Close())
		_, err := sim.Force(nil)
		for _, err := range []error{err, sim.Run(t.Context(), 1), sim.SetState(nil, nil), sim.Density(nil), sim.Load(nil)} {
			if !errors.Is(err, backend.ErrClosed) {
				t.Errorf("after Close: got %v", err)
			}
		}
	})
}

func TestUnits(t *testing.T) {
	u, err := lbm.NewUnits(lbm.Flow{Length: 0.1, Speed: 2, Viscosity: 1e-3, Density: 1000, Cells: 20})
	testkit.Check(t, err)
	allNear(t, "the units", []float64{u.Reynolds, u.Tau, u.Length, u.Time, u.Velocity, u.Pressure, u.Force},
		[]float64{200, 0.515, 0.005, 1.25e-4, 40, 1.6e6, 40}, 1e-9)

	_, err = lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Cells: 10})
	testkit.Invalid(t, err, "exactly one")
	_, err = lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Reynolds: 10})
	testkit.Invalid(t, err, "Cells is 0")
	_, err = lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Reynolds: 10, Cells: 10, LatticeSpeed: 0.5})
	testkit.Invalid(t, err, "LatticeSpeed is 0.5")
}

func TestPromises(t *testing.T) {
	c := clutteredTunnel(37, 30, testkit.Size(9, 4), 0.05)
	testkit.SameBits(t, func(be *backend.Backend) ([]float32, error) {
		sim := stirred[float32](t, be, c)
		run(t, sim, 3)
		return state(t, sim, c), nil
	})

	sims, density := map[*backend.Backend]*lbm.Simulation[float32]{}, make([]float32, len(c.Cells))
	step := func(be *backend.Backend) error {
		if sims[be] == nil {
			sims[be] = open[float32](t, be, c)
			testkit.Check(t, sims[be].StartAveraging(lbm.AverageOptions{FieldInterval: 1}))
		}
		if err := sims[be].Run(context.Background(), 1); err != nil {
			return err
		}
		return sims[be].Density(density)
	}
	testkit.NoAllocs(t, step)
	testkit.NoGoroutines(t, step)
	testkit.Profiled(t, step)
}

func TestMemoryPerCell(t *testing.T) {
	const n = 128
	for half, want := range map[bool]float64{false: 77, true: 39} {
		c := lbm.Config{NX: n, NY: n, NZ: n, Tau: 1, HalfStorage: half}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		open[float32](t, testkit.CPU(t, backend.Best, 1), c)
		runtime.ReadMemStats(&after)
		near(t, "the bytes for each cell", float64(after.TotalAlloc-before.TotalAlloc)/(n*n*n), want, 2)
	}
}

// The last arrays of 19·484³ values lie past index 2³¹. A plane wave along z is the same in a thin column.
func TestIndicesPast2To31(t *testing.T) {
	if !*long {
		t.Skip("needs -long, and 10 GB")
	}
	const n = 484
	wave := func(side int) []float32 {
		c := lbm.Config{NX: side, NY: side, NZ: n, Tau: 0.7}
		density := make([]float32, side*side*n)
		for i := range density {
			density[i] = 1 + float32(i/(side*side)%7)/100
		}
		sim := open[float32](t, nil, c)
		testkit.Check(t, sim.SetState(density, nil))
		run(t, sim, 3)
		testkit.Check(t, sim.Density(density))
		return density
	}
	column := wave(1)
	for i, got := range wave(n) {
		if math.Abs(float64(got-column[i/(n*n)])) > 1e-6 {
			t.Fatalf("cell %d has density %v, want %v", i, got, column[i/(n*n)])
		}
	}
}

func BenchmarkStep(b *testing.B) {
	const n = 128
	testkit.Bench(b, testkit.Work{Amount: n * n * n, Unit: "GLUP/s"}, func(b *testing.B, be *backend.Backend) func() error {
		sim := stirred[float32](b, be, lbm.Config{NX: n, NY: n, NZ: n, Tau: 0.6})
		return func() error { return sim.Run(context.Background(), 1) }
	})
}

func TestUnitsOutOfRange(t *testing.T) {
	_, err := lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Reynolds: 1e20, Cells: 20})
	testkit.Invalid(t, err, "Tau rounds to 0.5")
	_, err = lbm.NewUnits(lbm.Flow{Length: 1e300, Speed: 1e-300, Reynolds: 1, Cells: 20})
	testkit.Invalid(t, err, "range of float64")
}

func TestClosingNilDoesNothing(t *testing.T) {
	testkit.Check(t, (*lbm.Simulation[float32])(nil).Close())
}
