// Command lbm times package lbm beside the memory's bandwidth, its own naive backend, an empty box, and itself
// in float32 or taking single steps. cmd/release has the rows beside the first release.
// Run it with -h for the flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/limit"
	"github.com/throughput/throughput/lbm"
)

const (
	cellBytes = 153 // moved by one update
	speed     = 0.05
	large     = 256 // 1.3 GB, far beyond any cache
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "lbm"
		t.Run(harness.Row{Work: "lbm 256³", Peer: "read and write", Where: harness.All, Unit: "GB/s", Target: 0.8},
			besideMemory(large, limit.Copy|limit.Update))
		t.Run(harness.Row{Work: "lbm 128³", Peer: "naive", Where: harness.One, Unit: "MLUP/s", Target: 5}, besideNaive)
		for _, n := range []int{large, 400} {
			t.Run(harness.Row{Work: fmt.Sprintf("lbm %d³", n), Peer: "copy", Where: harness.GPU, Unit: "GB/s", Target: 0.8},
				besideMemory(n, limit.Copy))
		}
		for _, obstacles := range []struct {
			name   string
			radius int
		}{{"one sphere", 74}, {"spheres of radius 8", 8}, {"scattered cells", 0}} {
			row := harness.Row{Work: "lbm 256³, 10% solid: " + obstacles.name, Peer: "empty box",
				Where: harness.All | harness.GPU, Unit: "MLUP/s", Target: 0.8}
			t.Run(row, besideEmpty(func() lbm.Config { return tunnel(large, obstacles.radius) }))
		}
		t.Run(harness.Row{Work: "lbm 256³, wind tunnel with a mean force", Peer: "empty box", Where: harness.All | harness.GPU, Unit: "MLUP/s"},
			besideEmpty(func() lbm.Config { return windTunnel(large) }))

		for _, n := range []int{32, large, 400} {
			work := fmt.Sprintf("lbm %d³, HalfStorage", n)
			if n < large {
				t.Run(harness.Row{Work: work, Peer: "float32", Where: harness.One, Unit: "MLUP/s", Target: 1}, besideFull(n))
				continue
			}
			t.Run(harness.Row{Work: work, Peer: "float32", Where: harness.All, Unit: "MLUP/s", Target: 1}, besideFull(n))
			t.Run(harness.Row{Work: work, Peer: "float32", Where: harness.GPU, Unit: "MLUP/s", Target: 1.65}, besideFull(n))
			t.Run(harness.Row{Work: fmt.Sprintf("lbm %d³, blocked in time", n), Peer: "single steps", Where: harness.All, Unit: "MLUP/s"},
				besideSingle(n))
		}
		t.Run(harness.Row{Work: "lbm 256³, Velocity", Peer: "two steps", Where: harness.All | harness.GPU, Target: 1}, besideSteps(false))
		t.Run(harness.Row{Work: "lbm 256³, VelocityBuffer", Peer: "two steps", Where: harness.GPU, Target: 1}, besideSteps(true))
		return nil
	})
}

// box returns a periodic cube of fluid, which a weak force keeps in motion.
func box(n int) lbm.Config {
	return lbm.Config{NX: n, NY: n, NZ: n, Tau: 0.8, Force: [3]float64{1e-6, 0, 0}}
}

// tunnel returns a cube with an inlet, an outlet, and spheres at random places until a tenth of it is solid.
func tunnel(n, radius int) lbm.Config {
	c := lbm.Config{NX: n, NY: n, NZ: n, Tau: 0.8, Cells: make([]lbm.Cell, n*n*n)}
	c.InletVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{speed / 50, 0, 0} }
	for row := range n * n {
		c.Cells[row*n], c.Cells[row*n+n-1] = lbm.Inlet, lbm.Outlet
	}
	random := rand.New(rand.NewPCG(1, 2))
	corner := func() int { return 1 + random.IntN(n-2-2*radius) }
	width := 2*radius + 1
	for solid := 0; solid < n*n*n/10; {
		origin := c.Index(corner(), corner(), corner())
		for i := range width * width * width {
			x, y, z := i%width, i/width%width, i/width/width
			distance := math.Hypot(math.Hypot(float64(x-radius), float64(y-radius)), float64(z-radius))
			if cell := &c.Cells[origin+c.Index(x, y, z)]; distance <= float64(radius) && *cell == lbm.Fluid {
				*cell = lbm.Solid
				solid++
			}
		}
	}
	return c
}

// windTunnel returns a cube with Slip walls, an absorbing layer, and a sphere whose wall is interpolated.
func windTunnel(n int) lbm.Config {
	c := tunnel(n, n/3)
	c.OutletLayer, c.InletRamp = 16, 4*n
	c.WallDistance = func(x, y, z int, _ [3]int) float64 { return float64(1+(x+y+z)%4) / 5 }
	for i := range c.Cells {
		if y, z := i/n%n, i/n/n; min(y, z) == 0 || max(y, z) == n-1 {
			c.Cells[i] = lbm.Slip
		}
	}
	return c
}

