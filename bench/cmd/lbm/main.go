// Command lbm times package lbm beside the memory's bandwidth, its own naive backend, and an empty box.
// Run it with -h for the flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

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
			t.Run(row, besideEmpty(obstacles.radius))
		}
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

// A flow is a simulation under test. Each call does an even and an odd step.
type flow struct {
	*lbm.Simulation[float32]
	lbm.Config
}

const steps = 2

func start(e *harness.Env, on *backend.Backend, c lbm.Config) (flow, error) {
	sim, err := lbm.NewOn[float32](on, c)
	if err == nil {
		e.Keep(sim)
	}
	return flow{sim, c}, err
}

func (f flow) side() harness.Side {
	return harness.Timed(func(n int) error { return f.Run(context.Background(), steps*n) })
}

func (f flow) updates() float64 { return steps * float64(f.NX*f.NY*f.NZ) }

// checkBox checks that the force has accelerated every cell as Newton says.
func (f flow) checkBox() error {
	velocity := make([]float32, 3*f.NX*f.NY*f.NZ)
	if err := errors.Join(f.Run(context.Background(), steps), f.Velocity(velocity)); err != nil {
		return err
	}
	want := (float64(f.Steps()) + 0.5) * f.Config.Force[0]
	for i := 0; i < len(velocity); i += 3 {
		if !(math.Abs(float64(velocity[i])-want) < 1e-4*want) {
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
	check := func() error { return errors.Join(ours.checkBox(), naive.checkBox()) }
	return harness.Pair{Ours: ours.side(), Peer: naive.side(), Amount: ours.updates() / 1e6, Check: check}, err
}

// besideEmpty counts every cell of the tunnel, solid or not. The two flows differ, so only the box is checked.
func besideEmpty(radius int) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		ours, err := start(e, e.Backend, tunnel(large, radius))
		if err != nil {
			return harness.Pair{}, err
		}
		empty, err := start(e, e.Backend, box(large))
		return harness.Pair{Ours: ours.side(), Peer: empty.side(), Amount: ours.updates() / 1e6, Check: empty.checkBox}, err
	}
}
