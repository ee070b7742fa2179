package montecarlo_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	mc "github.com/throughput/throughput/montecarlo"
)

// lognormal returns the undiscounted value of a call (sign 1) or put (-1) on a price whose logarithm is normal.
func lognormal(sign, strike, mean, variance float64) float64 {
	d := (mean - math.Log(strike)) / math.Sqrt(variance)
	return sign * (math.Exp(mean+variance/2)*below(sign*(d+math.Sqrt(variance))) - strike*below(sign*d))
}

// integrate returns the expectation of f of a standard normal number, by the midpoint rule.
func integrate(f func(z float64) float64) (sum float64) {
	const h = 1.0 / 256
	for z := -12 + h/2; z < 20; z += h {
		sum += f(z) * math.Exp(-z*z/2) * h / math.Sqrt(2*math.Pi)
	}
	return sum
}

// exactValue prices an option without simulation: by a closed form, by Spitzer's identity for a floating lookback,
// or, for an arithmetic Asian or a fixed lookback, which must have two steps, by integrating over the first.
func exactValue(o mc.Option) float64 {
	s, n, sign := o.Stock, float64(max(o.Steps, 1)), 1.0
	if o.Put {
		sign = -1
	}
	variance := s.Volatility * s.Volatility * o.Expiry
	start, growth, discount := math.Log(s.Spot), (s.Rate-s.Dividend)*o.Expiry-variance/2, math.Exp(-s.Rate*o.Expiry)
	switch o.Style {
	case mc.European:
		return discount * lognormal(sign, o.Strike, start+growth, variance)
	case mc.GeometricAsian:
		return discount * lognormal(sign, o.Strike, start+growth*(n+1)/(2*n), variance*(n+1)*(2*n+1)/(6*n*n))
	case mc.ArithmeticAsian, mc.FixedLookback:
		return discount * integrate(func(z float64) float64 {
			x := start + growth/2 + math.Sqrt(variance/2)*z
			first, second := math.Exp(x), func(strike float64) float64 { return lognormal(sign, strike, x+growth/2, variance/2) }
			if o.Style == mc.FixedLookback {
				best := sign * max(sign*s.Spot, sign*first, sign*o.Strike)
				return sign*(best-o.Strike) + second(best)
			}
			return second(max(2*o.Strike-first, 1e-300))/2 + max(sign, 0)*max(first-2*o.Strike, 0)/2
		})
	case mc.FloatingLookback:
		extremes := []float64{1} // the expectations of the extreme price after each step, over the spot
		for steps := 1; steps <= o.Steps; steps++ {
			sum := 0.0
			for k := 1; k <= steps; k++ {
				sum += (1 - sign*lognormal(-sign, 1, growth*float64(k)/n, variance*float64(k)/n)) * extremes[steps-k]
			}
			extremes = append(extremes, sum/float64(steps))
		}
		return discount * sign * s.Spot * (math.Exp(growth+variance/2) - extremes[o.Steps])
	}
	level := math.Log(o.Barrier / s.Spot)
	if !o.Continuous {
		return discount * knockInAtSteps(o, level, growth/n, variance/n)
	}
	return discount * integrate(func(z float64) float64 {
		x := growth + math.Sqrt(variance)*z
		chance := min(math.Exp(-2*level*(level-x)/variance), 1) // of a hit, by the reflection principle
		if o.Style == mc.DownAndOut || o.Style == mc.UpAndOut {
			chance = 1 - chance
		}
		return chance * max(sign*(s.Spot*math.Exp(x)-o.Strike), 0)
	})
}

