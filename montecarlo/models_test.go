package montecarlo_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	mc "github.com/throughput/throughput/montecarlo"
)

func heston(volatility, reversion, long, volOfVol, correlation float64) mc.Stock {
	return mc.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: volatility,
		Heston: mc.Heston{Reversion: reversion, LongVariance: long, VolOfVol: volOfVol, Correlation: correlation}}
}

// The wild stock's variance is often 0.
var mild, wild = heston(0.2, 1.5, 0.04, 0.3, -0.7), heston(0.2, 0.5, 0.04, 1, -0.7)

func pair(combine mc.Combination, weight float64, dividends ...float64) mc.Stock {
	return mc.Stock{Rate: 0.05, Basket: &mc.Basket{Spots: []float64{100, 95}, Volatilities: []float64{0.3, 0.2}, Dividends: dividends,
		Weights: []float64{weight, weight}, Correlation: [][]float64{{1, 0.4}, {0.4, 1}}, Combine: combine}}
}

// A known is an option with its value, and how far off that or the method may be.
type known struct {
	mc.Option
	value, slack float64
}

// checkKnown prices the options with Sobol's points in float32, and with random numbers in float64.
func checkKnown(t *testing.T, paths int64, cases []known) {
	var book []mc.Option
	for _, c := range cases {
		book = append(book, c.Option)
	}
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		if be == backend.Naive() || strings.Contains(be.String(), "portable") {
			t.Skip("TestBackendsAgreeOnModels covers the slow backends")
		}
		runs := [][]mc.Result{price[float32](t, be, mc.Config{Seed: 1, Paths: paths * effort, Sobol: true}, book...)}
		if effort > 1 {
			runs = append(runs, price[float64](t, be, mc.Config{Seed: 2, Paths: paths * effort / 4, Antithetic: true, Control: true}, book...))
		}
		for run, results := range runs {
			for i, got := range results {
				near(t, fmt.Sprintf("option %d in run %d", i, run), got.Price.Value, cases[i].value, 4*got.Price.StdErr+cases[i].slack)
				near(t, "its error", got.Price.StdErr, 0, 4*cases[i].value/math.Sqrt(float64(got.Paths)))
			}
		}
	})
}

func TestHestonAgreesWithItsIntegral(t *testing.T) {
	t.Parallel()
	near(t, "the integral, beside QuantLib's,", hestonCall(wild, 100, 1), 6.816606149873422, 1e-6)
	var cases []known
	for _, s := range []mc.Stock{mild, wild, heston(0, 2, 0.09, 0.8, 0.3), heston(0.4, 0, 0, 0.5, -0.9), heston(0.3, 12, 0.01, 3, -1)} {
		for _, strike := range []float64{80, 105} {
			cases = append(cases, known{mc.Option{Stock: s, Strike: strike, Expiry: 0.75}, hestonCall(s, strike, 0.75), 0.005})
		}
	}
	short := heston(0, 2, 0.09, 0.8, 0.3)
	cases = append(cases, known{mc.Option{Stock: short, Strike: 100, Expiry: 0.03}, hestonCall(short, 100, 0.03), 1e-4})
	// With no volatility of volatility, the variance follows its mean.
	mean := stock
	mean.Volatility = math.Sqrt(0.04 + (0.16-0.04)*(1-math.Exp(-2))/2)
	value, _, _ := blackScholes(mean, 100, 1)
	checkKnown(t, int64(testkit.Size(2048, 256)), append(cases, known{mc.Option{Stock: heston(0.4, 2, 0.04, 0, -0.5), Strike: 100, Expiry: 1}, value, 0.005}))
}

