package lbm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// everywhere runs a test of many steps on each backend that is quick enough.
func everywhere(t *testing.T, test func(t *testing.T, be *backend.Backend)) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		if testkit.Simulated(be) {
			t.Skip("too many steps for a simulated device")
		}
		test(t, be)
	})
}

func eachStorage(t *testing.T, test func(t *testing.T, half bool)) {
	t.Run("full", func(t *testing.T) { test(t, false) })
	t.Run("half", func(t *testing.T) { test(t, true) })
}

// rounding returns how far two backends may differ after a few steps of a stirred flow. Its populations are below 2⁻⁵,
// so half storage keeps them to 2⁻¹⁶, and several may round differently.
func rounding[T lbm.Float](c lbm.Config) float64 {
	if c.HalfStorage {
		return 8 * 0x1p-16
	}
	return 4 * testkit.Epsilon[T]()
}

func open[T lbm.Float](t testing.TB, be *backend.Backend, c lbm.Config) *lbm.Simulation[T] {
	t.Helper()
	testkit.NeedType[T](t, be)
	sim, err := lbm.NewOn[T](be, c)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, sim.Close()) })
	return sim
}

// stirred returns a simulation whose every cell has its own density and velocity, the same in both precisions.
func stirred[T lbm.Float](t testing.TB, be *backend.Backend, c lbm.Config) *lbm.Simulation[T] {
	t.Helper()
	sim := open[T](t, be, c)
	stir(t, sim, c)
	return sim
}

func stir[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], c lbm.Config) {
	t.Helper()
	random, cells := rand.New(rand.NewPCG(1, 2)), c.NX*c.NY*c.NZ
	density, velocity := make([]T, cells), make([]T, 3*cells)
	for i := range velocity {
		density[i/3], velocity[i] = T(1+random.Float32()/50), T(random.Float32()/20-0.02)
	}
	testkit.Check(t, sim.SetState(density, velocity))
}

func run[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], steps int) {
	t.Helper()
	testkit.Check(t, sim.Run(t.Context(), steps))
}

func fields[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], c lbm.Config) (density, velocity []T) {
	t.Helper()
	density, velocity = make([]T, c.NX*c.NY*c.NZ), make([]T, 3*c.NX*c.NY*c.NZ)
	testkit.Check(t, sim.Density(density))
	testkit.Check(t, sim.Velocity(velocity))
	return density, velocity
}

// state returns both fields as one slice.
func state[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], c lbm.Config) []T {
	t.Helper()
	density, velocity := fields(t, sim, c)
	return append(density, velocity...)
}

func paint(c lbm.Config, kind func(x, y, z int) lbm.Cell) []lbm.Cell {
	cells := make([]lbm.Cell, c.NX*c.NY*c.NZ)
	for i := range cells {
		cells[i] = kind(i%c.NX, i/c.NX%c.NY, i/c.NX/c.NY)
	}
	return cells
}

// cluttered returns a flow that uses every feature, with the given share of its cells boundaries of any kind.
func cluttered(nx, ny, nz int, share float64) lbm.Config {
	random := rand.New(rand.NewPCG(uint64(nx), uint64(ny*nz)))
	c := lbm.Config{NX: nx, NY: ny, NZ: nz, Tau: 0.7, Collision: lbm.TRT, Force: [3]float64{1e-3, -2e-3, 5e-4}}
	c.WallVelocity = func(x, y, z float64) [3]float64 {
		return [3]float64{math.Sin(x) / 50, math.Cos(y) / 50, math.Sin(z) / 50}
	}
	c.InletVelocity = func(x, y, z float64) [3]float64 { return [3]float64{0.02, math.Sin(x+y+z) / 100, 0} }
	c.Cells = paint(c, func(_, _, _ int) lbm.Cell {
		if random.Float64() < share {
			return lbm.Solid + lbm.Cell(random.IntN(5))
		}
		return lbm.Fluid
	})
	c.InletRamp = 3
	c.WallDistance = func(x, y, z int, step [3]int) float64 { return float64(2+(x+3*y+5*z+step[0]+2*step[1]+3)%9) / 10 }
	return c
}

// clutteredTunnel is such a flow between an inlet and an outlet with an absorbing layer, along a Slip wall.
func clutteredTunnel(nx, ny, nz int, share float64) lbm.Config {
	c := cluttered(nx, ny, nz, share)
	c.OutletLayer = nx / 3
	c.Cells = paint(c, func(x, y, z int) lbm.Cell {
		switch kind := c.Cells[c.Index(x, y, z)]; {
		case y == 0 && ny > 1:
			return lbm.Slip
		case x == 0:
			return lbm.Inlet
		case x == nx-1:
			return lbm.Outlet
		case kind != lbm.Inlet && kind != lbm.Outlet:
			return kind
		}
		return lbm.Solid
	})
	return c
}

func force[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], body func(x, y, z int) bool) []float64 {
	t.Helper()
	f, err := sim.Force(body)
	testkit.Check(t, err)
	return f[:]
}

func meanForce[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], body func(x, y, z int) bool) []float64 {
	t.Helper()
	f, err := sim.MeanForce(body)
	testkit.Check(t, err)
	return f[:]
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v within %.3g", what, got, want, tolerance)
	}
}

func allNear[A, B lbm.Float](t *testing.T, what string, got []A, want []B, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
			t.Fatalf("%s: element %d is %v, want %v within %.3g", what, i, got[i], want[i], tolerance)
		}
	}
}