// knockInAtSteps returns the undiscounted value of a down-and-in call that is watched at its steps. It carries the density
// of the paths that are yet to hit along a grid, and prices the rest by the closed form.
func knockInAtSteps(o mc.Option, level, drift, variance float64) (value float64) {
	const cells = 600 // on either side of the barrier
	h := math.Sqrt(variance) / 24
	at := func(i int) float64 { return level + (float64(i-cells)+0.5)*h }
	move := func(by float64) float64 {
		return h * math.Exp(-(by-drift)*(by-drift)/2/variance) / math.Sqrt(2*math.Pi*variance)
	}
	mass, moves := make([]float64, 2*cells), make([]float64, 4*cells)
	for i := range moves {
		moves[i] = move(float64(i-2*cells) * h)
	}
	for i := range mass {
		mass[i] = move(at(i))
	}
	for left := float64(o.Steps - 1); left > 0; left-- {
		next := make([]float64, len(mass))
		for i, m := range mass {
			if i < cells {
				value += m * lognormal(1, o.Strike, math.Log(o.Stock.Spot)+at(i)+left*drift, left*variance)
				continue
			}
			for j := range next {
				next[j] += m * moves[j-i+2*cells]
			}
		}
		mass = next
	}
	return value
}

// rareBook returns options of every style whose value rests on rare paths.
func rareBook() (book []mc.Option) {
	for _, spread := range []float64{2, 4, 8} {
		wild := mc.Stock{Spot: 100, Rate: 0.03, Volatility: spread / 2}
		for _, o := range []mc.Option{
			{Strike: 100},
			{Style: mc.ArithmeticAsian, Strike: 100, Steps: 2},
			{Style: mc.GeometricAsian, Strike: 100, Steps: 7},
			{Style: mc.FixedLookback, Strike: 110, Steps: 2},
			{Style: mc.FloatingLookback, Steps: 9},
			{Style: mc.DownAndOut, Strike: 100, Barrier: 5, Steps: 3, Continuous: true},
			{Style: mc.DownAndIn, Strike: 100, Barrier: 50, Steps: 3, Continuous: true},
			{Style: mc.UpAndOut, Strike: 100, Barrier: 2000, Steps: 3, Continuous: true},
			{Style: mc.UpAndIn, Strike: 100, Barrier: 2000, Steps: 3, Continuous: true},
		} {
			o.Stock, o.Expiry = wild, 4
			put := o
			put.Put = true
			book = append(book, o, put)
		}
	}
	for _, o := range []mc.Option{
		{Strike: 400}, {Strike: 400, Put: true}, {Strike: 25}, {Strike: 25, Put: true},
		{Style: mc.ArithmeticAsian, Strike: 300, Steps: 2},
		{Style: mc.GeometricAsian, Strike: 45, Steps: 7, Put: true},
		{Style: mc.FixedLookback, Strike: 400, Steps: 2},
		{Style: mc.UpAndIn, Strike: 100, Barrier: 400, Steps: 5, Continuous: true},
		{Style: mc.UpAndOut, Strike: 100, Barrier: 350, Steps: 5, Continuous: true},
		{Style: mc.DownAndIn, Strike: 130, Barrier: 60, Steps: 8, Continuous: true},
	} {
		o.Stock, o.Expiry = stock, 1
		book = append(book, o)
	}
	return append(book,
		mc.Option{Stock: mc.Stock{Spot: 100, Rate: 0.08, Volatility: 0.1}, Style: mc.DownAndIn, Strike: 100, Barrier: 50, Expiry: 20, Steps: 40, Continuous: true},
		mc.Option{Stock: mc.Stock{Spot: 100, Dividend: 0.1, Volatility: 0.05}, Style: mc.UpAndIn, Put: true, Strike: 100, Barrier: 115, Expiry: 10, Steps: 1, Continuous: true},
		mc.Option{Stock: mc.Stock{Spot: 100, Rate: 0.08, Volatility: 0.1}, Style: mc.DownAndIn, Strike: 100, Barrier: 50, Expiry: 20, Steps: 12},
		mc.Option{Stock: stock, Style: mc.DownAndIn, Strike: 110, Barrier: 45, Expiry: 1, Steps: 20})
}

