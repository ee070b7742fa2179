package montecarlo_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	mc "github.com/throughput/throughput/montecarlo"
)

// byDefinition values one path in prices, straight from the documentation of the styles.
func byDefinition[T mc.Float](o mc.Option, normals []T, mirror float64) float64 {
	if o.Style == mc.European {
		o.Steps = 1
	}
	s, dt := o.Stock, o.Expiry/float64(o.Steps)
	path := []float64{s.Spot}
	for i, z := range normals[:o.Steps] {
		path = append(path, path[i]*math.Exp((s.Rate-s.Dividend-s.Volatility*s.Volatility/2)*dt+s.Volatility*math.Sqrt(dt)*mirror*float64(z)))
	}
	last, strike := path[o.Steps], o.Strike
	mean := func(f func(float64) float64) (sum float64) {
		weights := slices.Repeat([]float64{1}, len(path))
		if o.Continuous {
			weights[0], weights[o.Steps] = 0.5, 0.5
		} else if !o.IncludeSpot {
			weights[0] = 0
		}
		total := 0.0
		for i, w := range weights {
			sum, total = sum+w*f(path[i]), total+w
		}
		return sum / total
	}
	best, worst := slices.Max(path), slices.Min(path)
	if o.Put {
		best, worst = worst, best
	}
	switch o.Style {
	case mc.ArithmeticAsian:
		last = mean(math.Abs)
	case mc.GeometricAsian:
		last = math.Exp(mean(math.Log))
	case mc.FixedLookback:
		last = best
	case mc.FloatingLookback:
		strike = worst
	}
	discount := math.Exp(-s.Rate * o.Expiry)
	paid := discount * max(last-strike, 0)
	if o.Put {
		paid = discount * max(strike-last, 0)
	}
	if o.Barrier == 0 {
		return paid
	}

	alive, rebate := 1.0, 0.0
	for i := range o.Steps {
		hit, when := 0.0, float64(i+1)*dt
		if o.Continuous {
			hit = min(1, math.Exp(-2*math.Log(path[i]/o.Barrier)*math.Log(path[i+1]/o.Barrier)/(s.Volatility*s.Volatility*dt)))
			when -= dt / 2
		}
		if (path[i+1] < o.Barrier) != (s.Spot < o.Barrier) {
			hit = 1
		}
		rebate += alive * hit * o.Rebate * math.Exp(-s.Rate*when)
		alive *= 1 - hit
	}
	if o.Style == mc.DownAndOut || o.Style == mc.UpAndOut {
		return alive*paid + rebate
	}
	return (1-alive)*paid + alive*discount*o.Rebate
}

func TestPathsFollowTheirStreams(t *testing.T) { both(t, testPaths[float32], testPaths[float64]) }

func testPaths[T mc.Float](t *testing.T) {
	book := everyStyle()
	book = append(book, mc.Option{Stock: stock, Style: mc.UpAndOut, Barrier: 130, Rebate: 5, Expiry: 1, Steps: testkit.Size(601, 21)})
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, antithetic := range []bool{false, true} {
			s := mc.Config{Seed: 99, FirstPath: 1<<32 - 5, Paths: int64(testkit.Size(131, 9)), Antithetic: antithetic}
			sums, squares, n := make([]float64, len(book)), make([]float64, len(book)), float64(s.Paths)
			for path := range s.Paths {
				normals := make([]T, book[len(book)-1].Steps)
				testkit.Check(t, mc.NormalOn(backend.Naive(), backend.Wrap(normals), mc.Stream{Seed: 99, Index: uint64(s.FirstPath + path)}, 0))
				for i, o := range book {
					x := byDefinition(o, normals, 1)
					if antithetic {
						x = (x + byDefinition(o, normals, -1)) / 2
					}
					sums[i], squares[i] = sums[i]+x, squares[i]+x*x
				}
			}
			for i, got := range price[T](t, be, s, book...) {
				what, tolerance := fmt.Sprintf("%+v", book[i]), 20*stock.Spot*testkit.Epsilon[T]()
				near(t, what, got.Price.Value, sums[i]/n, tolerance)
				near(t, what+": the error", got.Price.StdErr, math.Sqrt((squares[i]-sums[i]*sums[i]/n)/(n-1)/n), tolerance)
			}
		}
	})
}

