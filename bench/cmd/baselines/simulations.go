package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	philox "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
)

const side, tau = 48, 0.6

type cell [d3q19.Q]float32

func flow(e *harness.Env) (harness.Pair, error) {
	const cells = side * side * side
	sim, err := lbm.NewOn[float32](naive, lbm.Config{NX: side, NY: side, NZ: side, Tau: tau})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(sim)
	density, now, next := harness.Uniform[float32](cells, 1), make([]cell, cells), make([]cell, cells)
	for i := range density {
		density[i] = 1 + density[i]/100
		for q, w := range d3q19.W {
			now[i][q] = float32(w) * density[i]
		}
	}
	return pair(func() error { return sim.Run(context.Background(), 2) }, func() {
		plainStep(next, now)
		plainStep(now, next)
	}, func() error {
		want := make([]float32, cells)
		for i := range now {
			for _, f := range now[i] {
				want[i] += f
			}
		}
		return cmp.Or(sim.Density(density), harness.Near(density, want, 1e-5))
	}), sim.SetState(density, make([]float32, 3*cells))
}

// plainStep is a BGK step on a periodic cube.
func plainStep(next, now []cell) {
	var cx, cy, cz, w cell
	for i, c := range d3q19.C {
		cx[i], cy[i], cz[i], w[i] = float32(c[0]), float32(c[1]), float32(c[2]), float32(d3q19.W[i])
	}
	wrap := func(x int) int {
		if x < 0 {
			return side - 1
		} else if x == side {
			return 0
		}
		return x
	}
	for z := range side {
		for y := range side {
			for x := range side {
				f := &now[x+side*(y+side*z)]
				var density, ux, uy, uz float32
				for i, v := range f {
					density, ux, uy, uz = density+v, ux+cx[i]*v, uy+cy[i]*v, uz+cz[i]*v
				}
				ux, uy, uz = ux/density, uy/density, uz/density
				speedSquared := ux*ux + uy*uy + uz*uz
				for i, v := range f {
					cu, c := cx[i]*ux+cy[i]*uy+cz[i]*uz, &d3q19.C[i]
					equilibrium := w[i] * density * (1 + 3*cu + 4.5*cu*cu - 1.5*speedSquared)
					next[wrap(x+c[0])+side*(wrap(y+c[1])+side*wrap(z+c[2]))][i] = v + (equilibrium-v)*(1/tau)
				}
			}
		}
	}
}

// A normalSource fills z with the normal numbers of a path.
type normalSource func(z []float64, path uint32)

var (
	philoxKeys = philox.NewKeys(0)
	standard   = rand.New(rand.NewPCG(1, 2))
)

func philoxNormals(z []float64, path uint32) {
	for i := 0; i < len(z); i += 2 {
		w0, w1, w2, w3 := philoxKeys.Encrypt(uint32(i/2), 0, path, 0)
		radius := math.Sqrt(-2 * math.Log(philox.Uniform64(w0, w1)))
		sin, cos := math.Sincos(2 * math.Pi * philox.Uniform64(w2, w3))
		z[i], z[i+1] = radius*cos, radius*sin
	}
}

func standardNormals(z []float64, _ uint32) {
	for i := range z {
		z[i] = standard.NormFloat64()
	}
}

func asian(normals normalSource) func(*harness.Env) (harness.Pair, error) {
	const paths, steps = 4096, 252
	s := montecarlo.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25}
	book := []montecarlo.Option{{Stock: s, Style: montecarlo.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: steps}}
	return func(*harness.Env) (harness.Pair, error) {
		var got [1]montecarlo.Result
		var want float64
		return pair(func() error {
			return montecarlo.PriceOn[float64](context.Background(), naive, got[:], book, montecarlo.Config{Paths: paths})
		}, func() {
			drift, diffusion := (s.Rate-s.Dividend-s.Volatility*s.Volatility/2)/steps, s.Volatility/math.Sqrt(steps)
			var z [steps]float64
			total := 0.0
			for path := range uint32(paths) {
				normals(z[:], path)
				x, sum := 0.0, 0.0
				for _, z := range z {
					x += drift + diffusion*z
					sum += math.Exp(x)
				}
				total += max(s.Spot*sum/steps-100, 0)
			}
			want = math.Exp(-s.Rate) * total / paths
		}, func() error {
			return harness.Near([]float64{got[0].Price.Value}, []float64{want}, 6*got[0].Price.StdErr)
		}), nil
	}
}