// A flow is a simulation under test.
type flow struct {
	*lbm.Simulation[float32]
	lbm.Config
	steps int // in a call
}

// steps is the length of a call, which is enough for temporal blocking.
const steps = 24

func start(e *harness.Env, on *backend.Backend, c lbm.Config) (flow, error) {
	sim, err := lbm.NewOn[float32](on, c)
	if err == nil {
		e.Keep(sim)
	}
	if err == nil && c.WallDistance != nil {
		err = sim.StartAveraging(lbm.AverageOptions{})
	}
	return flow{sim, c, steps}, err
}

func (f flow) side() harness.Side {
	return harness.Timed(func(n int) error { return f.Run(context.Background(), f.steps*n) })
}

func (f flow) updates() float64 { return float64(f.steps) * float64(f.NX*f.NY*f.NZ) }

// checkBox checks that the force has accelerated every cell as Newton says.
func (f flow) checkBox() error {
	velocity := make([]float32, 3*f.NX*f.NY*f.NZ)
	if err := errors.Join(f.Run(context.Background(), f.steps), f.Velocity(velocity)); err != nil {
		return err
	}
	want, tolerance := (float64(f.Steps())+0.5)*f.Config.Force[0], 1e-4
	if f.HalfStorage {
		tolerance = steps * 0x1p-11 // each step rounds to 11 bits
	}
	for i := 0; i < len(velocity); i += 3 {
		if !(math.Abs(float64(velocity[i])-want) < tolerance*want) {
			return fmt.Errorf("cell %d moves at %v, want %v", i/3, velocity[i], want)
		}
	}
	return nil
}

func besideMemory(n int, access limit.Access) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		f, err := start(e, e.Backend, box(n))
		if err != nil {
			return harness.Pair{}, err
		}
		pair := harness.Pair{Ours: f.side(), Amount: cellBytes * f.updates() / 1e9, Check: f.checkBox}
		return pair.BesideBandwidth(e, access, limit.Far)
	}
}

func besideNaive(e *harness.Env) (harness.Pair, error) {
	ours, err := start(e, e.Backend, box(large/2))
	if err != nil {
		return harness.Pair{}, err
	}
	naive, err := start(e, backend.Naive(), box(large/2))
	ours.steps, naive.steps = 2, 2 // the naive backend would take too long over more
	check := func() error { return errors.Join(ours.checkBox(), naive.checkBox()) }
	return harness.Pair{Ours: ours.side(), Peer: naive.side(), Amount: ours.updates() / 1e6, Check: check}, err
}

// besideEmpty counts every cell of the tunnel, solid or not. The two flows differ, so only the box is checked.
func besideEmpty(config func() lbm.Config) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		ours, err := start(e, e.Backend, config())
		if err != nil {
			return harness.Pair{}, err
		}
		empty, err := start(e, e.Backend, box(large))
		return harness.Pair{Ours: ours.side(), Peer: empty.side(), Amount: ours.updates() / 1e6, Check: empty.checkBox}, err
	}
}

func besideFull(n int) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		c := box(n)
		full, err := start(e, e.Backend, c)
		if err != nil {
			return harness.Pair{}, err
		}
		c.HalfStorage = true
		half, err := start(e, e.Backend, c)
		check := func() error { return errors.Join(half.checkBox(), full.checkBox()) }
		return harness.Pair{Ours: half.side(), Peer: full.side(), Amount: half.updates() / 1e6, Check: check}, err
	}
}

func besideSingle(n int) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		f, err := start(e, e.Backend, box(n))
		single := harness.Timed(func(calls int) (err error) {
			for step := 0; step < 2*calls && err == nil; step++ {
				err = f.Run(context.Background(), 1)
			}
			return err
		})
		return harness.Pair{Ours: f.side(), Peer: single, Amount: f.updates() / 1e6, PeerAmount: 2 * f.updates() / steps / 1e6, Check: f.checkBox}, err
	}
}

// besideSteps reads the velocity, into a slice or the backend's own memory. The steps are timed as part of a long run.
func besideSteps(resident bool) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		f, err := start(e, e.Backend, box(large))
		velocity := make([]float32, 3*large*large*large)
		dst := backend.Wrap(velocity)
		if resident {
			dst = harness.Upload(e, velocity)
		}
		read := harness.Timed(func(calls int) (err error) {
			for call := 0; call < calls && err == nil; call++ {
				err = f.VelocityBuffer(dst)
			}
			return errors.Join(err, e.Backend.Sync())
		})
		twoSteps := func(calls int) (time.Duration, error) {
			runs := (2*calls + steps - 1) / steps
			took, err := f.side()(runs)
			return took * time.Duration(2*calls) / time.Duration(runs*steps), err
		}
		return harness.Pair{Ours: read, Peer: twoSteps, Check: f.checkBox}, err
	}
}
