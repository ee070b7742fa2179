package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
)

// The program prints the same on any number of ranks.
func Example() {
	err := cluster.Run(func(w *cluster.World) error {
		c := lbm.Config{NX: 16, NY: 4, NZ: 10, Tau: 1, Force: [3]float64{1e-5, 0, 0}}
		sim, err := lbm.NewDistributed[float32](w, nil, c, func(x, y, z int) lbm.Cell {
			if z == 0 {
				return lbm.Solid
			}
			return lbm.Fluid
		})
		if err != nil {
			return err
		}
		defer sim.Close()
		if err := sim.Run(context.Background(), 600); err != nil {
			return err
		}
		force, err := sim.Force(nil)
		if err == nil && w.Rank() == 0 {
			fmt.Printf("the wall takes %.4f\n", force[0])
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: the wall takes 0.0058
}

// Rank 0 alone knows the strikes, and all ranks price them.
func ExampleBroadcast() {
	err := cluster.Run(func(w *cluster.World) error {
		var strikes []float64
		if w.Rank() == 0 {
			strikes = []float64{90, 110}
		}
		strikes, err := cluster.Broadcast(w, strikes)
		if err != nil {
			return err
		}
		var book []montecarlo.Option
		for _, strike := range strikes {
			book = append(book, montecarlo.Option{Stock: montecarlo.Stock{Spot: 100, Volatility: 0.2}, Strike: strike, Expiry: 1})
		}
		results := make([]montecarlo.Result, len(book))
		err = montecarlo.Price[float32](context.Background(), results, book, montecarlo.Config{World: w, Paths: 100_000})
		if err == nil && w.Rank() == 0 {
			fmt.Printf("%.0f %.0f\n", results[0].Price.Value, results[1].Price.Value)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 14 4
}

// A flow is saved, taken up again and averaged. Each rank reads only its own planes of the fields.
func Example_checkpoint() {
	err := cluster.Run(func(w *cluster.World) error {
		name, err := cluster.Broadcast(w, fmt.Appendf(nil, "%s/flow-%d", os.TempDir(), os.Getpid()))
		if err != nil {
			return err
		}
		ctx, path := context.Background(), string(name)
		c := lbm.Config{NX: 4, NY: 4, NZ: 8, Tau: 1, Force: [3]float64{1e-4, 0, 0}}
		sim, err := lbm.NewDistributed[float32](w, nil, c, nil)
		if err != nil {
			return err
		}
		defer sim.Close()
		first, end := sim.Planes()
		cells := c.NX * c.NY * (end - first)
		density, meanDensity, meanVelocity := make([]float32, cells), make([]float32, cells), make([]float32, 3*cells)
		err = errors.Join(
			sim.Run(ctx, 100),
			sim.SaveFile(path),
			sim.LoadFile(path), // any number of ranks may have saved it
			sim.StartAveraging(lbm.AverageOptions{FieldInterval: 1}),
			sim.Run(ctx, 3),
			sim.Density(density),
			sim.MeanDensity(meanDensity),
			sim.MeanVelocity(meanVelocity),
			cluster.Barrier(w))
		if err != nil || w.Rank() != 0 {
			return err
		}
		fmt.Printf("%.2f %.2f %.3f\n", density[0], meanDensity[0], meanVelocity[0])
		return os.Remove(path)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 1.00 1.00 0.010
}
