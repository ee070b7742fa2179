package lbm_test

import (
	"encoding/csv"
	"flag"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

var long = flag.Bool("long", false, "run the published flows at full resolution, on the default backend")

// onFastest runs a flow of many steps on the default backend alone; TestBackendsAgree ties the others to it.
func onFastest(t *testing.T) *backend.Backend {
	if testing.Short() {
		t.Skip("too many steps for -short")
	}
	return backend.Default()
}

// Each axis in turn carries the flow, and the next one the walls.
func TestPoiseuille(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		width := testkit.Size(16, 12)
		for axis := range testkit.Size(3, 1) {
			for _, collision := range []lbm.Collision{lbm.BGK, lbm.TRT} {
				const tau, peak = 0.9, 0.05
				viscosity, across := (tau-0.5)/3, (axis+1)%3
				size := [3]int{1, 1, 1}
				size[across] = width + 1 // one solid cell is both walls
				c := lbm.Config{NX: size[0], NY: size[1], NZ: size[2], Tau: tau, Collision: collision}
				c.Force[axis] = 8 * viscosity * peak / float64(width*width)
				c.Cells = append(make([]lbm.Cell, width), lbm.Solid)
				sim := open[float32](t, be, c)
				run(t, sim, 8*width*width)

				tolerance := 0.01
				if collision == lbm.TRT {
					tolerance = 2e-4 // its walls are exact
				}
				_, u := fields(t, sim, c)
				for y := range width {
					at := (float64(y) + 0.5) / float64(width)
					near(t, "velocity", float64(u[3*y+axis]), 4*peak*at*(1-at), tolerance*peak)
				}
				drag, err := sim.Force(nil)
				testkit.Check(t, err)
				weight := c.Force[axis] * float64(width)
				near(t, "the walls' share of the force", drag[axis], weight, 1e-3*weight)
			}
		}
	})
}

// The force changes the speed by far less than its last place in a step. Rounding to the same values each time would
// stall the flow.
func TestWeakForceInHalfStorage(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		const tau, peak = 0.55, 0.05
		width, viscosity := testkit.Size(32, 12), (tau-0.5)/3
		c := lbm.Config{NX: width + 2, NY: 1, NZ: 1, Tau: tau, Collision: lbm.TRT, HalfStorage: true}
		c.Force[1] = 8 * viscosity * peak / float64(width*width)
		c.Cells = append(make([]lbm.Cell, width), lbm.Solid, lbm.Solid)
		sim := open[float32](t, be, c)

		// It starts at nine tenths of the parabola, and the rest decays as exp(-νπ²t/width²).
		u := make([]float32, 3*c.NX)
		for x := range width {
			at := (float64(x) + 0.5) / float64(width)
			u[3*x+1] = float32(0.9 * 4 * peak * at * (1 - at))
		}
		testkit.Check(t, sim.SetState(nil, u))
		start := float64(u[3*(width/2)+1]) / 0.9
		run(t, sim, int(float64(width*width)/(viscosity*math.Pi*math.Pi)))
		_, u = fields(t, sim, c)
		near(t, "the peak", float64(u[3*(width/2)+1]), start*(1-0.1/math.E), 0.015*peak)
	})
}

func TestCouette(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		const width, speed, tau = 6, 0.1, 1.1
		c := lbm.Config{NX: 1, NY: width + 2, NZ: 1, Tau: tau, Cells: make([]lbm.Cell, width+2)}
		c.Cells[0], c.Cells[width+1] = lbm.Solid, lbm.MovingWall
		c.WallVelocity = func(_, y, _ float64) [3]float64 { return [3]float64{0, 0, speed * y / (width + 0.5)} }
		sim := open[float32](t, be, c)
		run(t, sim, 400)
		_, u := fields(t, sim, c)
		for y := 1; y <= width; y++ {
			near(t, "velocity", float64(u[3*y+2]), speed*(float64(y)-0.5)/width, 1e-6)
		}
		lid, err := sim.Force(func(_, y, _ int) bool { return y > 0 })
		testkit.Check(t, err)
		near(t, "the shear on the lid", lid[2], -(tau-0.5)/3*speed/width, 1e-7)
	})
}