func TestBackendsAgreeOnVariatesAndGreeks(t *testing.T) {
	book := everyStyle()
	s := mc.Config{Seed: 3, Paths: int64(testkit.Size(500, 20)), Antithetic: true, Control: true, Greeks: true}
	want := price[float64](t, backend.Naive(), s, book...)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for i, got := range price[float64](t, be, s, book...) {
			sameResult(t, got, want[i])
		}
	})
}

func sameResult(t *testing.T, got, want mc.Result) {
	t.Helper()
	for name, pair := range map[string][2]mc.Estimate{
		"the price": {got.Price, want.Price}, "delta": {got.Delta, want.Delta}, "vega": {got.Vega, want.Vega},
		"gamma": {got.Gamma, want.Gamma},
	} {
		near(t, name, pair[0].Value, pair[1].Value, 1e-9)
		near(t, name+"'s variance", math.Pow(pair[0].StdErr, 2), math.Pow(pair[1].StdErr, 2), 1e-9)
	}
	if got.Paths != want.Paths {
		t.Errorf("got %d paths, want %d", got.Paths, want.Paths)
	}
}

func TestControlsAreUnbiasedAndHelp(t *testing.T) {
	be, book, s := testkit.CPU(t, backend.Best, 0), everyStyle(), mc.Config{Paths: int64(testkit.Size(200_000, 2000))}
	plain := price[float64](t, be, s, book...)
	s.Control = true
	for i, got := range price[float64](t, be, s, book...) {
		near(t, fmt.Sprintf("%+v", book[i]), got.Price.Value, plain[i].Price.Value, 4*plain[i].Price.StdErr)
		gain := 0.999
		if book[i].Style == mc.ArithmeticAsian {
			gain = 10
		}
		if got.Price.StdErr*gain > plain[i].Price.StdErr {
			t.Errorf("%+v: the control takes the error from %v to %v", book[i], plain[i].Price.StdErr, got.Price.StdErr)
		}
	}
}

func TestCertainValuesAreExact(t *testing.T) {
	still := mc.Stock{Spot: 100, Rate: 0.1}
	e := math.Exp
	cases := map[mc.Option]float64{
		{Stock: stock, Strike: 90}: 10,
		{Stock: stock, Style: mc.ArithmeticAsian, Put: true, Strike: 107, Steps: 7}:                         7,
		{Stock: stock, Style: mc.UpAndIn, Barrier: 110, Rebate: 2, Strike: 1, Steps: 3}:                     2,
		{Stock: stock, Style: mc.DownAndOut, Barrier: 100, Rebate: 3, Expiry: 1, Steps: 3}:                  3,
		{Stock: still, Strike: 90, Expiry: 2}:                                                               100 - 90*e(-0.2),
		{Stock: still, Style: mc.ArithmeticAsian, Expiry: 2, Steps: 2}:                                      50 * (e(-0.1) + 1),
		{Stock: still, Style: mc.ArithmeticAsian, Expiry: 2, Steps: 2, Continuous: true}:                    500 * (1 - e(-0.2)),
		{Stock: still, Style: mc.GeometricAsian, Expiry: 2, Steps: 2, IncludeSpot: true}:                    100 * e(-0.1),
		{Stock: still, Style: mc.FloatingLookback, Expiry: 2, Steps: 5}:                                     100 - 100*e(-0.2),
		{Stock: still, Style: mc.FixedLookback, Put: true, Strike: 104, Expiry: 2, Steps: 5}:                4 * e(-0.2),
		{Stock: still, Style: mc.UpAndOut, Barrier: 105, Rebate: 1, Expiry: 2, Steps: 2}:                    e(-0.1),
		{Stock: still, Style: mc.UpAndOut, Barrier: 105, Rebate: 1, Expiry: 2, Steps: 2, Continuous: true}:  100.0 / 105,
		{Stock: still, Style: mc.DownAndOut, Barrier: 95, Rebate: 1, Expiry: 2, Steps: 2, Continuous: true}: 100,
		{Stock: still, Style: mc.UpAndIn, Barrier: 100, Rebate: 1, Strike: 90, Expiry: 2, Steps: 2}:         100 - 90*e(-0.2),
	}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for o, want := range cases {
			got := price[float32](t, be, mc.Config{Paths: 1e15, Control: true}, o)[0].Price
			near(t, fmt.Sprintf("%+v", o), got.Value, want, 1e-13)
			near(t, "its error", got.StdErr, 0, 0)
		}
	})
}