func TestErrorBarsHoldWhereRarePathsMatter(t *testing.T) {
	t.Parallel()
	both(t, testRarePaths[float32], testRarePaths[float64])
}

func testRarePaths[T mc.Float](t *testing.T) {
	book := rareBook()
	truths := make([]float64, len(book))
	for i, o := range book {
		truths[i] = exactValue(o)
	}
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		var squares, count float64
		for variates := range uint64(testkit.Size(4, 1)) {
			for seed := range uint64(1 + effort/8) {
				s := mc.Config{Seed: 4*seed + variates, Paths: 2000 + 500*effort, Antithetic: variates&1 != 0, Control: variates&2 != 0}
				for i, r := range price[T](t, be, s, book...) {
					slack := 1e-5 * min(truths[i], 10) // the oracle's quadrature, and float32
					near(t, fmt.Sprintf("%v, seed %d", book[i], s.Seed), r.Price.Value, truths[i], 4.5*r.Price.StdErr+slack)
					if r.Price.StdErr > 0.25*truths[i] {
						t.Errorf("%+v: %+v says little of %v", book[i], r.Price, truths[i])
					}
					if r.Price.StdErr > slack {
						squares += math.Pow((r.Price.Value-truths[i])/r.Price.StdErr, 2)
						count++
					}
				}
			}
		}
		near(t, "the root mean square of the errors, in standard errors", math.Sqrt(squares/count), 1, 0.45)
	})
}

func TestCallAtTheWidestSpread(t *testing.T) {
	wild := mc.Stock{Spot: 100, Volatility: 4}
	truth, delta, vega := blackScholes(wild, 100, 4)
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		got := price[float32](t, be, mc.Config{Paths: 5000 * effort, Greeks: true}, mc.Option{Stock: wild, Strike: 100, Expiry: 4})[0]
		near(t, "the price", got.Price.Value, 99.994, 1e-3)
		near(t, "the price", got.Price.Value, truth, 4*got.Price.StdErr)
		near(t, "delta", got.Delta.Value, delta, 4*got.Delta.StdErr)
		near(t, "vega", got.Vega.Value, vega, 4*got.Vega.StdErr+0.02*vega) // the central difference's own bias is 1.4%
	})
}

func TestOwnPayoffAtAWideSpread(t *testing.T) {
	o := mc.Option{Stock: mc.Stock{Spot: 100, Volatility: 3}, Style: mc.FloatingLookback, Put: true, Expiry: 4, Steps: 20}
	lookback := func(dst []float32, paths mc.Paths[float32]) {
		for step := range paths.Steps() + 1 {
			for i, price := range paths.At(step) {
				dst[i] = max(dst[i], price-paths.At(paths.Steps())[i])
			}
		}
	}
	testkit.CPUs(t, func(t *testing.T, be *backend.Backend) {
		got, err := mc.PriceFuncOn(t.Context(), be, o.Stock, o.Expiry, o.Steps, lookback, mc.Config{Paths: 5000})
		testkit.Check(t, err)
		near(t, "the price", got.Price.Value, exactValue(o), 4*got.Price.StdErr)
		near(t, "its relative error", got.Price.StdErr/got.Price.Value, 0, 0.05)
	})
}

func TestBackendsAgreeOnImportanceSampling(t *testing.T) {
	book := slices.Concat(rareBook()[:18], rareBook()[54:], everyStyle()[:2])
	book = append(book, mc.Option{Stock: book[0].Stock, Style: mc.UpAndOut, Barrier: 1e4, Rebate: 3, Expiry: 4, Steps: testkit.Size(300, 9)})
	s := mc.Config{Seed: 5, FirstPath: 1<<32 - 7, Paths: int64(testkit.Size(150, 20)), Antithetic: true, Control: true, Greeks: true}
	want := price[float64](t, backend.Naive(), s, book...)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for i, got := range price[float64](t, be, s, book...) {
			sameResult(t, got, want[i])
		}
	})
}
