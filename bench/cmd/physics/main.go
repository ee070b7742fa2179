// Command physics times packages collide and rigid beside Jolt and Bullet and beside their own other backends.
// Run it with -h for the flags.
package main

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/worlds"
)

// A rival opens the backend that a row is compared with.
type rival func() (*backend.Backend, error)

var engines = []string{"Jolt", "Bullet"}

func main() {
	harness.Main(func(t *harness.Table) error {
		naive := func() (*backend.Backend, error) { return backend.Naive(), nil }
		cpu := func(workers int) rival {
			return func() (*backend.Backend, error) { return backend.CPU(backend.Options{Workers: workers, ISA: t.ISA}) }
		}
		t.Kernel = "gjk"
		gjk := func(work, peer string, where harness.Where, target float64) harness.Row {
			return harness.Row{Work: "gjk " + work, Peer: peer, Where: where, Unit: "Mpairs/s", Target: target}
		}
		small, mixed := hulls{pairs: 100_000, vertices: 32}, hulls{pairs: 20_000, vertices: 32, overlaps: 0.25}
		t.Run(gjk("100,000 × 32", "naive", harness.One, 3), small.beside(naive))
		t.Run(gjk("20,000 × 32, a quarter overlap", "naive", harness.One, 0), mixed.beside(naive))
		for _, engine := range engines {
			t.Run(gjk("100,000 × 32", engine, harness.One, 3), small.besideEngine(engine))
			t.Run(gjk("20,000 × 32, a quarter overlap", engine, harness.One, 0), mixed.besideEngine(engine))
		}
		t.Run(gjk("20,000 × 512, support map", "no map", harness.One, 3), hulls{pairs: 20_000, vertices: 512, mapped: true}.beside(cpu(1)))
		t.Run(gjk("1,000,000 × 32", "all cores", harness.GPU, 10), hulls{pairs: 1_000_000, vertices: 32}.beside(cpu(0)))
		t.Run(gjk("200,000 × 32, a quarter overlap", "all cores", harness.GPU, 0), hulls{pairs: 200_000, vertices: 32, overlaps: 0.25}.beside(cpu(0)))

		t.Kernel = "solv"
		solver := func(n pile, peer string, where harness.Where, target float64) harness.Row {
			return harness.Row{Work: fmt.Sprint("solver ", n), Peer: peer, Where: where, Unit: "Mcontacts/s", Target: target}
		}
		const walls pile = 100_000
		t.Run(solver(walls, "naive", harness.One, 2.5), walls.beside(naive))
		for _, engine := range engines {
			for _, n := range []pile{1000, walls} {
				t.Run(solver(n, engine, harness.One, 2), func(e *harness.Env) (harness.Pair, error) { return n.besideEngine(e, engine) })
			}
		}
		t.Run(solver(walls, "one thread", harness.All, 6), walls.beside(cpu(1)))
		for _, n := range []pile{10_000, 30_000, 100_000, 300_000, 1_000_000} {
			t.Run(solver(n, "all cores", harness.GPU, 0), n.beside(cpu(0)))
		}

		step := func(work, peer string, where harness.Where, target float64) harness.Row {
			return harness.Row{Work: "whole step, " + work, Peer: peer, Where: where, Unit: "steps/s", Target: target}
		}
		t.Run(step("1,000 boxes in piles", "Jolt", harness.CPU, 0), simulation{worlds.Piles, 1000, 600, false}.besideJolt)
		t.Run(step("10,000 boxes in piles", "Jolt", harness.CPU, 2), simulation{worlds.Piles, 10_000, 60, false}.besideJolt)
		t.Run(step("500 shapes on terrain", "Jolt", harness.CPU, 0), simulation{worlds.Terrain, 500, 180, true}.besideJolt)
		t.Run(step("5,000 shapes on terrain", "Jolt", harness.CPU, 2), simulation{worlds.Terrain, 5000, 180, true}.besideJolt)
		t.Run(step("200,000 boxes in piles", "all cores", harness.GPU, 5), simulation{worlds.Piles, 200_000, 10, false}.beside(cpu(0)))
		t.Run(step("200,000 shapes on terrain", "all cores", harness.GPU, 5), simulation{worlds.Terrain, 200_000, 120, true}.beside(cpu(0)))
		return nil
	})
}