// The values are QuantLib 1.29's: by its closed forms, and by its finite differences, which are good to the slack.
// Early exercise under a model also loses a little by its rule.
func TestModelsAgreeWithQuantLib(t *testing.T) {
	t.Parallel()
	on := func(s mc.Stock, o mc.Option) mc.Option {
		o.Stock, o.Strike, o.Expiry = s, 100, 1
		return o
	}
	barrier := mc.Option{Style: mc.DownAndOut, Barrier: 90, Steps: 1, Continuous: true}
	late, put, bermudan := mc.Option{Style: mc.GeometricAsian, Steps: 7, FirstFixing: 0.5}, mc.Option{Put: true}, mc.Option{Put: true, Exercises: 12}
	cases := []known{
		{on(stock, late), 10.174181, 1e-4}, {on(mild, late), 7.131960, 0.002}, {on(wild, late), 5.610428, 0.005},
		{on(mild, barrier), 7.2380, 0.005}, {on(wild, barrier), 5.3747, 0.005},
		{on(pair(mc.BestOf, 1, 0.02, 0), mc.Option{}), 16.611243, 1e-4}, {on(pair(mc.WorstOf, 1, 0.02, 0), put), 13.585721, 1e-4},
		{on(pair(mc.Sum, 0.5, 0.02, 0), put), 7.4106, 3e-4}, {on(pair(mc.Sum, 0.5, 0.02, 0), bermudan), 7.9000, 0.01},
		{on(mild, bermudan), 6.4208, 0.01}, {on(wild, bermudan), 4.2482, 0.015}, {on(pair(mc.BestOf, 1, 0.1, 0.1), mc.Option{Exercises: 12}), 11.2831, 0.02},
	}
	checkKnown(t, int64(testkit.Size(2048, 256)), cases[:testkit.Size(len(cases), 9)])
}

// The paths are enough for the random error to be well below what the rule may lose.
func TestEarlyExerciseOnUnlikeStocks(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("too many paths")
	}
	book := []mc.Option{
		{Stock: pair(mc.BestOf, 1, 0.1, 0.1), Strike: 100, Expiry: 1, Exercises: 12},
		{Stock: pair(mc.BestOf, 1, 0.02, 0.12), Strike: 100, Expiry: 2, Exercises: 12},
		{Stock: pair(mc.WorstOf, 1, 0.05, 0.02), Strike: 90, Expiry: 1, Exercises: 12},
		{Stock: pair(mc.Sum, 0.5, 0.15, 0), Strike: 100, Expiry: 2, Exercises: 12},
	}
	near(t, "the grid's value, beside QuantLib's,", bermudanPair(book[0]), 11.2831, 0.002)
	for i, got := range price[float32](t, testkit.CPU(t, backend.Best, 0), mc.Config{Paths: 1 << 20, Sobol: true}, book...) {
		near(t, fmt.Sprintf("option %d", i), got.Price.Value, bermudanPair(book[i]), 0.02)
	}
}

func TestExerciseThatNeverPaysLosesNothing(t *testing.T) {
	free := pair(mc.WorstOf, 1, 0.02, 0)
	free.Rate = 0
	be, s := testkit.CPU(t, backend.Best, 1), mc.Config{Paths: 256}
	for _, o := range []mc.Option{{Stock: pair(mc.BestOf, 1)}, {Stock: pair(mc.Sum, 0.5)}, {Stock: free, Put: true}} {
		o.Strike, o.Expiry = 100, 1
		american := o
		american.Exercises = 50
		got := price[float32](t, be, s, american, o)
		near(t, "the American price", got[0].Price.Value, got[1].Price.Value, 0)
	}
}

func TestEarlyExerciseAgreesWithATree(t *testing.T) {
	t.Parallel()
	var cases []known
	for _, o := range []mc.Option{
		{Stock: mc.Stock{Spot: 36, Rate: 0.06, Volatility: 0.2}, Put: true, Strike: 40, Expiry: 1, Exercises: 50},
		{Stock: mc.Stock{Spot: 100, Rate: 0.03, Dividend: 0.07, Volatility: 0.3}, Strike: 95, Expiry: 3, Exercises: 10},
		{Stock: stock, Put: true, Strike: 200, Expiry: 1, Exercises: 4},
		{Stock: mc.Stock{Spot: 44, Rate: 0.06, Volatility: 0.4}, Put: true, Strike: 40, Expiry: 2, Exercises: 260},
		{Stock: mc.Stock{Spot: 100, Rate: 0.05, Volatility: 0.2}, Strike: 100, Expiry: 1, Exercises: 20}, // never early
		{Stock: mc.Stock{Spot: 100, Rate: 0.01, Dividend: 0.08, Volatility: 0.25}, Put: true, Strike: 130, Expiry: 2, Exercises: 25},
		{Stock: mc.Stock{Spot: 70, Rate: -0.01, Dividend: -0.05, Volatility: 0.1}, Put: true, Strike: 100, Expiry: 2, Exercises: 8}, // two boundaries
	}[:testkit.Size(7, 3)] {
		cases = append(cases, known{o, binomial(o), 2e-5 * o.Stock.Spot})
	}
	checkKnown(t, int64(testkit.Size(2048, 512)), cases)
}

