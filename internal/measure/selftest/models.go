package selftest

import (
	"context"
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
)

var modelChecks = []Check{
	{"lbm", "turbulent flow past walls, and their drag", agree(1e-5, channel[float32])},
	{"lbm", "a wind tunnel's means", agree(1e-5, tunnel(false))},
	{"lbm", "16-bit storage", agree(1e-3, tunnel(true))},
	{"lbm", "a slab between its neighbours", agree(1e-5, slab)},
	{"lbm", "64-bit floats", agree(1e-12, channel[float64])},
	{"mc", "the generator's bits", agree(exact, words)},
	{"mc", "normal numbers", agree(1e-4, normals)},
	{"mc", "four styles with Greeks, in float32", agree(1e-2, prices)},
	{"mc", "Heston, a basket and early exercise, with Sobol's points", agree(1e-2, modelPrices)},
	{"mc", "a basket's paths for a payoff on the host", agree(1e-2, ownPayoff)},
	{"gjk", "depths of overlapping hulls", agree(1e-3, depths)},
	{"solv", "sub-steps, and a chain of joints", agree(1e-3, pendulum)},
	{"solv", "a chain that is longer than a work-group", agree(1e-3, longChain)},
	{"gjk", "a scene's pairs, manifolds and rays", agree(1e-3, sceneQueries)},
	{"solv", "a world with terrain, a hinge and sleep", agree(2e-3, smallWorld)},
}

func channel[T lbm.Float](b *backend.Backend) ([]T, error) {
	flow := func(_, _, _ float64) [3]float64 { return [3]float64{0.05, 0, 0} }
	c := lbm.Config{NX: 13, NY: 7, NZ: 3, Tau: 0.6, Collision: lbm.TRT, Smagorinsky: 0.1, InletVelocity: flow, WallVelocity: flow}
	c.Cells = make([]lbm.Cell, c.NX*c.NY*c.NZ)
	for i := range c.Cells {
		switch x, y := i%c.NX, i/c.NX%c.NY; {
		case y == 0:
			c.Cells[i] = lbm.Solid
		case y == c.NY-1:
			c.Cells[i] = lbm.MovingWall
		case x == 0:
			c.Cells[i] = lbm.Inlet
		case x == c.NX-1:
			c.Cells[i] = lbm.Outlet
		}
	}
	sim, err := lbm.NewOn[T](b, c)
	if err != nil {
		return nil, err
	}
	n := len(c.Cells)
	fields := make([]T, 4*n)
	err = errors.Join(sim.Run(context.Background(), 3), sim.Density(fields[:n]), sim.Velocity(fields[n:]))
	force, forceErr := sim.Force(nil)
	return append(fields, T(force[0])), errors.Join(err, forceErr, sim.Close())
}

// tunnel has walls without friction, a curved body, a ramp and an absorbing layer.
func tunnel(half bool) func(*backend.Backend) ([]float32, error) {
	return func(b *backend.Backend) ([]float32, error) {
		c := lbm.Config{NX: 12, NY: 7, NZ: 2, Tau: 0.6, InletRamp: 2, OutletLayer: 3, HalfStorage: half}
		c.InletVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{0.05, 0, 0} }
		c.WallDistance = func(x, y, _ int, _ [3]int) float64 { return float64(1+(x+y)%4) / 5 }
		c.Cells = make([]lbm.Cell, c.NX*c.NY*c.NZ)
		for i := range c.Cells {
			switch x, y := i%c.NX, i/c.NX%c.NY; {
			case y == 0:
				c.Cells[i] = lbm.Slip
			case x == 0:
				c.Cells[i] = lbm.Inlet
			case x == c.NX-1:
				c.Cells[i] = lbm.Outlet
			case x == 3 && y == 3:
				c.Cells[i] = lbm.Solid
			}
		}
		sim, err := lbm.NewOn[float32](b, c)
		if err != nil {
			return nil, err
		}
		velocity := make([]float32, 3*len(c.Cells))
		err = errors.Join(sim.StartAveraging(lbm.AverageOptions{FieldInterval: 3}), sim.Run(context.Background(), 6), sim.MeanVelocity(velocity))
		force, forceErr := sim.MeanForce(nil)
		return append(velocity, float32(force[0])), errors.Join(err, forceErr, sim.Close())
	}
}

