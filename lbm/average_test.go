package lbm_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func meanFields[T lbm.Float](t testing.TB, sim *lbm.Simulation[T], c lbm.Config) (density, velocity []T) {
	t.Helper()
	density, velocity = make([]T, c.NX*c.NY*c.NZ), make([]T, 3*c.NX*c.NY*c.NZ)
	testkit.Check(t, errors.Join(sim.MeanDensity(density), sim.MeanVelocity(velocity)))
	return density, velocity
}

func addTo[T lbm.Float](sums []float64, values []T, weight float64) {
	for i, v := range values {
		sums[i] += weight * float64(v)
	}
}

// Force works out what was sent from the state afterwards, and MeanForce reads it during the step.
func TestMeansAreThoseOfSingleSteps(t *testing.T) {
	left := func(x, _, _ int) bool { return x < 9 }
	eachStorage(t, func(t *testing.T, half bool) {
		testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
			const steps, interval = 10, 3
			c := clutteredTunnel(22, 5, 3, 0.1)
			c.HalfStorage = half
			sim, single := stirred[float32](t, be, c), stirred[float32](t, be, c)
			testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: 1}))
			run(t, sim, 1)
			run(t, single, 1)
			testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: interval}))
			run(t, sim, 4)
			run(t, sim, steps-4)

			all, part, flow := make([]float64, 3), make([]float64, 3), make([]float64, 4*len(c.Cells))
			for step := 1; step <= steps; step++ {
				run(t, single, 1)
				addTo(all, force(t, single, nil), 1.0/steps)
				addTo(part, force(t, single, left), 1.0/steps)
				if step%interval == 0 {
					addTo(flow, state(t, single, c), 1/float64(steps/interval))
				}
			}
			allNear(t, "the state", state(t, sim, c), state(t, single, c), 0)
			allNear(t, "the force", meanForce(t, sim, nil), all, rounding[float32](c))
			allNear(t, "the force on a part", meanForce(t, sim, left), part, rounding[float32](c))
			density, velocity := meanFields(t, sim, c)
			allNear(t, "the fields", append(density, velocity...), flow, 2*testkit.Epsilon[float32]())
		})
	})
}

// A plain sum in float32 would be off by a thousand times as much.
func TestLongMeansKeepTheirDigits(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		c := lbm.Config{NX: 1, NY: 3, NZ: 1, Tau: 1, Force: [3]float64{0.003}, Cells: []lbm.Cell{0, 0, lbm.Solid}}
		sim := open[float32](t, be, c)
		run(t, sim, 100)
		testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{}))
		run(t, sim, testkit.Size(10000, 500))
		near(t, "the drag", meanForce(t, sim, nil)[0], force(t, sim, nil)[0], 0.006*2*testkit.Epsilon[float32]())
	})
}

func TestMeansNeedSteps(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		sim := open[float32](t, be, lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 1})
		none := func() {
			t.Helper()
			_, err := sim.MeanForce(nil)
			testkit.Invalid(t, err, "StartAveraging")
			testkit.Invalid(t, sim.MeanDensity(make([]float32, 2)), "FieldInterval")
		}
		run(t, sim, 1)
		none()
		testkit.Invalid(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: -1}), "FieldInterval is -1")
		for _, err := range []func() error{
			func() error { return sim.SetState(nil, nil) }, func() error { return sim.Load(bytes.NewReader(save(t, sim))) },
		} {
			testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: 2}))
			none()
			run(t, sim, 2)
			allNear(t, "the force without walls", meanForce(t, sim, nil), []float64{0, 0, 0}, 0)
			testkit.Invalid(t, sim.MeanVelocity(make([]float32, 2)), "6 long")
			testkit.Check(t, err())
			run(t, sim, 2)
			none()
		}
	})
}

// Collision, streaming and half-way bounce-back all keep the sum of the momentum with the sign (-1)^(x+step).
// Nothing damps that mode, and it grows where the stream meets the sphere, even after a smooth start.
func TestAlternatingForce(t *testing.T) {
	t.Parallel()
	const speed, diameter = 0.05, 8.0
	be := onFastest(t)
	outside := func(x, y, z int) float64 {
		return math.Hypot(math.Hypot(float64(x)-14, float64(y)-9.7), float64(z)-9.6) - diameter/2
	}
	c := lbm.Config{NX: 48, NY: 20, NZ: 20, Tau: 0.5 + 3*speed*diameter/1e4, Smagorinsky: 0.1}
	c.Cells = paint(c, func(x, y, z int) lbm.Cell {
		if outside(x, y, z) < 0 {
			return lbm.Solid
		}
		return lbm.Fluid
	})
	closed := stirred[float64](t, be, c)
	staggered := func() (sum float64) {
		density, u := fields(t, closed, c)
		for i, rho := range density {
			sum += float64(1-(int64(i)+closed.Steps())%2*2) * rho * u[3*i]
		}
		return sum
	}
	before := staggered()
	run(t, closed, 101)
	near(t, "the staggered momentum", staggered(), before, 1e-9*math.Abs(before))

	for row := range c.NY * c.NZ {
		c.Cells[row*c.NX], c.Cells[row*c.NX+c.NX-1] = lbm.Inlet, lbm.Outlet
	}
	c.InletRamp, c.OutletLayer, c.InletVelocity = 200, 8, func(_, _, _ float64) [3]float64 { return [3]float64{speed, 0, 0} }
	drag := func() (mean, swing float64) {
		const unit = 0.5 * speed * speed * math.Pi * diameter * diameter / 4
		sim := open[float32](t, be, c)
		run(t, sim, 4500) // the mode grows from rounding errors, so its start varies between backends
		testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{}))
		run(t, sim, 99)
		odd := force(t, sim, nil)[0] / unit
		run(t, sim, 1)
		even, mean := force(t, sim, nil)[0]/unit, meanForce(t, sim, nil)[0]/unit
		near(t, "the mean", mean, (odd+even)/2, 0.1*mean)
		return mean, math.Abs(odd-even) / 2
	}
	mean, swing := drag()
	c.WallDistance = func(x, y, z int, step [3]int) float64 {
		return outside(x, y, z) / (outside(x, y, z) - outside(x+step[0], y+step[1], z+step[2]))
	}
	curvedMean, curvedSwing := drag()
	t.Logf("a staircase has %.3f ± %.3f, and a curved wall %.3f ± %.3f", mean, swing, curvedMean, curvedSwing)
	if swing < mean/2 || curvedSwing > curvedMean/100 {
		t.Error("the staircase should alternate, and the curved wall should not")
	}
}