func TestMerge(t *testing.T) {
	o := everyStyle()[4]
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		part := func(first, paths int64, seed uint64) (r mc.Result) {
			s := mc.Config{Seed: seed, FirstPath: first, Paths: paths, Control: true, Greeks: true}
			sent, err := json.Marshal(price[float64](t, be, s, o)[0])
			testkit.Check(t, errors.Join(err, json.Unmarshal(sent, &r)))
			return r
		}
		merged, err := mc.Merge(part(71, 29, 1), part(0, 1, 1), part(1, 70, 1))
		testkit.Check(t, err)
		sameResult(t, merged, part(0, 100, 1))

		_, err = mc.Merge(merged, part(99, 2, 1))
		testkit.Invalid(t, err, "path 99")
		_, err = mc.Merge(merged, part(100, 2, 2))
		testkit.Invalid(t, err, "differ")
		_, err = mc.Merge(merged, mc.Result{})
		testkit.Invalid(t, err, "result 1")
	})
}

func TestTargetError(t *testing.T) {
	// The call's payoff has a deviation near 20.9, so 0.25 takes some 7,000 paths: 8,000 is the first check after.
	book := []mc.Option{{Stock: stock, Strike: 100, Expiry: 1}, {Stock: stock, Strike: 50, Put: true, Expiry: 1}, {Stock: stock, Strike: 1e4, Expiry: 1}}
	statistically(t, func(t *testing.T, be *backend.Backend, _ int64) {
		var reports []int64
		s := mc.Config{Paths: 15000, TargetError: 0.25, Progress: func(done, _ int64) { reports = append(reports, done) }}
		got := price[float32](t, be, s, book...)
		if paths := []int64{got[0].Paths, got[1].Paths, got[2].Paths}; !slices.Equal(paths, []int64{8000, 4096, 15000}) {
			t.Errorf("the options took %v paths", paths)
		}
		if !slices.IsSorted(reports) || len(reports) < 3 || reports[len(reports)-1] != s.Paths {
			t.Errorf("the reports are %v", reports)
		}
	})
}

func TestCancellationKeepsFinishedPaths(t *testing.T) {
	statistically(t, func(t *testing.T, be *backend.Backend, _ int64) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		book, results := everyStyle()[:1], make([]mc.Result, 1)
		s := mc.Config{Paths: math.MaxInt64, TargetError: 1e-9, Progress: func(_, _ int64) { cancel() }}
		if err := mc.PriceOn[float64](ctx, be, results, book, s); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		sameResult(t, results[0], price[float64](t, be, mc.Config{Paths: results[0].Paths}, book...)[0])
	})
}

func TestOwnPayoff(t *testing.T) {
	const steps = 300
	asian := func(dst []float64, paths mc.Paths[float64]) {
		for step := range paths.Steps() + 1 {
			for i, price := range paths.At(step) {
				dst[i] += price / (steps + 1)
			}
		}
		for i := range paths.Len() {
			dst[i] = max(dst[i]-100, 0)
		}
	}
	s := mc.Config{Paths: int64(testkit.Size(200, 70)), Antithetic: true, Greeks: true}
	want := price[float64](t, backend.Naive(), s, mc.Option{Stock: stock, Style: mc.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: steps, IncludeSpot: true})
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.NeedType[float64](t, be)
		got, err := mc.PriceFuncOn(t.Context(), be, stock, 1, steps, asian, s)
		testkit.Check(t, err)
		sameResult(t, got, want[0])

		_, err = mc.PriceFuncOn(t.Context(), be, stock, 1, 1, func(dst []float32, _ mc.Paths[float32]) { dst[0] = float32(math.NaN()) }, s)
		testkit.Invalid(t, err, "payoff is NaN")
	})
}