func words(b *backend.Backend) ([]uint32, error) {
	dst := make([]uint32, 2003)
	return dst, montecarlo.WordsOn(b, backend.Wrap(dst), montecarlo.Stream{Seed: 1<<40 + 7, Index: 3}, 1<<32-100)
}

func normals(b *backend.Backend) ([]float32, error) {
	dst := make([]float32, 2003)
	return dst, montecarlo.NormalOn(b, backend.Wrap(dst), montecarlo.Stream{Seed: 1}, 5)
}

// prices has no payoff with a jump, at which a rounding could move the mean of so few paths.
func prices(b *backend.Backend) (out []float64, err error) {
	option := montecarlo.Option{Stock: montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.25}, Strike: 100, Expiry: 1, Steps: 5}
	book := []montecarlo.Option{option, option, option, option}
	book[1].Style, book[1].Put = montecarlo.GeometricAsian, true
	book[2].Style = montecarlo.FixedLookback
	book[3].Style, book[3].Barrier, book[3].Continuous = montecarlo.DownAndOut, 90, true
	results := make([]montecarlo.Result, len(book))
	err = montecarlo.PriceOn[float32](context.Background(), b, results, book, montecarlo.Config{Paths: 600, Antithetic: true, Greeks: true})
	for _, r := range results {
		out = append(out, r.Price.Value, r.Price.StdErr, r.Delta.Value, r.Vega.Value/100)
	}
	return out, err
}

var twoStocks = montecarlo.Stock{Rate: 0.05, Basket: &montecarlo.Basket{
	Spots: []float64{40, 60}, Volatilities: []float64{0.2, 0.3}, Correlation: [][]float64{{1, 0.5}, {0.5, 1}},
}}

func modelPrices(b *backend.Backend) (out []float64, err error) {
	option := montecarlo.Option{Stock: montecarlo.Stock{Spot: 100, Rate: 0.05, Volatility: 0.1}, Put: true, Strike: 100, Expiry: 0.1}
	book := []montecarlo.Option{option, option, option}
	book[0].Stock.Heston = montecarlo.Heston{Reversion: 1, LongVariance: 0.02, VolOfVol: 1, Correlation: -0.5}
	book[1].Stock, book[1].Exercises = twoStocks, 2
	book[2].Exercises = 3
	results := make([]montecarlo.Result, len(book))
	err = montecarlo.PriceOn[float32](context.Background(), b, results, book, montecarlo.Config{Paths: 100, Sobol: true, Control: true})
	for _, r := range results {
		out = append(out, r.Price.Value, r.Price.StdErr)
	}
	return out, err
}

func ownPayoff(b *backend.Backend) ([]float64, error) {
	r, err := montecarlo.PriceFuncOn(context.Background(), b, twoStocks, 1, 2, func(dst []float32, paths montecarlo.Paths[float32]) {
		for i := range dst {
			dst[i] = paths.At(2)[i] - paths.Stock(1).At(1)[i]
		}
	}, montecarlo.Config{Paths: 100})
	return []float64{r.Price.Value, r.Price.StdErr}, err
}

func depths(b *backend.Backend) (out []float32, err error) {
	hulls := scene.NewHulls(40, 12, 1)
	set, err := collide.NewSetOn(b, hulls.Shapes(), collide.Options{})
	if err != nil {
		return nil, err
	}
	results := make([]collide.Result, len(hulls.Pairs))
	err = errors.Join(set.Query(results, hulls.Objects, hulls.Pairs), set.Close())
	for _, r := range results {
		out = append(out, r.Distance)
	}
	return out, err
}
