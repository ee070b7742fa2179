package cluster_test

import (
	"context"
	"fmt"
	"log"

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
