package suite

import (
	"context"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/montecarlo"
)

var mc = Kernel{
	Name:      "mc",
	About:     "an Asian option on n paths of 252 steps, in float64 where the device has it",
	Size:      1 << 18,
	TestSizes: []int{1, 70, 3001},
	New: func(n int) (Case, error) {
		if n > mcMostPaths {
			return nil, fmt.Errorf("%w: %d paths are more than the %d that this case takes", backend.ErrInvalid, n, mcMostPaths)
		}
		return &mcCase{paths: int64(n)}, nil
	},
}

const (
	mcSteps     = 252
	mcMostPaths = 1 << 30

	// mcFlops is the arithmetic in one step: half a logarithm, root, sine and cosine, and one exponential, as
	// power series. The generator's integer work, about as much again, is not counted.
	mcFlops = 75
)

var mcBook = []montecarlo.Option{{
	Stock: montecarlo.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25},
	Style: montecarlo.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: mcSteps,
}}

type mcCase struct {
	paths  int64
	on     *backend.Backend
	double bool
	got    [1]montecarlo.Result
}

func (c *mcCase) Cost() Cost {
	steps := mcSteps * float64(c.paths)
	return Cost{Amount: steps / 1e6, Unit: "Msteps/s", Flops: mcFlops * steps, Double: c.double}
}

func (c *mcCase) SetUp(stage *Stage) error {
	info := (*dev.Handle)(stage.Backend).Info()
	c.on, c.double, c.got = stage.Backend, info == nil || info.Float64, [1]montecarlo.Result{}
	return nil
}

func (c *mcCase) Run() error {
	s := montecarlo.Config{Paths: c.paths}
	if c.double {
		return montecarlo.PriceOn[float64](context.Background(), c.on, c.got[:], mcBook, s)
	}
	return montecarlo.PriceOn[float32](context.Background(), c.on, c.got[:], mcBook, s)
}

// mcChecked is the most paths that are priced again for the check.
const mcChecked = 1 << 14

// Check walks the first paths itself, in prices. If those are all, the two means must agree to rounding.
// Otherwise they are two estimates of one value.
func (c *mcCase) Check() error {
	n, payoff, rounding := min(c.paths, mcChecked), mcPayoff[float32], 1e-3
	if c.double {
		payoff, rounding = mcPayoff[float64], 1e-11
	}
	payoffs := make([]float64, n)
	err := checkParts(len(payoffs), func(from, to int) (err error) {
		for path := from; path < to && err == nil; path++ {
			payoffs[path], err = payoff(uint64(path))
		}
		return err
	})
	if err != nil {
		return err
	}
	var sum, squares float64
	for _, paid := range payoffs {
		sum, squares = sum+paid, squares+paid*paid
	}
	want := sum / float64(n)
	variance := max(squares/float64(n)-want*want, 0) * (1/float64(n) - 1/float64(c.paths))
	if got := c.got[0]; got.Paths != c.paths || !near(got.Price.Value, want, rounding+4*math.Sqrt(variance)) {
		return fmt.Errorf("%d paths give %v, want %v", got.Paths, got.Price.Value, want)
	}
	return nil
}

func mcPayoff[T montecarlo.Float](path uint64) (float64, error) {
	var normals [mcSteps]T
	err := montecarlo.NormalOn(backend.Naive(), backend.Wrap(normals[:]), montecarlo.Stream{Index: path}, 0)
	o, s := mcBook[0], mcBook[0].Stock
	dt := o.Expiry / mcSteps
	price, sum := s.Spot, 0.0
	for _, z := range normals {
		price *= math.Exp((s.Rate-s.Dividend-s.Volatility*s.Volatility/2)*dt + s.Volatility*math.Sqrt(dt)*float64(z))
		sum += price
	}
	return math.Exp(-s.Rate*o.Expiry) * max(sum/mcSteps-o.Strike, 0), err
}