func TestGreeksOfModels(t *testing.T) {
	t.Parallel()
	american := mc.Option{Stock: stock, Put: true, Strike: 105, Expiry: 1, Exercises: 10}
	formulas := []func(mc.Stock) float64{
		func(s mc.Stock) float64 { value, _, _ := blackScholes(s, 105, 1); return value },
		func(s mc.Stock) float64 { value, _, _ := blackScholes(s, 260, 1); return value },
		func(s mc.Stock) float64 { return hestonCall(s, 105, 1) },
		func(s mc.Stock) float64 { o := american; o.Stock = s; return binomial(o) },
	}
	book := []mc.Option{{Stock: stock, Strike: 105, Expiry: 1}, {Stock: stock, Strike: 260, Expiry: 1}, {Stock: mild, Strike: 105, Expiry: 1}, american}
	book = book[:testkit.Size(4, 2)]
	wants := make([][3]float64, len(book))
	for i, o := range book {
		wants[i][0], wants[i][1], wants[i][2] = greeks(o.Stock, formulas[i])
	}
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		for i, r := range price[float32](t, be, mc.Config{Paths: 8192 * effort, Sobol: true, Greeks: true}, book...) {
			for k, got := range []mc.Estimate{r.Delta, r.Gamma, r.Vega} {
				what, size := fmt.Sprintf("Greek %d of option %d", k, i), math.Abs(wants[i][k])
				near(t, what, got.Value, wants[i][k], 4*got.StdErr+0.003*size)
				near(t, what+": the error", got.StdErr, 0, 0.7*size/math.Sqrt(float64(effort)))
			}
		}
	})
}

func TestNewIntervalsCoverTheTruth(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("a coverage needs many seeds")
	}
	call, _, _ := blackScholes(stock, 100, 1)
	american := mc.Option{Stock: stock, Put: true, Strike: 100, Expiry: 1, Exercises: 5}
	cases := []known{
		{Option: mc.Option{Stock: stock, Strike: 100, Expiry: 1}, value: call},
		{Option: mc.Option{Stock: stock, Strike: 100, Expiry: 1, Style: mc.GeometricAsian, Steps: 7, FirstFixing: 0.5}, value: 10.174181198351203},
		{Option: mc.Option{Stock: pair(mc.BestOf, 1, 0.02, 0), Strike: 100, Expiry: 1}, value: 16.611242726971124},
		{Option: mc.Option{Stock: wild, Strike: 100, Expiry: 1}, value: hestonCall(wild, 100, 1)},
		{Option: american, value: binomial(american)},
	}
	be, seeds := testkit.CPU(t, backend.Best, 1), 400
	for i, c := range cases {
		for _, s := range []mc.Config{{Paths: 1000}, {Paths: 1024, Sobol: true}, {Paths: 777, Sobol: true, Control: true}} {
			covered := 0.0
			for s.Seed = 0; s.Seed < uint64(seeds); s.Seed++ {
				if got := price[float32](t, be, s, c.Option)[0].Price; math.Abs(got.Value-c.value) <= 1.96*got.StdErr {
					covered++
				}
			}
			near(t, fmt.Sprintf("the coverage of option %d with %+v", i, s), covered/float64(seeds), 0.95, 3.5*math.Sqrt(0.95*0.05/float64(seeds)))
		}
	}
}

func TestSobolCutsTheError(t *testing.T) {
	be, asian := testkit.CPU(t, backend.Best, 0), mc.Option{Stock: stock, Style: mc.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: testkit.Size(252, 12)}
	plain, sobol := price[float64](t, be, mc.Config{Paths: 8192}, asian)[0], price[float64](t, be, mc.Config{Paths: 8192, Sobol: true}, asian)[0]
	near(t, "the error", sobol.Price.StdErr, 0, plain.Price.StdErr/10)
	got := price[float64](t, be, mc.Config{Paths: 1 << 30, Sobol: true, TargetError: 0.02}, asian)[0]
	if got.Paths > 8192 || got.Paths&(got.Paths-1) != 0 || got.Price.StdErr > 0.02 {
		t.Errorf("the target gives %v on %d paths", got.Price, got.Paths)
	}
}