// taylorGreen returns the relative error of a decaying vortex on n×n cells. The speed falls as 1/n, so that
// every grid has the same Reynolds number.
func taylorGreen(t *testing.T, be *backend.Backend, n int, half bool) float64 {
	const tau = 0.8
	k, speed, steps := 2*math.Pi/float64(n), 0.4/float64(n), n*n/8
	c := lbm.Config{NX: n, NY: n, NZ: 1, Tau: tau, HalfStorage: half}
	density, velocity := make([]float64, n*n), make([]float64, 3*n*n)
	for i := range density {
		x, y := k*float64(i%n), k*float64(i/n)
		density[i] = 1 - 0.75*speed*speed*(math.Cos(2*x)+math.Cos(2*y))
		velocity[3*i], velocity[3*i+1] = -speed*math.Cos(x)*math.Sin(y), speed*math.Sin(x)*math.Cos(y)
	}
	sim := open[float64](t, be, c)
	testkit.Check(t, sim.SetState(density, velocity))
	run(t, sim, steps)
	_, got := fields(t, sim, c)

	decay := math.Exp(-2 * (tau - 0.5) / 3 * k * k * float64(steps))
	var wrong, whole float64
	for i, u := range velocity {
		wrong += math.Pow(got[i]-decay*u, 2)
		whole += math.Pow(decay*u, 2)
	}
	return math.Sqrt(wrong / whole)
}

func TestTaylorGreenIsSecondOrder(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		n := testkit.Size(16, 8)
		coarse, fine := taylorGreen(t, be, n, false), taylorGreen(t, be, 2*n, false)
		t.Logf("errors %.3g and %.3g, order %.2f", coarse, fine, math.Log2(coarse/fine))
		near(t, "the order", math.Log2(coarse/fine), 2, 0.15)
	})
}

func TestTaylorGreenInHalfStorage(t *testing.T) {
	be, sizes := onFastest(t), []int{16, 32}
	if *long {
		sizes = append(sizes, 64, 128)
	}
	for _, n := range sizes {
		full, half := taylorGreen(t, be, n, false), taylorGreen(t, be, n, true)
		t.Logf("%d cells: error %.3g, and %.3g with HalfStorage", n, full, half)
		near(t, "the error", half, full, 1e-3)
	}
}

func TestMassIsKept(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		c := lbm.Config{NX: 19, NY: 2, NZ: 2, Tau: 0.51}
		sim := stirred[float32](t, be, c)
		mass := func() (sum float64) {
			density, _ := fields(t, sim, c)
			for _, rho := range density {
				sum += float64(rho)
			}
			return sum / float64(len(density))
		}
		before := mass()
		run(t, sim, testkit.Size(10000, 200))
		near(t, "the mean density", mass(), before, testkit.Epsilon[float32]())
	})
}

// In steady shear the stress is (ν + C²·|∂u/∂y|)·∂u/∂y, which pins the constant of the model.
func TestSmagorinskyViscosity(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		const width, speed, tau, constant = 4, 0.1, 0.56, 0.9
		c := lbm.Config{NX: 1, NY: width + 2, NZ: 1, Tau: tau, Smagorinsky: constant, Cells: make([]lbm.Cell, width+2)}
		c.Cells[0], c.Cells[width+1] = lbm.Solid, lbm.MovingWall
		c.WallVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{speed, 0, 0} }
		sim := open[float32](t, be, c)
		run(t, sim, 600)
		floor, err := sim.Force(func(_, y, _ int) bool { return y == 0 })
		testkit.Check(t, err)
		const shear = speed / width
		want := ((tau-0.5)/3 + constant*constant*shear) * shear
		near(t, "the shear on the floor", floor[0], want, 0.01*want)
	})
}

// ghia returns the positions and velocities in one of the tables of Ghia, Ghia and Shin (1982).
func ghia(t *testing.T, name string, reynolds int) (profile [][2]float64) {
	file, err := os.Open(testkit.DataFile(t, name))
	testkit.Check(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	testkit.Check(t, err)
	column := slices.IndexFunc(rows[0], func(title string) bool { return strings.HasSuffix(title, "e"+strconv.Itoa(reynolds)) })
	for _, row := range rows[1:] {
		at, err := strconv.ParseFloat(row[0], 64)
		testkit.Check(t, err)
		value, err := strconv.ParseFloat(row[column], 64)
		testkit.Check(t, err)
		profile = append(profile, [2]float64{at, value})
	}
	return profile
}

func TestLidDrivenCavity(t *testing.T) {
	t.Parallel()
	eachStorage(t, func(t *testing.T, half bool) {
		t.Run("Re=100", func(t *testing.T) { cavity(t, 100, 48, 20, half) })
		t.Run("Re=1000", func(t *testing.T) {
			if !*long {
				t.Skip("needs -long")
			}
			cavity(t, 1000, 160, 60, half)
		})
	})
}

// cavity runs an even number of cells n until the lid has crossed them the given number of times.
func cavity(t *testing.T, reynolds, n, crossings int, half bool) {
	us, vs := ghia(t, "ghia_u.csv", reynolds), ghia(t, "ghia_v.csv", reynolds)
	const lid = 0.1
	units, err := lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Reynolds: float64(reynolds), Cells: float64(n), LatticeSpeed: lid})
	testkit.Check(t, err)
	c := lbm.Config{NX: n + 2, NY: n + 2, NZ: 1, Tau: units.Tau, HalfStorage: half}
	c.WallVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{lid, 0, 0} }
	c.Cells = paint(c, func(x, y, _ int) lbm.Cell {
		switch {
		case x == 0 || x == n+1 || y == 0:
			return lbm.Solid
		case y == n+1:
			return lbm.MovingWall
		}
		return lbm.Fluid
	})
	sim := open[float32](t, onFastest(t), c)
	run(t, sim, int(float64(crossings)/units.Time))
	_, u := fields(t, sim, c)

	worst := 0.0
	compare := func(profile [][2]float64, sample func(along, across int) float32) {
		for _, point := range profile {
			at := point[0]*float64(n) + 0.5
			i, part := int(at), at-math.Floor(at)
			if i >= 1 && i < n { // the table's ends are the walls themselves
				middle := func(i int) float64 { return float64(sample(i, n/2)+sample(i, n/2+1)) / 2 * units.Velocity }
				got := (1-part)*middle(i) + part*middle(i+1)
				worst = max(worst, math.Abs(got-point[1]))
			}
		}
	}
	compare(us, func(y, x int) float32 { return u[3*c.Index(x, y, 0)] })
	compare(vs, func(x, y int) float32 { return u[3*c.Index(x, y, 0)+1] })
	t.Logf("%d×%d cells: off by at most %.4f of the lid's speed", n, n, worst)
	near(t, "the largest difference", worst, 0, 0.02)
}

