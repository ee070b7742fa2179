package lbm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// distribute gives the cells as a function, as a large job would.
func distribute[T lbm.Float](t *testing.T, w *cluster.World, be *backend.Backend, c lbm.Config) *lbm.Distributed[T] {
	t.Helper()
	whole := c
	c.Cells = nil
	sim, err := lbm.NewDistributed[T](w, be, c, func(x, y, z int) lbm.Cell { return whole.Cells[whole.Index(x, y, z)] })
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, sim.Close()) })
	return sim
}

// ownPart returns a rank's part of a field of the whole grid.
func ownPart[T lbm.Float](sim *lbm.Distributed[T], c lbm.Config, field []T) []T {
	first, end := sim.Planes()
	return field[first*len(field)/c.NZ : end*len(field)/c.NZ]
}

func saved[T lbm.Float](t *testing.T, sim *lbm.Simulation[T]) []byte {
	t.Helper()
	var file bytes.Buffer
	testkit.Check(t, sim.Save(&file))
	return file.Bytes()
}

// alongZ is a tunnel whose stream, and absorbing layer, cross the slabs in the given direction.
func alongZ(nx, ny, nz, direction int) lbm.Config {
	c := cluttered(nx, ny, nz, 0.04)
	c.OutletLayer = nz / 2
	c.InletVelocity = func(x, _, _ float64) [3]float64 { return [3]float64{0, 0, float64(direction) * (0.02 + x/1000)} }
	ends := map[int]lbm.Cell{(1 - direction) / 2 * (nz - 1): lbm.Inlet, (1 + direction) / 2 * (nz - 1): lbm.Outlet}
	c.Cells = paint(c, func(x, y, z int) lbm.Cell {
		switch kind := c.Cells[c.Index(x, y, z)]; {
		case x == 0:
			return lbm.Slip
		case ends[z] != lbm.Fluid:
			return ends[z]
		case kind != lbm.Inlet && kind != lbm.Outlet:
			return kind
		}
		return lbm.Solid
	})
	return c
}

// A path is a way for the CPU to take steps. The zero value leaves the choice to the library.
type path struct {
	masked bool
	depth  int // of temporal blocking
}

// compareSlabs checks every result of some ranks against one process. On the CPU, the ranks take the given path.
func compareSlabs[T lbm.Float](t *testing.T, backends []*backend.Backend, c lbm.Config, steps int, p path) {
	t.Helper()
	body := func(x, y, z int) bool { return (x+z)%3 != 0 }

	// Where masks are the library's own choice, slabs may differ in it. Elsewhere they run other arithmetic.
	single, mixed := open[T](t, backends[0], c), strings.Contains(backends[0].String(), "avx512")
	if p.masked && !mixed {
		single.UseMasks()
		steps += steps % 2 // so that the same steps are masked after the checkpoint
	}
	stir(t, single, c)
	startDensity, startVelocity := fields(t, single, c)
	testkit.Check(t, single.SetState(startDensity, startVelocity))
	run(t, single, 3)
	halfway := saved(t, single)
	testkit.Check(t, single.StartAveraging(lbm.AverageOptions{FieldInterval: steps - 1}))
	run(t, single, steps)
	density, velocity := fields(t, single, c)
	_, mean := meanFields(t, single, c)
	forces, checkpoint := append(force(t, single, body), meanForce(t, single, body)...), saved(t, single)

	folder := t.TempDir()
	from, to := filepath.Join(folder, "from"), filepath.Join(folder, "to")
	testkit.Check(t, os.WriteFile(from, halfway, 0o600))
	testkit.Ranks(t, len(backends), func(w *cluster.World) {
		sim := distribute[T](t, w, backends[w.Rank()], c)
		if p.masked && (!mixed || w.Rank() != 1) {
			sim.Slab().UseMasks()
		}
		testkit.Check(t, sim.SetState(ownPart(sim, c, startDensity), ownPart(sim, c, startVelocity)))
		testkit.Check(t, sim.Run(t.Context(), 3))
		for _, restored := range []bool{false, true} {
			if restored {
				testkit.Check(t, sim.LoadFile(from))
			}
			testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: steps - 1}))
			if p.depth > 0 {
				sim.Slab().UseTiles(2, p.depth)
			}
			testkit.Check(t, sim.Run(t.Context(), steps))
			what := fmt.Sprintf("%d×%d×%d, rank %d of %d, restored %v: the ", c.NX, c.NY, c.NZ, w.Rank(), w.Size(), restored)
			for _, f := range []struct {
				name string
				read func([]T) error
				want []T
			}{{"density", sim.Density, density}, {"velocity", sim.Velocity, velocity}, {"mean", sim.MeanVelocity, mean}} {
				got := make([]T, len(ownPart(sim, c, f.want)))
				testkit.Check(t, f.read(got))
				allNear(t, what+f.name, got, ownPart(sim, c, f.want), 0)
			}
			now, err := sim.Force(body)
			testkit.Check(t, err)
			mean, err := sim.MeanForce(body)
			testkit.Check(t, err)
			allNear(t, what+"forces", append(now[:], mean[:]...), forces, 0)
		}
		testkit.Check(t, sim.SaveFile(to))
	})
	if got, err := os.ReadFile(to); err != nil || !bytes.Equal(got, checkpoint) {
		t.Fatalf("the checkpoint of %d ranks differs from one process's: %v", len(backends), err)
	}
}

