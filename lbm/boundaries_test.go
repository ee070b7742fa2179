package lbm_test

import (
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// A duct with Slip walls holds a quarter of a periodic flow that is its own mirror image in y and in z.
func TestSlipIsAMirror(t *testing.T) {
	const nx, ny, nz = 18, 4, 3
	kind := func(x, y, z int) lbm.Cell { // with y and z from 1
		switch {
		case x == 0:
			return lbm.Inlet
		case x == nx-1:
			return lbm.Outlet
		case x == 4 && y <= 2 && z == 1, x == 7 && y == ny && z == 2:
			return lbm.Solid
		}
		return lbm.Fluid
	}
	duct := lbm.Config{NX: nx, NY: ny + 2, NZ: nz + 2, Tau: 0.6, Collision: lbm.TRT}
	duct.InletVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{0.05, 0, 0} }
	duct.Cells = paint(duct, func(x, y, z int) lbm.Cell {
		if y == 0 || y > ny || z == 0 || z > nz {
			return lbm.Slip
		}
		return kind(x, y, z)
	})
	whole := duct
	whole.NY, whole.NZ = 2*ny, 2*nz
	whole.Cells = paint(whole, func(x, y, z int) lbm.Cell { return kind(x, min(y+1, 2*ny-y), min(z+1, 2*nz-z)) })
	oracle := open[float64](t, backend.Naive(), whole)
	run(t, oracle, 15)
	wantDensity, wantVelocity := fields(t, oracle, whole)
	wantForce := force(t, oracle, func(_, y, z int) bool { return y < ny && z < nz })

	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		sim := open[float32](t, be, duct)
		run(t, sim, 15)
		density, velocity := fields(t, sim, duct)
		for row := range ny * nz {
			got, want := duct.Index(0, row%ny+1, row/ny+1), whole.Index(0, row%ny, row/ny)
			allNear(t, "the density", density[got:], wantDensity[want:want+nx], 3e-7)
			allNear(t, "the velocity", velocity[3*got:], wantVelocity[3*want:3*(want+nx)], 1e-7)
		}
		allNear(t, "the force", force(t, sim, nil), wantForce, 1e-6)
	})
}

// Linear interpolation is exact for a linear profile, and of second order for a parabola.
func TestShearOverACurvedWall(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		for _, q := range []float64{0.2, 0.85, 0, 0.5, 1}[:testkit.Size(5, 2)] {
			const cells, speed, tau = 5, 0.05, 1.1
			c := lbm.Config{NX: 1, NY: cells + 2, NZ: 1, Tau: tau, Cells: make([]lbm.Cell, cells+2)}
			c.Cells[0], c.Cells[cells+1] = lbm.Solid, lbm.MovingWall
			c.WallVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{speed, 0, 0} }
			c.WallDistance = func(_, _, _ int, _ [3]int) float64 { return q }
			sim := open[float32](t, be, c)
			run(t, sim, 300)
			_, u := fields(t, sim, c)
			gap := max(q, 1.0/64)
			shear := speed / (gap + cells - 0.5)
			for y := 1; y <= cells; y++ {
				near(t, "velocity", float64(u[3*y]), shear*(gap+float64(y-1)), 1e-6)
			}
			floor := force(t, sim, func(_, y, _ int) bool { return y == 0 })
			near(t, "the shear on the floor", floor[0], (tau-0.5)/3*shear, 1e-7)
		}
	})
}

// swing returns the largest relative error of the speed before the absorbing layer, in steps 1000 to 2000 of an empty
// channel that runs along the axis, forward or back.
func swing(t *testing.T, be *backend.Backend, axis, sign, ramp, layer int) (worst float64) {
	const length, speed = 128, 0.05
	size := [3]int{1, 1, 1}
	size[axis] = length
	c := lbm.Config{NX: size[0], NY: size[1], NZ: size[2], Tau: 0.51, InletRamp: ramp, OutletLayer: layer, Cells: make([]lbm.Cell, length)}
	from := func(inlet int) int { return (length-1)*(1-sign)/2 + sign*inlet }
	c.Cells[from(0)], c.Cells[from(length-1)] = lbm.Inlet, lbm.Outlet
	c.InletVelocity = func(_, _, _ float64) (u [3]float64) {
		u[axis] = float64(sign) * speed
		return u
	}
	sim := open[float32](t, be, c)
	for run(t, sim, 1000); sim.Steps() <= 2000; run(t, sim, 25) {
		_, u := fields(t, sim, c)
		for n := 1; n < length-1-layer; n++ {
			worst = max(worst, math.Abs(float64(sign)*float64(u[3*from(n)+axis])/speed-1))
		}
	}
	return worst
}

func TestRampAndLayerStopTheEcho(t *testing.T) {
	t.Parallel()
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		for axis, sign := range []int{1, -1, 1}[:testkit.Size(3, 1)] {
			near(t, "the swing", swing(t, be, axis, sign, 512, 16), 0, 0.002)
		}
	})
	be := backend.Naive()
	neither, ramp, layer, both := swing(t, be, 0, 1, 0, 0), swing(t, be, 0, 1, 512, 0), swing(t, be, 0, 1, 0, 16), swing(t, be, 0, 1, 512, 16)
	t.Logf("the swing is %.2g, with the ramp %.2g, with the layer %.2g, and with both %.2g", neither, ramp, layer, both)
	if neither < 0.5 {
		t.Error("this channel has no echo to stop")
	}
}

// In a closed box, the mass shows what the inlet has let in. A moving wall does not follow the ramp.
func TestRampIsHalfACosine(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		flow := func(_, _, _ float64) [3]float64 { return [3]float64{0.01, 0, 0} }
		c := lbm.Config{NX: 3, NY: 1, NZ: 1, Tau: 1, InletRamp: 3, InletVelocity: flow, WallVelocity: flow}
		c.Cells = []lbm.Cell{lbm.Inlet, lbm.Fluid, lbm.MovingWall}
		sim, want := open[float32](t, be, c), 1.0
		for _, share := range []float64{0.25, 0.75, 1, 1} {
			run(t, sim, 1)
			want += 0.01 * (share - 1)
			near(t, "the density", float64(state(t, sim, c)[1]), want, 2e-7)
		}
	})
}
