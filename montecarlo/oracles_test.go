package montecarlo_test

import (
	"math"
	"math/cmplx"

	mc "github.com/throughput/throughput/montecarlo"
)

// hestonCall is Lewis's (2000) integral of Heston's characteristic function, in the form of Albrecher and others
// (2007), whose logarithm does not jump.
func hestonCall(s mc.Stock, strike, expiry float64) float64 {
	h, time := s.Heston, complex(expiry, 0)
	xi2, moneyness := complex(h.VolOfVol*h.VolOfVol, 0), math.Log(s.Spot/strike)+(s.Rate-s.Dividend)*expiry
	const du, end = 0.05, 1500
	sum := 0.0
	for u := du / 2; u < end; u += du {
		b := complex(h.Reversion-h.Correlation*h.VolOfVol/2, -h.Correlation*h.VolOfVol*u)
		d := cmplx.Sqrt(b*b + xi2*complex(u*u+0.25, 0))
		g, decay := (b-d)/(b+d), cmplx.Exp(-d*time)
		exponent := complex(h.Reversion*h.LongVariance, 0)*((b-d)*time-2*cmplx.Log((1-g*decay)/(1-g))) +
			complex(s.Volatility*s.Volatility, 0)*(b-d)*(1-decay)/(1-g*decay)
		sum += real(cmplx.Exp(complex(0, u*moneyness)+exponent/xi2)) / (u*u + 0.25) * du
	}
	return s.Spot*math.Exp(-s.Dividend*expiry) - math.Sqrt(s.Spot*strike)*math.Exp(-(s.Rate+s.Dividend)*expiry/2)*sum/math.Pi
}

// binomial values an option with early exercise on a tree of 4000 steps, whose error
// is some 1e-5 of the spot.
func binomial(o mc.Option) float64 {
	between := 4000 / o.Exercises
	s, steps := o.Stock, between*o.Exercises
	dt := o.Expiry / float64(steps)
	move := s.Volatility * math.Sqrt(dt)
	drift, discount := (s.Rate-s.Dividend)*dt-math.Log(math.Cosh(move)), math.Exp(-s.Rate*dt)
	values := make([]float64, steps+2)
	for step := steps; step >= 0; step-- {
		for i := range step + 1 {
			values[i] = discount * (values[i] + values[i+1]) / 2
		}
		if step == 0 || step%between != 0 {
			continue
		}
		for i := range step + 1 {
			gain := s.Spot*math.Exp(drift*float64(step)+move*float64(2*i-step)) - o.Strike
			if o.Put {
				gain = -gain
			}
			values[i] = max(values[i], gain)
		}
	}
	return values[0]
}

// greeks returns the central differences of a formula: delta, gamma and vega.
func greeks(s mc.Stock, formula func(mc.Stock) float64) (delta, gamma, vega float64) {
	at := func(ds, dv float64) float64 {
		moved := s
		moved.Spot, moved.Volatility = s.Spot+ds, s.Volatility+dv
		return formula(moved)
	}
	const ds, dv = 0.5, 0.004
	up, down := at(ds, 0), at(-ds, 0)
	return (up - down) / (2 * ds), (up - 2*at(0, 0) + down) / (ds * ds), (at(0, dv) - at(0, -dv)) / (2 * dv)
}

// bermudanPair values early exercise on a basket of two stocks by backward induction on a grid of their two
// independent Brownian motions, with a Gaussian convolution along each between dates.
func bermudanPair(o mc.Option) float64 {
	const n, reach = 201, 6 // points along an axis, and standard deviations to either side
	b, rate, rho := o.Stock.Basket, o.Stock.Rate, o.Stock.Basket.Correlation[0][1]
	h, dt := 2*reach*math.Sqrt(o.Expiry)/(n-1), o.Expiry/float64(o.Exercises)
	weights := make([]float64, 2*int(reach*math.Sqrt(dt)/h)+1)
	for i := range weights {
		x := float64(i-len(weights)/2) * h
		weights[i] = h * math.Exp(-x*x/(2*dt)) / math.Sqrt(2*math.Pi*dt)
	}
	values, transposed := make([]float64, n*n), make([]float64, n*n)
	for date := o.Exercises; date > 0; date-- {
		time := float64(date) * dt
		price := func(k int, w float64) float64 {
			v := b.Volatilities[k]
			return b.Weights[k] * b.Spots[k] * math.Exp((rate-b.Dividends[k]-v*v/2)*time+v*w)
		}
		for i := range values {
			first, second := float64(i/n-n/2)*h, float64(i%n-n/2)*h
			x, y := price(0, first), price(1, rho*first+math.Sqrt(1-rho*rho)*second)
			paid := [...]float64{mc.Sum: x + y, mc.BestOf: max(x, y), mc.WorstOf: min(x, y)}[b.Combine] - o.Strike
			if o.Put {
				paid = -paid
			}
			values[i] = max(values[i], paid*math.Exp(-rate*time))
		}
		for range 2 {
			for i := range values {
				row, first, sum := values[i/n*n:][:n], i%n-len(weights)/2, 0.0
				for k, weight := range weights {
					sum += weight * row[min(max(first+k, 0), n-1)]
				}
				transposed[i%n*n+i/n] = sum
			}
			values, transposed = transposed, values
		}
	}
	return values[n*n/2]
}