func TestSlabsHaveTheSameBits(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		backends := testkit.ForEachRank(t, be, testkit.Size(5, 3))
		configs := []lbm.Config{cluttered(18, 5, 5, 0.2), alongZ(6, 3, 11, 1), alongZ(9, 1, 7, -1), clutteredTunnel(20, 4, 6, 0.05)}
		for n, c := range configs[:testkit.Size(4, 2)] {
			for _, ranks := range []int{3, 2, 5, 1}[:testkit.Size(4, 1)] {
				c.HalfStorage = (n+ranks)%2 == 0
				compareSlabs[float32](t, backends[:ranks], c, 4, path{})
			}
		}
		if !testing.Short() {
			compareSlabs[float64](t, backends[:3], configs[0], 4, path{})
		}
	})
}

func TestBlockedAndMaskedSlabsHaveTheSameBits(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, be *backend.Backend) {
		random := rand.New(rand.NewPCG(25, 0))
		for n := range testkit.Size(7, 2) {
			ranks, depth, masked := []int{2, 3, 5}[n%3], 2+random.IntN(2), n%2 == 1
			c := cluttered(16+random.IntN(5), 4*depth+random.IntN(3), ranks+random.IntN(testkit.Size(26, 8)), []float64{0.1, 0.3, 0}[n/2%3])
			if n%6 == 2 {
				c = cluttered(c.NX, 1, 4*depth*ranks, 0.1)
			}
			c.HalfStorage = n%4 >= 2
			if n%4 == 3 {
				depth = 0
			}
			compareSlabs[float32](t, slices.Repeat([]*backend.Backend{be}, ranks), c, 4+random.IntN(testkit.Size(14, 3)), path{masked, depth})
		}
	})
}

// A slab that is shorter than a vector is read by other code than the whole grid is.
func TestNarrowSlabsHaveTheSameBits(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, be *backend.Backend) {
		for _, half := range []bool{false, true} {
			c := cluttered(3, 1, 20, 0.05)
			c.HalfStorage = half
			compareSlabs[float32](t, slices.Repeat([]*backend.Backend{be}, 10), c, 3, path{})
			compareSlabs[float64](t, slices.Repeat([]*backend.Backend{be}, 20), c, 3, path{})
		}
	})
}

// That happens when each rank ranges over a map of them.
func TestRanksInDifferentSimulations(t *testing.T) {
	c, file := cluttered(4, 3, 6, 0.1), filepath.Join(t.TempDir(), "file.pvti")
	testkit.Ranks(t, 2, func(w *cluster.World) {
		sims := []*lbm.Distributed[float32]{distribute[float32](t, w, backend.Naive(), c), distribute[float32](t, w, backend.Naive(), c)}
		sim := sims[w.Rank()]
		_, force := sim.Force(nil)
		_, meanForce := sim.MeanForce(nil)
		for _, err := range []error{force, meanForce, sim.Run(t.Context(), 2), sim.SetState(nil, nil), sim.StartAveraging(lbm.AverageOptions{}),
			sim.SaveFile(file), sim.LoadFile(file), sim.WriteVTKFile(file, lbm.VTKOptions{})} {
			testkit.Invalid(t, err, "simulations in the same order")
		}
		testkit.Check(t, sims[1].Run(t.Context(), 2))
	})
}

