package montecarlo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/montecarlo"
)

func Example() {
	stock := montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.2}
	book := []montecarlo.Option{
		{Stock: stock, Strike: 100, Expiry: 1},
		{Stock: stock, Strike: 100, Expiry: 1, Style: montecarlo.ArithmeticAsian, Steps: 12},
	}
	results := make([]montecarlo.Result, len(book))
	settings := montecarlo.Config{Paths: 10_000, Antithetic: true, Control: true}
	if err := montecarlo.Price[float32](context.Background(), results, book, settings); err != nil {
		log.Fatal(err)
	}
	for i, r := range results {
		fmt.Printf("%v: %.2f ± %.3f\n", book[i].Style, r.Price.Value, r.Price.StdErr)
	}
	// Output:
	// European: 10.45 ± 0.020
	// ArithmeticAsian: 6.16 ± 0.002
}

// A digital option pays 1 if the stock ends above 100.
func ExamplePriceFuncOn() {
	cpu, err := backend.CPU(backend.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer cpu.Close()
	digital := func(dst []float64, paths montecarlo.Paths[float64]) {
		for i, last := range paths.At(paths.Steps()) {
			if last > 100 {
				dst[i] = 1
			}
		}
	}
	stock := montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.2}
	r, err := montecarlo.PriceFuncOn(context.Background(), cpu, stock, 1, 1, digital, montecarlo.Config{Paths: 100_000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", r.Price.Value)
	// Output: 0.53
}

// An option to exchange the second stock of a basket for the first.
func ExamplePaths_Stock() {
	basket := &montecarlo.Basket{
		Spots: []float64{100, 95}, Volatilities: []float64{0.3, 0.2},
		Correlation: [][]float64{{1, 0.4}, {0.4, 1}},
	}
	exchange := func(dst []float32, paths montecarlo.Paths[float32]) {
		received, given := paths.Stock(0).At(1), paths.Stock(1).At(1)
		for i := range dst {
			dst[i] = max(received[i]-given[i], 0)
		}
	}
	config := montecarlo.Config{Paths: 1 << 14, Sobol: true}
	r, err := montecarlo.PriceFunc(context.Background(), montecarlo.Stock{Rate: 0.05, Basket: basket}, 1, 1, exchange, config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", r.Price.Value)
	// Output: 14
}

// Sobol's points price a book with an Asian call and a put that may be exercised early.
func ExamplePrice() {
	ctx := context.Background()
	stock := montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.2}
	book := []montecarlo.Option{
		{Stock: stock, Style: montecarlo.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: 12},
		{Stock: stock, Put: true, Strike: 100, Expiry: 1, Exercises: 12},
	}
	results := make([]montecarlo.Result, len(book))
	if err := montecarlo.Price[float32](ctx, results, book, montecarlo.Config{Paths: 1 << 12, Sobol: true}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f %.0f\n", results[0].Price.Value, results[1].Price.Value)
	// Output: 6 6
}