func TestBadInput(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for phrase, spoil := range map[string]func(o *mc.Option, s *mc.Config){
			"option 1: Spot is NaN": func(o *mc.Option, _ *mc.Config) { o.Stock.Spot = math.NaN() },
			"Rate is +Inf":          func(o *mc.Option, _ *mc.Config) { o.Stock.Rate = math.Inf(1) },
			"Volatility is -0.1":    func(o *mc.Option, _ *mc.Config) { o.Stock.Volatility = -0.1 },
			"Volatility is 20 and":  func(o *mc.Option, _ *mc.Config) { o.Stock.Volatility = 20 },
			"Expiry is 730, too":    func(o *mc.Option, _ *mc.Config) { o.Expiry = 730 },
			"Expiry is -1":          func(o *mc.Option, _ *mc.Config) { o.Expiry = -1 },
			"Steps is 0":            func(o *mc.Option, _ *mc.Config) { o.Style = mc.GeometricAsian },
			"Steps is 100001":       func(o *mc.Option, _ *mc.Config) { o.Steps = mc.MaxSteps + 1 },
			"Style(9)":              func(o *mc.Option, _ *mc.Config) { o.Style = 9 },
			"has no barrier":        func(o *mc.Option, _ *mc.Config) { o.Barrier = 90 },
			"UpAndIn needs one":     func(o *mc.Option, _ *mc.Config) { o.Style, o.Steps = mc.UpAndIn, 1 },
			"Continuous is set":     func(o *mc.Option, _ *mc.Config) { o.Continuous = true },
			"Paths is 0":            func(_ *mc.Option, s *mc.Config) { s.Paths = 0 },
			"FirstPath is":          func(_ *mc.Option, s *mc.Config) { s.FirstPath = math.MaxInt64 },
			"TargetError is NaN":    func(_ *mc.Option, s *mc.Config) { s.TargetError = math.NaN() },
		} {
			book, s := slices.Repeat([]mc.Option{{Stock: stock, Strike: 100, Expiry: 1}}, 2), mc.Config{Paths: 10}
			spoil(&book[1], &s)
			results := []mc.Result{{Paths: 7}, {}}
			testkit.Invalid(t, mc.PriceOn[float32](t.Context(), be, results, book, s), phrase)
			if results[0].Paths != 7 {
				t.Errorf("%s: a result was written", phrase)
			}
		}
		huge := []mc.Option{{Stock: mc.Stock{Spot: 1, Rate: 5, Volatility: 0.2}, Expiry: 365}}
		testkit.Invalid(t, mc.PriceOn[float32](t.Context(), be, make([]mc.Result, 1), huge, mc.Config{Paths: 3}), "overflows float32")
		testkit.Invalid(t, mc.PriceOn[float32](t.Context(), be, nil, huge, mc.Config{Paths: 3}), "results has 0")
	})
}

func TestPromises(t *testing.T) {
	book := everyStyle()
	s := mc.Config{Paths: int64(testkit.Size(700, 140)), Control: true, Antithetic: true}
	results, normals := make([]mc.Result, len(book)), make([]float32, testkit.Size(200_000, 70_000))
	call := func(be *backend.Backend) error {
		if err := mc.NormalOn(be, backend.Wrap(normals), mc.Stream{}, 1); err != nil {
			return err
		}
		return mc.PriceOn[float32](context.Background(), be, results, book, s)
	}
	testkit.SameBits(t, func(be *backend.Backend) ([]mc.Result, error) { return results, call(be) })
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func BenchmarkAsian(b *testing.B) {
	b.Run("float32", benchmarkAsian[float32])
	b.Run("float64", benchmarkAsian[float64])
}

func benchmarkAsian[T mc.Float](b *testing.B) {
	book, s := []mc.Option{{Stock: stock, Style: mc.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: 252}}, mc.Config{Paths: 1 << 14}
	testkit.Bench(b, testkit.Work{Amount: 252 << 14, Unit: "Gsteps/s"}, func(b *testing.B, be *backend.Backend) func() error {
		testkit.NeedType[T](b, be)
		results := make([]mc.Result, 1)
		return func() error { return mc.PriceOn[T](context.Background(), be, results, book, s) }
	})
}

func TestMergeSkipsCancelledParts(t *testing.T) {
	book := []mc.Option{{Stock: stock, Strike: 100, Expiry: 1}}
	whole := price[float32](t, backend.Naive(), mc.Config{FirstPath: 10, Paths: 20}, book...)[0]
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, first := range []int64{0, 10, 20, 40} {
		empty := make([]mc.Result, 1)
		err := mc.PriceOn[float32](ctx, backend.Naive(), empty, book, mc.Config{FirstPath: first, Paths: 5})
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
		if got, err := mc.Merge(empty[0], whole); err != nil || got != whole {
			t.Errorf("with no paths from %d: got %+v, %v; want %+v", first, got, err, whole)
		}
	}
}