// The coefficients of the 2D-1 case of Schäfer and Turek (1996): a cylinder in a channel at Re 20.
const cylinderDrag, cylinderLift = 5.5795, 0.010619

func TestCylinderDrag(t *testing.T) {
	t.Parallel()
	diameter := 10
	if *long {
		diameter = 40
	}
	eachStorage(t, func(t *testing.T, half bool) {
		drag, _ := cylinder(t, diameter, half, false)
		near(t, "the drag coefficient", drag, cylinderDrag, 0.03*cylinderDrag)
	})
}

func TestCylinderFromAMesh(t *testing.T) {
	t.Parallel()
	drag, _ := cylinder(t, 10, false, true)
	near(t, "the drag coefficient", drag, cylinderDrag, 0.02*cylinderDrag)
	if *long {
		cylinder(t, 30, false, false)
		cylinder(t, 30, true, true)
		drag, lift := cylinder(t, 30, false, true)
		near(t, "the drag coefficient", drag, cylinderDrag, 0.01*cylinderDrag)
		near(t, "the lift coefficient", lift, cylinderLift, 0.03*cylinderLift)
	}
}

// cylinder returns the coefficients of that case with so many cells across the cylinder, whose wall is curved or a staircase.
func cylinder(t *testing.T, diameter int, half, curved bool) (drag, lift float64) {
	const mean = 0.04
	units, err := lbm.NewUnits(lbm.Flow{Length: 0.1, Speed: 0.2, Viscosity: 1e-3, Cells: float64(diameter), LatticeSpeed: mean})
	testkit.Check(t, err)
	c := lbm.Config{NX: 22*diameter + 2, NY: 41*diameter/10 + 2, NZ: 1, Tau: units.Tau, Collision: lbm.TRT, HalfStorage: half}
	c.InletVelocity = func(_, y, _ float64) [3]float64 {
		across := (y - 0.5) * units.Length / 0.41
		return [3]float64{6 * mean * across * (1 - across), 0, 0}
	}
	corner := -0.2 - units.Length/2
	body, err := lbm.Voxelize(prism(720, 0.05, 1), [3]float64{corner, corner, 0}, units.Length)
	testkit.Check(t, err)
	if curved {
		c.WallDistance = body.Distance
	}
	c.Cells = paint(c, func(x, y, z int) lbm.Cell {
		switch {
		case y == 0 || y == c.NY-1 || body.Contains(x, y, z):
			return lbm.Solid
		case x == 0:
			return lbm.Inlet
		case x == c.NX-1:
			return lbm.Outlet
		}
		return lbm.Fluid
	})
	sim := open[float32](t, onFastest(t), c)
	velocity := make([]float32, 3*len(c.Cells))
	for i := range c.Cells {
		velocity[3*i] = float32(c.InletVelocity(0, float64(i/c.NX), 0)[0])
	}
	testkit.Check(t, sim.SetState(nil, velocity))
	run(t, sim, int(20/units.Time))
	testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{}))
	run(t, sim, 2*int(2/units.Time))

	force, err := sim.MeanForce(body.Contains)
	testkit.Check(t, err)
	scale := units.Force / units.Length * 2 / (0.2 * 0.2 * 0.1) // from newtons for each metre of the cylinder
	drag, lift = force[0]*scale, force[1]*scale
	t.Logf("%d cells across, half %v, curved %v: drag %.4f (%+.2f%%), lift %.6f (%+.1f%%)",
		diameter, half, curved, drag, 100*(drag/cylinderDrag-1), lift, 100*(lift/cylinderLift-1))
	return drag, lift
}
