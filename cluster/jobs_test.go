//go:build mpi

package cluster_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
)

// Given "job NAME FOLDER", the test program is a rank of that job.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "job" {
		os.Exit(m.Run())
	}
	if err := errors.Join(os.Chdir(os.Args[3]), cluster.Run(jobs[os.Args[2]])); err != nil {
		log.Fatal(err)
	}
	if lateRank {
		time.Sleep(300 * time.Millisecond)
		fmt.Println("the last rank has finished")
	}
}

var lateRank bool

// onRankOne returns a job in which the others wait for rank 1.
func onRankOne(f func() error) func(*cluster.World) error {
	return func(w *cluster.World) error {
		if w.Rank() == 1 {
			return f()
		}
		return cluster.Barrier(w)
	}
}

var jobs = map[string]func(*cluster.World) error{
	"whole": func(w *cluster.World) error {
		lateRank = w.Rank() == w.Size()-1
		return errors.Join(collectives(w), flow(w, false), flow(w, true), pricing(w), recovers(), sharesCores(w))
	},
	"error":  onRankOne(func() error { return errors.New("the disk is full") }),
	"panic":  onRankOne(func() error { panic("out of luck") }),
	"return": onRankOne(func() error { return nil }),
	"thin": func(w *cluster.World) error {
		_, err := lbm.NewDistributed[float32](w, nil, lbm.Config{NX: 8, NY: 8, NZ: 2, Tau: 1}, nil)
		return err
	},
	"killed": killedWhileSaving,
}

// clutter has every kind of cell. Its planes are large, and its links many, enough for the masks of AVX-512.
func clutter(half bool) lbm.Config {
	c := lbm.Config{NX: 48, NY: 40, NZ: 13, Tau: 0.7, Force: [3]float64{1e-3, 0, 2e-3}, HalfStorage: half}
	c.InletVelocity = func(x, y, z float64) [3]float64 { return [3]float64{z / 500, 0.01, x / 2000} }
	c.WallVelocity = c.InletVelocity
	c.WallDistance = func(x, y, z int, _ [3]int) float64 { return float64(1+(x+y+z)%4) / 5 }
	random := rand.New(rand.NewPCG(1, 2))
	for range c.NX * c.NY * c.NZ {
		c.Cells = append(c.Cells, lbm.Cell(max(random.IntN(30)-24, 0)))
	}
	return c
}

// flow compares the ranks with a simulation of each one's own, from a checkpoint of that to one of theirs.
func flow(w *cluster.World, half bool) error {
	c, ctx := clutter(half), context.Background()
	single, err := lbm.New[float32](c)
	if err != nil {
		return err
	}
	defer single.Close()
	sim, err := lbm.NewDistributed[float32](w, nil, c, nil)
	if err != nil {
		return err
	}
	defer sim.Close()

	var want bytes.Buffer
	err = errors.Join(single.Run(ctx, 3), single.Save(&want))
	if w.Rank() == 0 {
		err = errors.Join(err, os.WriteFile("start", want.Bytes(), 0o600))
	}
	want.Reset()
	err = errors.Join(err, sim.LoadFile("start"), sim.Run(ctx, 12), sim.SaveFile("end"), single.Run(ctx, 12), single.Save(&want),
		sim.WriteVTKFile("flow.pvti", lbm.VTKOptions{}))
	got, readErr := os.ReadFile("end")
	force, forceErr := sim.Force(nil)
	wantForce, wantErr := single.Force(nil)
	if err = errors.Join(err, readErr, forceErr, wantErr); err == nil && (force != wantForce || !bytes.Equal(got, want.Bytes())) {
		return fmt.Errorf("the flow differs from one process's; the forces are %v and %v", force, wantForce)
	}
	return err
}

func pricing(w *cluster.World) error {
	var book []montecarlo.Option
	for n := range 7 {
		stock := montecarlo.Stock{Spot: 100, Rate: 0.03, Volatility: 0.2}
		book = append(book, montecarlo.Option{Stock: stock, Style: montecarlo.ArithmeticAsian, Strike: 95 + float64(n), Expiry: 1, Steps: 64})
	}
	got, want := make([]montecarlo.Result, len(book)), make([]montecarlo.Result, len(book))
	err := errors.Join(montecarlo.Price[float32](context.Background(), want, book, montecarlo.Config{Paths: 150_000}),
		montecarlo.Price[float32](context.Background(), got, book, montecarlo.Config{Paths: 150_000, World: w}))
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("the prices are %v, and one process's %v", got, want)
	}
	return err
}

var nowhere *int

// recovers shows that MPI has left Go its signal handlers.
func recovers() (err error) {
	defer func() {
		if recover() != nil {
			err = nil
		}
	}()
	return fmt.Errorf("a nil pointer holds %d", *nowhere)
}

// sharesCores holds for ranks that are not bound to cores.
func sharesCores(w *cluster.World) error {
	if most := (runtime.NumCPU() + w.LocalRank()) / (w.LocalRank() + 1); w.LocalRank() > w.Rank() || runtime.GOMAXPROCS(0) > most {
		return fmt.Errorf("local rank %d has %d of %d cores", w.LocalRank(), runtime.GOMAXPROCS(0), runtime.NumCPU())
	}
	return nil
}

var killedConfig = lbm.Config{NX: 64, NY: 64, NZ: 32, Tau: 1, Force: [3]float64{1e-4}}

// killedWhileSaving saves after one step, and has rank 1 die as the next checkpoint begins to grow.
func killedWhileSaving(w *cluster.World) error {
	sim, err := lbm.NewDistributed[float32](w, nil, killedConfig, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(sim.Run(context.Background(), 1), sim.SaveFile("state")); err != nil {
		return err
	}
	go func() {
		for ; w.Rank() == 1; time.Sleep(50 * time.Microsecond) {
			if partial, err := os.Stat("state.partial"); err == nil && partial.Size() > 1000 {
				self, _ := os.FindProcess(os.Getpid()) // it cannot fail on Unix
				log.Fatal(self.Kill())
			}
		}
	}()
	for err == nil {
		err = errors.Join(sim.Run(context.Background(), 1), sim.SaveFile("state"))
	}
	return err
}
