package montecarlo

import (
	"math"
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// One stock at a constant volatility is exercised beyond a boundary, and only the regression near it matters. So
// at each date the paths start afresh around the boundary, and only the premium over the European option is regressed
// (Rasmussen, 2005). With Sobol's points, a thousand paths then do better than a million from the spot.

const (
	// The rule's loss falls with these paths. Sobol's smaller error bars need a better rule.
	boundaryPaths, sobolBoundaryPaths = 1024, 4096

	// The paths start with a standard deviation of startSpread steps' own, and the fit is trusted to startReach of those.
	startSpread, startReach = 0.35, 1.5

	maxRestarts = 60 // for one date, each at a doubled or a halved distance
	bisections  = 16
)

func (f *fit) findBoundary() {
	paths := scratch.Get[float64](f.Steps * f.restarts)
	defer paths.Put()
	_, diffusion := constantStep[float64](f.contract, f.Stock.Volatility, f.interval, 1)
	f.restartingPaths(paths.S)

	// Just before expiry, exercise pays where the option is in the money and gains more yield than it loses.
	strike := math.Log(f.Strike / f.Stock.Spot)
	boundary := strike
	if gained, lost := f.yields(f.Stock.Dividend); lost > gained {
		boundary += f.sign * math.Log(lost/gained)
	}
	for k := f.Steps - 2; k >= 0 && f.ctx.Err() == nil; k-- {
		boundary = f.boundaryAt(k, boundary, startSpread*diffusion, paths.S)
		f.exerciseBeyond(k, f.sign*max(f.sign*boundary, f.sign*strike))
	}
}

// restartingPaths fills a row with normal numbers for where the paths start, and then one for each later step with
// how far their logarithms have moved. The steps take Sobol's dimensions in order, since most paths stop soon.
func (f *fit) restartingPaths(paths []float64) {
	v, generator := sobolDirections(), kernel.NewKeys(f.seed)
	drift, diffusion := constantStep[float64](f.contract, f.Stock.Volatility, f.interval, 1)
	for d := range f.Steps {
		row := paths[d*f.restarts:][:f.restarts]
		key, _, _, _ := generator.Encrypt(uint32(d), 0, 0, 0)
		for i, x := 0, uint32(0); i < len(row); i++ {
			if d < sobolDimensions {
				row[i], x = kernel.Scrambled[float64](x, key), x^v[bits.TrailingZeros(uint(i+1))][d]
			} else {
				word, _, _, _ := generator.Encrypt(uint32(d), uint32(i), 1, 0)
				row[i] = kernel.Uniform32(word)
			}
		}
		kernel.Quantile(f.cpu.ISA, f.restarts/width, row, kernel.QuantileFit[float64]())
		for i := 0; i < len(row) && d > 0; i++ {
			if row[i] = drift + diffusion*row[i]; d > 1 {
				row[i] += paths[(d-1)*f.restarts+i]
			}
		}
	}
}

// boundaryAt returns the logarithm at which exercising on date k is worth as much as waiting. It moves the paths'
// start from the guess until that lies among them.
func (f *fit) boundaryAt(k int, guess, spread float64, paths []float64) float64 {
	spread *= f.sign // so that u grows into the money
	stride, turned := 0.0, false
	for range maxRestarts {
		premium := f.premium(k, guess, spread, paths)
		pays := func(u float64) bool {
			return f.overEuropean(k, f.Stock.Spot*math.Exp(guess+spread*u)) > premium[0]+u*(premium[1]+u*premium[2])
		}
		waits, exercises := -startReach, startReach
		direction := 1.0
		if pays(waits) {
			direction = -1
		} else if pays(exercises) {
			for range bisections {
				if middle := (waits + exercises) / 2; pays(middle) {
					exercises = middle
				} else {
					waits = middle
				}
			}
			return guess + spread*exercises
		}
		switch turned = turned || stride*direction < 0; {
		case stride == 0:
			stride = direction * startReach
		case turned:
			stride = direction * math.Abs(stride) / 2
		default:
			stride *= 2
		}
		const farthest = 50 // where no path goes, and prices are still finite
		guess = min(max(guess+spread*stride, -farthest), farthest)
		if math.Abs(stride) < startReach/2 {
			break // the boundary is well within the paths' reach, and only the fit's noise hides it
		}
	}
	return guess
}

// overEuropean returns how much more exercising on date k pays than the European option is worth.
func (f *fit) overEuropean(k int, price float64) float64 {
	r := f.date(k)
	return f.sign*(price-f.Strike) - f.european(price, r[walk.RuleGrowth], r[walk.RuleSpread], r[walk.RuleDiscount])
}

// stop stores how many steps each path takes from date k until it is exercised or expires. It goes date by date over
// the paths that are left, since following one path through the rows would miss the cache at every step.
func (f *fit) stop(stops []uint16, k int, centre, spread float64, paths []float64) {
	var indices [sobolBoundaryPaths]uint16
	left := indices[:len(stops)]
	for i := range left {
		left[i] = uint16(i)
	}
	steps := 1
	for ; k+steps < f.Steps-1; steps++ {
		edge, row, n := f.date(k + steps)[walk.RuleLow], paths[steps*f.restarts:], 0
		if f.Put {
			edge = -f.date(k + steps)[walk.RuleHigh]
		}
		for _, i := range left {
			if left[n] = i; f.sign*(centre+spread*paths[i]+row[i]) > edge {
				stops[i] = uint16(steps)
			} else {
				n++
			}
		}
		left = left[:n]
	}
	for _, i := range left {
		stops[i] = uint16(steps)
	}
}

// premium returns what the later dates add to the European option on date k, at the logarithm centre + spread·u,
// as a quadratic in u. The stock's unexpected gain up to the exercise is a control variate.
func (f *fit) premium(k int, centre, spread float64, paths []float64) [maxColumns]float64 {
	const one, linear, square, gain, target, n = 0, 1, 2, 3, 4, 5
	var columns [n][gramRows]float64
	var g gram
	var dates [gramRows]int // on which the paths stop
	var stops [sobolBoundaryPaths]uint16
	f.stop(stops[:f.restarts], k, centre, spread, paths)
	for first := 0; first < f.restarts; first += gramRows {
		for i, u := range paths[first:][:gramRows] {
			start, steps := centre+spread*u, int(stops[first+i])
			move := paths[steps*f.restarts+first+i]
			columns[one][i], columns[linear][i], columns[square][i], columns[gain][i], columns[target][i] = 1, u, u*u, move, start+move
			dates[i] = k + steps
		}
		kernel.Exp(f.cpu.ISA, columns[gain][:])
		kernel.Exp(f.cpu.ISA, columns[target][:])
		for i, date := range dates {
			price := f.Stock.Spot * columns[target][i]
			columns[gain][i], columns[target][i] = columns[gain][i]/f.date(f.Steps - 1 - (date - k))[walk.RuleGrowth]-1, 0
			if date < f.Steps-1 {
				columns[target][i] = f.date(date - k - 1)[walk.RuleDiscount] * f.overEuropean(date, price)
			}
		}
		g.add(f.cpu.ISA, mem.Cast[float64](columns[:]), n, gramRows, gramRows)
	}
	return g.solve(n)
}