// Stored results rest on the direction numbers, the scrambling and the bridge, which must never change.
func TestSobolIsPinned(t *testing.T) {
	asian := mc.Option{Stock: stock, Style: mc.ArithmeticAsian, Expiry: 1, Steps: 140}
	near(t, "the price", price[float64](t, backend.Naive(), mc.Config{Seed: 5, FirstPath: 0xabcdef123, Paths: 40, Sobol: true}, asian)[0].Price.Value, 97.25190411666983, 1e-9)
}

// everyModel returns each style under each model, and early exercise.
func everyModel() (book []mc.Option) {
	three := mc.Stock{Rate: 0.03, Basket: &mc.Basket{Spots: []float64{50, 20, 30}, Volatilities: []float64{0.3, 0, 0.5},
		Correlation: [][]float64{{1, 0.5, -1}, {0.5, 1, -0.5}, {-1, -0.5, 1}}}} // which is singular
	for _, s := range []mc.Stock{wild, three, pair(mc.WorstOf, 1.1), stock}[:testkit.Size(4, 2)] {
		for i, o := range everyStyle() {
			if o.Stock = s; o.Style == mc.ArithmeticAsian && !o.Continuous && !o.IncludeSpot {
				o.FirstFixing = 0.3
			}
			if !(o.Continuous && o.Barrier > 0 && s.Basket != nil) && i%testkit.Size(1, 5) == 0 {
				book = append(book, o)
			}
		}
	}
	if !testing.Short() {
		book = append(book, mc.Option{Stock: wild, Put: true, Strike: 100, Expiry: 0.1, Exercises: 3})
	}
	return append(book, mc.Option{Stock: stock, Put: true, Strike: 100, Expiry: 1, Exercises: 3},
		mc.Option{Stock: stock, Style: mc.FixedLookback, Strike: 100, Expiry: 1, Steps: testkit.Size(300, 131)},
		mc.Option{Stock: three, Put: true, Strike: 100, Expiry: 1, Exercises: 2})
}

// Polynomials stand in for the normal distribution to some 1e-9, which the differences of the Greeks magnify.
func TestBackendsAgreeOnModels(t *testing.T) {
	t.Parallel()
	book := everyModel()
	for _, sobol := range []bool{false, true} {
		s := mc.Config{Seed: 3, FirstPath: 1<<33 - 45, Paths: int64(testkit.Size(90, 40)), Sobol: sobol, Antithetic: true, Control: true}
		s.Greeks = !testing.Short()
		want := price[float64](t, backend.Naive(), s, book...)
		testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
			results := want // which must then at least be numbers
			if be != backend.Naive() {
				results = price[float64](t, be, s, book...)
			}
			for i, got := range results {
				what := fmt.Sprintf("with Sobol %v, option %d's ", sobol, i)
				near(t, what+"price", got.Price.Value, want[i].Price.Value, 1e-6)
				near(t, what+"error", got.Price.StdErr, want[i].Price.StdErr, 1e-6)
				near(t, what+"delta", got.Delta.Value, want[i].Delta.Value, 1e-6)
				near(t, what+"gamma", got.Gamma.Value, want[i].Gamma.Value, 1e-6)
				near(t, what+"vega", got.Vega.Value, want[i].Vega.Value, 1e-4)
			}
		})
	}
}

func TestModelsMerge(t *testing.T) {
	book := []mc.Option{{Stock: stock, Put: true, Strike: 100, Expiry: 1, Exercises: 3}, {Stock: stock, Strike: 300, Expiry: 1}, {Stock: wild, Strike: 100, Expiry: 0.2}}
	book = book[:testkit.Size(3, 2)]
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, sobol := range []bool{false, true} {
			part := func(first, paths int64, book ...mc.Option) (r []mc.Result) {
				s := mc.Config{FirstPath: first, Paths: paths, Sobol: sobol, Antithetic: true, Control: true, Greeks: true}
				sent, err := json.Marshal(price[float64](t, be, s, book...))
				testkit.Check(t, errors.Join(err, json.Unmarshal(sent, &r)))
				return r
			}
			a, b, c := part(0, 5, book...), part(5, 70, book...), part(75, 125, book...)
			for i, o := range book {
				merged, err := mc.Merge(c[i], a[i], b[i])
				testkit.Check(t, err)
				sameResult(t, merged, part(0, 200, o)[0])
			}
		}
	})
}