func TestRanksStopTogether(t *testing.T) {
	everywhere(t, func(t *testing.T, be *backend.Backend) {
		backends := testkit.ForEachRank(t, be, 3)

		// Only the last slab holds the inlet that makes the flow diverge.
		c := lbm.Config{NX: 6, NY: 4, NZ: 30, Tau: 0.5001, InletVelocity: func(_, _, _ float64) [3]float64 { return [3]float64{0.29} }}
		c.Cells = paint(c, func(x, y, z int) lbm.Cell {
			return map[[3]int]lbm.Cell{{0, 1, 25}: lbm.Inlet, {2, 1, 25}: lbm.Solid}[[3]int{x, y, z}]
		})
		var want *lbm.DivergedError
		if err := open[float32](t, be, c).Run(t.Context(), 5000); !errors.As(err, &want) {
			t.Fatalf("one process gave %v", err)
		}
		stopped := make([]int64, 3)
		testkit.Ranks(t, 3, func(w *cluster.World) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c := c
			c.Progress = func(done, _ int64) {
				if w.Rank() == 1 && done > 1 {
					cancel()
				}
			}
			sim := distribute[float32](t, w, backends[w.Rank()], c)
			if err := sim.Run(ctx, 5000); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "rank 1") {
				t.Fatalf("rank %d: got %v", w.Rank(), err)
			}
			stopped[w.Rank()] = sim.Steps()

			var got *lbm.DivergedError
			if err := sim.Run(t.Context(), 5000); !errors.As(err, &got) || got.Step != want.Step {
				t.Fatalf("rank %d: got %v, want step %d", w.Rank(), err, want.Step)
			}
			if _, err := sim.Force(nil); !errors.As(err, &got) {
				t.Errorf("rank %d: Force after that gave %v", w.Rank(), err)
			}
			testkit.Check(t, sim.SetState(nil, nil))
			testkit.Check(t, sim.Run(t.Context(), 2))
		})
		if stopped[0] < 2 || slices.Min(stopped) != slices.Max(stopped) {
			t.Errorf("the ranks stopped after %v steps", stopped)
		}
	})
}

func TestDistributedRefusals(t *testing.T) {
	cpu := testkit.CPU(t, backend.Portable, 1)
	testkit.Ranks(t, 3, func(w *cluster.World) {
		last := w.Rank() == 2
		refused := func(be *backend.Backend, c lbm.Config, cell func(x, y, z int) lbm.Cell) error {
			_, err := lbm.NewDistributed[float32](w, be, c, cell)
			return err
		}
		good := lbm.Config{NX: 4, NY: 3, NZ: 9, Tau: 0.6}
		c, be := good, cpu
		if last {
			c.Tau, be = 0.7, backend.Naive()
		}
		testkit.Invalid(t, refused(cpu, c, nil), "Tau is 0.6 on rank 0 and 0.7 on rank 2")
		testkit.Invalid(t, refused(be, good, nil), "cpu (portable) on rank 0 and naive on rank 2")
		testkit.Invalid(t, refused(cpu, lbm.Config{NX: 4, NY: 4, NZ: 2, Tau: 0.6}, nil), "start at most 2")
		testkit.Invalid(t, refused(cpu, lbm.Config{NY: 4, NZ: 4, Tau: 0.6}, nil), "NX, NY and NZ")
		testkit.Invalid(t, refused(cpu, good, func(_, _, _ int) lbm.Cell { return lbm.Cell(w.Rank() / 2) }), "have different cells")
		testkit.Invalid(t, refused(cpu, good, func(_, _, z int) lbm.Cell { return map[int]lbm.Cell{4: lbm.Inlet}[z] }), "[0 0 4] needs it")
		if err := refused(cpu, lbm.Config{NX: 1 << 14, NY: 1 << 14, NZ: 30, Tau: 0.6}, nil); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("a slab past the limit gave %v", err)
		}

		sim, err := lbm.NewDistributed[float32](w, cpu, good, nil)
		testkit.Check(t, err)
		testkit.Invalid(t, sim.Run(t.Context(), 1+w.Rank()/2), "steps is 1 on rank 0 and 2 on rank 2")
		testkit.Check(t, sim.Run(t.Context(), 2))
		density := slices.Repeat([]float32{1}, 4*3*3)
		if last {
			density[0] = -1
			_, err = sim.Force(nil)
		} else {
			err = sim.Run(t.Context(), 1)
		}
		testkit.Invalid(t, err, "rank 0 is at lbm.Run, and rank 2 at lbm.Force")
		testkit.Invalid(t, sim.SetState(density, nil), "density is -1 at [0 0 6]")
		if testkit.Check(t, sim.Close()); sim.Steps() != 2 || !errors.Is(sim.Run(t.Context(), 1), backend.ErrClosed) {
			t.Errorf("a closed simulation has %d steps, or runs", sim.Steps())
		}
	})
	_, err := lbm.NewDistributed[float32](nil, nil, lbm.Config{}, nil)
	testkit.Invalid(t, err, "cluster.Run")
	if err := new(lbm.Distributed[float32]).SaveFile("none"); !errors.Is(err, backend.ErrClosed) {
		t.Errorf("the zero value gave %v", err)
	}
}
