package montecarlo_test

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	mc "github.com/throughput/throughput/montecarlo"
)

func TestPublishedPrices(t *testing.T) {
	t.Parallel()
	both(t, testPublishedPrices[float32], testPublishedPrices[float64])
}

func testPublishedPrices[T mc.Float](t *testing.T) {
	barriers := map[string]mc.Style{"DownOut": mc.DownAndOut, "UpOut": mc.UpAndOut, "DownIn": mc.DownAndIn, "UpIn": mc.UpAndIn}
	for _, c := range []struct {
		file      string
		paths     int64
		precision float64
		finish    func(o *mc.Option, r record)
	}{
		{"european.csv", 4000, 5e-5, func(*mc.Option, record) {}},
		{"barrier.csv", 1000, 5e-5, func(o *mc.Option, r record) {
			o.Style, o.Barrier, o.Rebate = barriers[r["barrier_type"]], r.number("barrier"), r.number("rebate")
			o.Steps, o.Continuous = 32, true
		}},
		{"asian_geometric.csv", 4000, 5e-5, func(o *mc.Option, r record) {
			o.Style, o.Steps = mc.GeometricAsian, int(r.number("fixings_0_is_continuous"))
			if o.Steps == 0 {
				o.Steps, o.Continuous = 32, true
			}
		}},
		{"asian_arithmetic.csv", 200, 0.02, func(o *mc.Option, r record) {
			o.Style, o.Expiry = mc.ArithmeticAsian, r.number("first_fixing_t")+r.number("length_t")
			o.Steps, o.IncludeSpot = int(r.number("fixings"))-1, true
		}},
	} {
		t.Run(c.file, func(t *testing.T) {
			rows := table(t, c.file)
			var book []mc.Option
			for _, r := range rows {
				o := mc.Option{Put: r["type"] == "put", Strike: r.number("strike"), Expiry: r.number("t")}
				o.Stock = mc.Stock{Spot: r.number("spot"), Rate: r.number("r"), Dividend: r.number("q"), Volatility: r.number("vol")}
				c.finish(&o, r)
				book = append(book, o)
			}
			statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
				for _, reduce := range []bool{false, true} {
					s := mc.Config{Seed: 7, Paths: effort * c.paths, Antithetic: reduce, Control: reduce}
					for i, got := range price[T](t, be, s, book...) {
						near(t, fmt.Sprint("row ", i+1), got.Price.Value, rows[i].number("price"), 4*got.Price.StdErr+c.precision)
					}
				}
			})
		})
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	t.Parallel()
	call := mc.Option{Stock: stock, Strike: 100, Expiry: 1}
	truth, _, _ := blackScholes(stock, 100, 1)
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		seeds := 100 * min(effort, 8)
		for variates := range testkit.Size(4, 1) {
			covered := 0.0
			for seed := range uint64(seeds) {
				s := mc.Config{Seed: seed, Paths: 1000, Antithetic: variates&1 != 0, Control: variates&2 != 0}
				if got := price[float32](t, be, s, call)[0].Price; math.Abs(got.Value-truth) <= 1.96*got.StdErr {
					covered++
				}
			}
			near(t, fmt.Sprint("the coverage with variates ", variates), covered/float64(seeds), 0.95, 3.5*math.Sqrt(0.95*0.05/float64(seeds)))
		}
	})
}

func TestGreeks(t *testing.T) {
	_, delta, vega := blackScholes(stock, 105, 0.5)
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		s := mc.Config{Paths: 8000 * effort, Greeks: true, Antithetic: true}
		got := price[float32](t, be, s, mc.Option{Stock: stock, Strike: 105, Expiry: 0.5})[0]
		near(t, "delta", got.Delta.Value, delta, 4*got.Delta.StdErr)
		near(t, "vega", got.Vega.Value, vega, 4*got.Vega.StdErr)
		near(t, "delta's error", got.Delta.StdErr, 0, 0.005)
		near(t, "vega's error", got.Vega.StdErr, 0, 0.5)
	})
}

// A call struck at 0 on a stock of tiny volatility is worth the stock, with an error far below what a float32
// running sum would lose. With -long it takes 10⁹ paths.
func TestLongSumsKeepTheirAccuracy(t *testing.T) {
	t.Parallel()
	quiet := mc.Stock{Spot: 100, Volatility: 1e-3}
	statistically(t, func(t *testing.T, be *backend.Backend, effort int64) {
		paths := int64(testkit.Size(500_000, 20_000)) * effort
		if *long && effort > 1 {
			paths = 1e9
		}
		got := price[float32](t, be, mc.Config{Paths: paths}, mc.Option{Stock: quiet, Expiry: 1})[0].Price
		t.Logf("%d paths: off by %.2g, with a standard error of %.2g", paths, got.Value-100, got.StdErr)
		near(t, "the price", got.Value, 100, 4*got.StdErr+100*1e-7)
		near(t, "the spread", got.StdErr*math.Sqrt(float64(paths)), 0.1, 0.002)
	})
}

var long = flag.Bool("long", false, "sum 10⁹ paths")