func TestFirstReleasesResultsMerge(t *testing.T) {
	file, err := os.ReadFile("testdata/first_release.json")
	var stored []mc.Result
	testkit.Check(t, errors.Join(err, json.Unmarshal(file, &stored)))
	book := []mc.Option{{Stock: stock, Style: mc.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: 12},
		{Stock: stock, Style: mc.UpAndOut, Strike: 110, Barrier: 160, Rebate: 1, Expiry: 1, Steps: 5, Continuous: true}}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		s := mc.Config{Seed: 7, Paths: 150, Antithetic: true, Control: true, Greeks: true}
		whole := price[float64](t, be, s, book...)
		s.FirstPath, s.Paths = 100, 50
		for i, more := range price[float64](t, be, s, book...) {
			merged, err := mc.Merge(stored[i], more)
			testkit.Check(t, err)
			whole[i].Gamma = more.Gamma // which only the new paths have
			sameResult(t, merged, whole[i])
		}
	})
}

// The option to exchange one stock for another has Margrabe's formula.
func TestOwnPayoffOnABasket(t *testing.T) {
	want, _, _ := blackScholes(mc.Stock{Spot: 100, Dividend: 0.02, Volatility: math.Sqrt(0.09 + 0.04 - 2*0.4*0.3*0.2)}, 95, 1)
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		got, err := mc.PriceFuncOn(t.Context(), be, pair(mc.Sum, 3, 0.02, 0), 1, 3, func(dst []float32, paths mc.Paths[float32]) {
			for i := range dst {
				first, second := paths.Stock(0), paths.Stock(1)
				dst[i] = max(first.At(3)[i]-second.At(3)[i], 0)
				if sum := 3 * (first.At(2)[i] + second.At(2)[i]); math.Abs(float64(paths.At(2)[i]/sum-1)) > 1e-5 || second.At(0)[i] != 95 {
					t.Errorf("the basket is at %v, and its stocks add up to %v", paths.At(2)[i], sum)
				}
			}
		}, mc.Config{Paths: 4096 * effort, Sobol: true})
		testkit.Check(t, err)
		near(t, "the price", got.Price.Value, want, 4*got.Price.StdErr)
		near(t, "its error", got.Price.StdErr, 0, 0.1)
	})
}

func TestBadModels(t *testing.T) {
	correlated := func(rows ...[]float64) func(*mc.Option) {
		return func(o *mc.Option) {
			each := slices.Repeat([]float64{0.2}, len(rows))
			o.Stock = mc.Stock{Basket: &mc.Basket{Spots: each, Volatilities: each, Correlation: rows}}
		}
	}
	for phrase, spoil := range map[string]func(o *mc.Option){
		"not symmetric":                correlated([]float64{1, 0.2}, []float64{0.3, 1}),
		"the diagonal":                 correlated([]float64{0.04, 0}, []float64{0, 0.09}),
		"[0][1] is NaN":                correlated([]float64{1, math.NaN()}, []float64{0, 1}),
		"Correlation[1] has 1":         correlated([]float64{1, 0}, []float64{0}),
		"not positive semidefinite":    correlated([]float64{1, 0.9, -0.9}, []float64{0.9, 1, 0.9}, []float64{-0.9, 0.9, 1}),
		"Spots has 0":                  correlated(),
		"Weights[0] is -1":             func(o *mc.Option) { o.Stock = pair(mc.Sum, -1) },
		"Dividends has 1":              func(o *mc.Option) { o.Stock = pair(mc.Sum, 1, 0) },
		"only a Rate":                  func(o *mc.Option) { o.Stock = pair(mc.Sum, 1); o.Stock.Heston = mild.Heston },
		"watched only at its steps":    func(o *mc.Option) { o.Stock, o.Style, o.Barrier, o.Continuous = pair(mc.Sum, 1), mc.UpAndIn, 300, true },
		"Heston.Correlation is 2":      func(o *mc.Option) { o.Stock.Heston.Correlation = 2 },
		"Heston.VolOfVol is -1":        func(o *mc.Option) { o.Stock.Heston.VolOfVol = -1 },
		"more than 100000 steps":       func(o *mc.Option) { o.Stock.Heston.Reversion = 1e300 },
		"too wide a spread":            func(o *mc.Option) { o.Stock = heston(0.2, 1, 20, 0.3, 0) },
		"Exercises is 1001":            func(o *mc.Option) { o.Exercises = 1001 },
		"only the European style":      func(o *mc.Option) { o.Style, o.Exercises = mc.GeometricAsian, 2 },
		"only an Asian":                func(o *mc.Option) { o.FirstFixing = 0.5 },
		"FirstFixing is 2, Expiry 1 a": func(o *mc.Option) { o.Style, o.FirstFixing = mc.GeometricAsian, 2 },
	} {
		book, results := slices.Repeat([]mc.Option{{Stock: stock, Strike: 100, Expiry: 1, Steps: 2}}, 2), []mc.Result{{Paths: 7}, {}}
		spoil(&book[1])
		testkit.Invalid(t, mc.Price[float32](t.Context(), results, book, mc.Config{Paths: 10}), "option 1", phrase)
		if results[0].Paths != 7 {
			t.Errorf("%s: a result was written", phrase)
		}
	}
	testkit.Invalid(t, mc.Price[float32](t.Context(), nil, nil, mc.Config{Paths: 2, FirstPath: 1 << 36, Sobol: true}), "2³⁶")
}

