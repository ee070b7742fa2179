package workload

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/lbm"
	mc "github.com/throughput/throughput/montecarlo"
	"github.com/throughput/throughput/rigid"
)

func lbmSeries() []Series {
	cube := func(n int) (int, int, int) { return n, n, n }
	const long = 24 // steps, which temporal blocking needs
	small := flow[float32]("n³, 24 steps in the cache", sparingly(53), []int{32}, flowKind{steps: long}, cube)
	large := flow[float32]("n³, 24 steps", sparingly(161), []int{256}, flowKind{steps: long}, cube)
	half := flow[float32]("n³, 24 steps, HalfStorage", sparingly(161), []int{256}, flowKind{steps: long, half: true}, cube)
	small.Gain.One, large.Gain.All, half.Gain.All, half.Tolerance = 1.4, 1.5, 2, 1e-2
	pair := flowKind{steps: 2}
	return []Series{
		flow[float32]("n³", sizes(2, 129), []int{32, 128}, pair, cube),
		flow[float64]("n³", sizes(4, 100), []int{64}, pair, cube),
		flow[float32]("n³, 10% solid", sizes(4, 129)[2:], []int{64}, flowKind{steps: 2, solid: 0.1}, cube),
		flow[float32]("n×n×1", sparingly(1500), []int{512}, pair, func(n int) (int, int, int) { return n, n, 1 }),
		flow[float32]("n×64×64", sizes(2, 33), nil, pair, func(n int) (int, int, int) { return n, 64, 64 }),
		small, large, half,
	}
}

type flowKind struct {
	steps int     // in a run
	solid float32 // the share of the cells
	half  bool    // the release has no HalfStorage, and runs without
}

// flow takes steps in a periodic box, which a weak force keeps in motion.
func flow[T float](name string, sizes, usual []int, kind flowKind, shape func(n int) (nx, ny, nz int)) Series {
	steps, solid := kind.steps, kind.solid
	return Series{
		Kernel: "lbm", Name: fmt.Sprintf("lbm %T %s", T(0), name), Unit: "MLUP/s", Sizes: sizes, Usual: usual, Tolerance: 1e-3,
		build: func(s *Stage, n int) Job {
			c := lbm.Config{Tau: 0.8, Force: [3]float64{1e-8, 0, 0}}
			if field := reflect.ValueOf(&c).Elem().FieldByName("HalfStorage"); field.IsValid() {
				field.SetBool(kind.half)
			}
			c.NX, c.NY, c.NZ = shape(n)
			cells := c.NX * c.NY * c.NZ
			if solid > 0 {
				c.Cells = make([]lbm.Cell, cells)
				for i, v := range random[float32](cells, 1, 1) {
					if v < solid {
						c.Cells[i] = lbm.Solid
					}
				}
			}
			sim, err := lbm.NewOn[T](s.Backend, c)
			s.keep(sim, err)
			return Job{
				Amount: float64(steps) * float64(cells) / 1e6,
				run:    func() error { return sim.Run(context.Background(), steps) },
				output: func() ([]float64, error) {
					velocity := make([]T, 3*cells)
					if err := sim.Velocity(velocity); err != nil {
						return nil, err
					}
					return numbers(backend.Wrap(velocity))()
				},
			}
		},
	}
}

func pricingSeries() []Series {
	yearly := func(n int) (int, int) { return n, 252 }
	return []Series{
		pricing[float64]("Asian, n paths", mc.ArithmeticAsian, sizes(4, 1<<16), []int{256, 1 << 14}, yearly),
		pricing[float32]("Asian, n paths", mc.ArithmeticAsian, sparingly(1<<16), []int{1 << 14}, yearly),
		pricing[float64]("Asian, n steps", mc.ArithmeticAsian, sparingly(20_000), nil, func(n int) (int, int) { return 1024, n }),
		pricing[float64]("European, n paths", mc.European, sparingly(1<<22), []int{1 << 20}, func(n int) (int, int) { return n, 1 }),
	}
}

func pricing[T float](name string, style mc.Style, sizes, usual []int, shape func(n int) (paths, steps int)) Series {
	return Series{
		Kernel: "mc", Name: fmt.Sprintf("mc %T %s", T(0), name), Unit: "Msteps/s", Sizes: sizes[1:], Usual: usual, Tolerance: 1e-3,
		build: func(s *Stage, n int) Job {
			paths, steps := shape(n)
			stock := mc.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25}
			book, results := []mc.Option{{Stock: stock, Style: style, Strike: 100, Expiry: 1, Steps: steps}}, make([]mc.Result, 1)
			return Job{
				Amount: float64(paths) * float64(steps) / 1e6,
				run: func() error {
					return mc.PriceOn[T](context.Background(), s.Backend, results, book, mc.Config{Paths: int64(paths)})
				},
				output: func() ([]float64, error) { return []float64{results[0].Price.Value}, nil },
			}
		},
	}
}

