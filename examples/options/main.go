// Command options prices a small book by Monte Carlo, and shows a call converging to Black and Scholes's value.
//
//	go run ./examples/options
//
// With -tags opencl it runs on the GPU.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"

	"github.com/throughput/throughput/montecarlo"
)

var stock = montecarlo.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25}

var heston = montecarlo.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25,
	Heston: montecarlo.Heston{Reversion: 2, LongVariance: 0.06, VolOfVol: 0.5, Correlation: -0.7}}

func basket(combine montecarlo.Combination, weight float64) montecarlo.Stock {
	return montecarlo.Stock{Rate: 0.05, Basket: &montecarlo.Basket{
		Spots: []float64{100, 100}, Volatilities: []float64{0.25, 0.35}, Dividends: []float64{0.02, 0}, Weights: []float64{weight, weight},
		Correlation: [][]float64{{1, 0.6}, {0.6, 1}}, Combine: combine,
	}}
}

var book = []montecarlo.Option{
	{Stock: stock, Strike: 100, Expiry: 1},
	{Stock: stock, Strike: 95, Expiry: 1, Put: true},
	{Stock: stock, Strike: 100, Expiry: 1, Steps: 52, Style: montecarlo.ArithmeticAsian},
	{Stock: stock, Strike: 100, Expiry: 1, Steps: 52, Style: montecarlo.GeometricAsian},
	{Stock: stock, Strike: 100, Expiry: 1, Steps: 52, Style: montecarlo.DownAndOut, Barrier: 85, Rebate: 1, Continuous: true},
	{Stock: stock, Strike: 100, Expiry: 1, Steps: 52, Style: montecarlo.UpAndIn, Barrier: 120},
	{Stock: stock, Expiry: 1, Steps: 52, Style: montecarlo.FloatingLookback, Put: true},
	{Stock: stock, Strike: 100, Expiry: 1, Steps: 7, Style: montecarlo.ArithmeticAsian, FirstFixing: 0.5},
	{Stock: stock, Strike: 95, Expiry: 1, Put: true, Exercises: 50},
	{Stock: heston, Strike: 100, Expiry: 1},
	{Stock: basket(montecarlo.Sum, 0.5), Strike: 100, Expiry: 1},
	{Stock: basket(montecarlo.BestOf, 1), Strike: 100, Expiry: 1},
	{Stock: basket(montecarlo.WorstOf, 1), Strike: 100, Expiry: 1, Put: true},
}

func main() {
	log.SetFlags(0)
	paths := flag.Int64("paths", 1_000_000, "the `number` of paths")
	seed := flag.Uint64("seed", 1, "the generator's `seed`")
	sobol := flag.Bool("sobol", false, "take Sobol's points in place of random numbers")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%q is not a flag; -h lists them", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	s := montecarlo.Config{Seed: *seed, Paths: *paths, Sobol: *sobol}
	if err := priceBook(ctx, os.Stdout, s); err != nil {
		log.Fatal(err)
	}
	if _, err := converge(ctx, os.Stdout, s); err != nil {
		log.Fatal(err)
	}
}

func priceBook(ctx context.Context, w io.Writer, s montecarlo.Config) error {
	s.Antithetic, s.Control, s.Greeks = true, true, true
	results := make([]montecarlo.Result, len(book))
	if err := montecarlo.Price[float32](ctx, results, book, s); err != nil {
		return err
	}
	fmt.Fprintf(w, "%-32s %17s %17s %17s %17s\n", "option", "price", "delta", "gamma", "vega")
	for i, r := range results {
		fmt.Fprintf(w, "%-32s", describe(book[i]))
		for _, e := range []montecarlo.Estimate{r.Price, r.Delta, r.Gamma, r.Vega} {
			fmt.Fprintf(w, " %8.4f ± %.4f", e.Value, e.StdErr)
		}
		fmt.Fprintln(w)
	}
	return nil
}

func describe(o montecarlo.Option) string {
	name := o.Style.String() + " call"
	if o.Put {
		name = o.Style.String() + " put"
	}
	switch {
	case o.Exercises > 0:
		name += fmt.Sprintf(", %d exercises", o.Exercises)
	case o.FirstFixing > 0:
		name += fmt.Sprint(", from ", o.FirstFixing)
	case o.Stock.Heston != montecarlo.Heston{}:
		name += ", Heston"
	case o.Stock.Basket != nil:
		name += ", " + [...]string{montecarlo.Sum: "mean", montecarlo.BestOf: "best", montecarlo.WorstOf: "worst"}[o.Stock.Basket.Combine] + " of two"
	}
	return name
}

// converge prices the first call on ever more paths. Each line simulates only the new ones, and merges them in.
func converge(ctx context.Context, w io.Writer, s montecarlo.Config) (sofar montecarlo.Result, err error) {
	exact, most := blackScholes(book[0]), s.Paths
	fmt.Fprintf(w, "\nThe European call is worth %.4f by Black and Scholes.\n%12s %10s %10s %10s\n", exact, "paths", "price", "std error", "off by")
	for sofar.Paths < most {
		s.FirstPath, s.Paths = sofar.Paths, min(max(9*sofar.Paths, 100), most-sofar.Paths)
		parts := []montecarlo.Result{{}, sofar}
		if err := montecarlo.Price[float32](ctx, parts[:1], book[:1], s); err != nil {
			return sofar, err
		}
		if sofar.Paths == 0 {
			parts = parts[:1]
		}
		if sofar, err = montecarlo.Merge(parts...); err != nil {
			return sofar, err
		}
		fmt.Fprintf(w, "%12d %10.4f %10.4f %+10.4f\n", sofar.Paths, sofar.Price.Value, sofar.Price.StdErr, sofar.Price.Value-exact)
	}
	return sofar, nil
}

func blackScholes(call montecarlo.Option) float64 {
	s, below := call.Stock, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	forward, spread := s.Spot*math.Exp((s.Rate-s.Dividend)*call.Expiry), s.Volatility*math.Sqrt(call.Expiry)
	d := math.Log(forward/call.Strike)/spread + spread/2
	return math.Exp(-s.Rate*call.Expiry) * (forward*below(d) - call.Strike*below(d-spread))
}