// However odd the numbers, a put is worth from its forward's gain up to its strike, and no less for early exercise.
func TestOddModelsKeepTheirBounds(t *testing.T) {
	t.Parallel()
	r, be := testkit.Rand(t), testkit.CPU(t, backend.Best, 1)
	oneOf := func(xs ...float64) float64 { return xs[r.IntN(len(xs))] }
	for i := range testkit.Size(600, 12) {
		s := mc.Stock{Spot: oneOf(1e-3, 1, 1e6), Rate: oneOf(-0.05, 0, 0.01, 0.3), Dividend: oneOf(-0.1, 0, 0.1), Volatility: oneOf(0, 1e-9, 1e-3, 0.2, 0.7)}
		put := mc.Option{Stock: s, Put: true, Strike: s.Spot * oneOf(0, 0.5, 1, 1.1, 50), Expiry: oneOf(0, 1e-9, 0.01, 1)}
		switch i % 3 {
		case 1:
			put.Stock.Heston = mc.Heston{Reversion: oneOf(0, 1e-12, 3), LongVariance: oneOf(0, 1e-12, 0.2), VolOfVol: oneOf(0, 1e-20, 1e-4, 2), Correlation: oneOf(-1, 0, 0.5, 1)}
		case 2:
			both, rho := func(x float64) []float64 { return []float64{x, x} }, oneOf(-1, 0, 1)
			put.Stock = mc.Stock{Rate: s.Rate, Basket: &mc.Basket{Spots: both(s.Spot / 2), Volatilities: both(s.Volatility), Dividends: both(s.Dividend),
				Correlation: [][]float64{{1, rho}, {rho, 1}}}}
		}
		book := []mc.Option{put, put}
		if i%3 == 0 || i%20 == 19 { // a regression takes long
			book[1].Exercises = 2 + r.IntN(5)
		}
		got := price[float32](t, be, mc.Config{Paths: 512, Sobol: i%2 == 0, Control: i%4 < 2, Greeks: i%5 == 0}, book...)
		european, american := got[0].Price, got[1].Price
		slack, cash := 5*(european.StdErr+american.StdErr)+1e-5*(s.Spot+put.Strike), put.Strike*math.Exp(-s.Rate*put.Expiry)
		if least := max(cash-s.Spot*math.Exp(-s.Dividend*put.Expiry), 0); !(european.Value >= least-slack && european.Value <= cash+slack &&
			american.Value >= european.Value-slack && american.Value <= max(cash, put.Strike)+slack) {
			t.Errorf("%+v on %+v is worth %v, and %v without early exercise", book[1], s, american, european)
		}
	}
}

func TestModelsKeepThePromises(t *testing.T) {
	book := []mc.Option{
		{Stock: wild, Strike: 100, Expiry: 0.5}, {Stock: pair(mc.Sum, 0.5), Put: true, Strike: 100, Expiry: 1, Exercises: testkit.Size(2, 0)},
		{Stock: stock, Put: true, Strike: 100, Expiry: 1, Exercises: 3},
	}
	results := make([]mc.Result, len(book))
	call := func(be *backend.Backend) error {
		return mc.PriceOn[float32](context.Background(), be, results, book, mc.Config{Paths: int64(testkit.Size(4000, 300)), Sobol: true})
	}
	testkit.SameBits(t, func(be *backend.Backend) ([]mc.Result, error) { return results, call(be) })
	testkit.NoAllocs(t, call)
	testkit.Profiled(t, call)
}