func physicsSeries() []Series {
	batch := func(n int) (int, int) { return n, 32 }
	single := Series{Kernel: "gjk", Name: "gjk, QueryPair on hulls of n vertices", Unit: "Mpairs/s", Sizes: sparingly(512), Usual: []int{8}, Tolerance: 2e-4, build: singlePairs}
	solver := Series{
		Kernel: "solv", Name: "solver, n contacts", Unit: "Mcontacts/s",
		Sizes: sizes(4, 1<<20), Usual: []int{100, 10_000, 100_000}, Tolerance: 0.5, build: solving,
	}
	solve, step := ropes("Solve", (*rigid.Solver).SolveBuffer), ropes("Step", (*rigid.Solver).StepBuffer)
	single.Gain.One = 2
	solver.Gain.One, solver.Gain.All, solver.Gain.GPU = 0.8, 0.8, 0.8 // what stability may cost
	solve.Gain, step.Gain = solver.Gain, solver.Gain
	return []Series{
		distances("n pairs apart", sizes(4, 1<<19), []int{16, 100_000}, 0, batch),
		distances("n pairs that overlap", sparingly(20_000), []int{5000}, 1, batch),
		distances("hulls of n vertices", sizes(4, 1025), []int{8, 512}, 0, func(n int) (int, int) { return 1000, n }),
		single, solver, solve, step,
	}
}

func distances(name string, sizes, usual []int, overlaps float32, shape func(n int) (pairs, vertices int)) Series {
	return Series{
		Kernel: "gjk", Name: "gjk, " + name, Unit: "Mpairs/s", Sizes: sizes, Usual: usual, Tolerance: 2e-4,
		build: func(s *Stage, n int) Job {
			count, vertices := shape(n)
			h := scene.NewHulls(count, vertices, overlaps)
			set, err := collide.NewSetOn(s.Backend, h.Shapes(), collide.Options{})
			s.keep(set, err)
			results, objects, pairs := put(s, make([]collide.Result, count)), put(s, h.Objects), put(s, h.Pairs)
			return Job{
				Amount: float64(count) / 1e6,
				run:    func() error { return set.QueryBuffer(results, objects, pairs) },
				output: sampled(results, func(r collide.Result) []float64 { return []float64{float64(r.Distance)} }),
			}
		},
	}
}

func singlePairs(s *Stage, n int) Job {
	h := scene.NewHulls(256, n, 0)
	set, err := collide.NewSetOn(s.Backend, h.Shapes(), collide.Options{})
	s.keep(set, err)
	found := make([]float64, len(h.Pairs))
	return Job{
		Amount: float64(len(found)) / 1e6,
		run: func() error {
			for i, p := range h.Pairs {
				r, err := set.QueryPair(h.Objects[p.A], h.Objects[p.B])
				if found[i] = float64(r.Distance); err != nil {
					return err
				}
			}
			return nil
		},
		output: func() ([]float64, error) { return found, nil },
	}
}

// solving starts cold each time. Solvers that take the contacts in another order agree only in how far they converge,
// so its result is the residual, with a floor for scenes that both solve.
func solving(s *Stage, n int) Job {
	const solved = 0.005
	p := scene.NewPile(n)
	solver, err := rigid.NewSolverOn(s.Backend, rigid.Options{Gravity: scene.Gravity})
	s.keep(solver, err)
	state := p.Clone()
	bodies, contacts := put(s, state.Bodies), put(s, state.Contacts)
	return Job{
		Amount: float64(n) / 1e6,
		reset:  func() error { return errors.Join(bodies.CopyFrom(p.Bodies), contacts.CopyFrom(p.Contacts)) },
		run:    func() error { return solver.SolveBuffer(bodies, contacts, backend.Buffer[rigid.Joint]{}, scene.Step) },
		output: func() ([]float64, error) {
			after := p.Clone()
			err := errors.Join(bodies.CopyTo(after.Bodies), contacts.CopyTo(after.Contacts))
			return []float64{max(after.Residual(), solved)}, err
		},
	}
}

type solverMethod func(*rigid.Solver, backend.Buffer[rigid.Body], backend.Buffer[rigid.Contact], backend.Buffer[rigid.Joint], float32) error

// ropes solves falling ropes of 20 links, which start with random velocities. The release leaves their joints far from
// solved, so the result is the momentum, which any solver must keep.
func ropes(name string, method solverMethod) Series {
	const links = 20
	return Series{
		Kernel: "solv", Name: "solver, " + name + " on n joints in ropes", Unit: "Mjoints/s", Sizes: sparingly(100_000), Usual: []int{1000, 10_000}, Tolerance: 1e-3,
		build: func(s *Stage, n int) Job {
			var start []rigid.Body
			var ties []rigid.Joint
			for i, speed := range random[float32](n, 1, 1) {
				if i%links == 0 {
					start = append(start, scene.Cube(1, float32(i), 0, 0))
				}
				link, last := scene.Cube(1, float32(i-i%links), float32(i%links+1), 0), int32(len(start))
				link.Velocity = geom.V(speed, -speed, 0)
				start, ties = append(start, link), append(ties, rigid.Joint{A: last - 1, B: last, AnchorA: geom.V(0, 0.5, 0), AnchorB: geom.V(0, -0.5, 0)})
			}
			solver, err := rigid.NewSolverOn(s.Backend, rigid.Options{Gravity: scene.Gravity})
			s.keep(solver, err)
			bodies, joints := put(s, slices.Clone(start)), put(s, slices.Clone(ties))
			return Job{
				Amount: float64(n) / 1e6,
				reset:  func() error { return errors.Join(bodies.CopyFrom(start), joints.CopyFrom(ties)) },
				run:    func() error { return method(solver, bodies, backend.Buffer[rigid.Contact]{}, joints, scene.Step) },
				output: func() ([]float64, error) {
					after, momentum := make([]rigid.Body, len(start)), make([]float64, 2)
					err := bodies.CopyTo(after)
					for _, b := range after {
						momentum[0], momentum[1] = momentum[0]+float64(b.Velocity.X), momentum[1]+float64(b.Velocity.Y)
					}
					return momentum, err
				},
			}
		},
	}
}
