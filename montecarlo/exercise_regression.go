package montecarlo

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// Any other rule is a polynomial in the price's logarithm and the model's extra value, fitted on the paths in the money.
// A basket has two, since the rule depends on which kind of stock leads.

const (
	regressionPaths = 1 << 15 // with fewer, the rule's noise costs more than its degree does
	regressionTasks = 16
	taskPaths       = regressionPaths / regressionTasks
	fewestInMoney   = 100 // paths; on a date with fewer, the option is not exercised

	gramRows = 128 // at a time, whose columns fit the L1 cache
)

// A regression holds the paths that a rule is fitted on.
type regression struct {
	fit
	keys            []uint32
	x, extra, hedge []float32 // for each date and path

	// When each path stops: the present value of its payoff, and what its hedge has gained.
	paid, hedged []float64

	grams [][2]gram // for each task, and each sign of the extra value
	k     int       // the current date
}

func (f *fit) regress() {
	n := f.Steps * regressionPaths
	states, values := scratch.Get[float32](3*n), scratch.Get[float64](2*regressionPaths)
	keys, grams := scratch.Get[uint32](sobolDimensions*scramblings), scratch.Get[[2]gram](regressionTasks)
	defer states.Put()
	defer values.Put()
	defer keys.Put()
	defer grams.Put()
	sobolKeys(keys.S, f.seed)
	r := regression{fit: *f, keys: keys.S, x: states.S[:n], extra: states.S[n : 2*n], hedge: states.S[2*n:],
		paid: values.S[:regressionPaths], hedged: values.S[regressionPaths:], grams: grams.S}
	parallel.For(f.cpu.Workers, regressionTasks, simulateJob{r})

	for r.k = f.Steps - 2; r.k >= 0 && f.ctx.Err() == nil; r.k-- {
		r.standardise()
		parallel.For(f.cpu.Workers, regressionTasks, gramJob{r})
		if r.solve(); f.mode == walk.Boundary {
			r.bound()
		}
	}
}

// solve sets the current date's polynomials. A sign with few paths borrows those of the other.
func (r *regression) solve() {
	var sums [2]gram
	for task := range r.grams {
		for side := range sums {
			sums[side].join(&r.grams[task][side])
		}
	}
	for side, sum := range sums {
		if paths := sum[0][0]; paths < fewestInMoney { // the first column is all 1
			sum.join(&sums[1-side])
		}
		coefficients := sum.solve(maxColumns)
		copy(r.date(r.k)[walk.RulePolynomial+side*walk.RuleCoefficients:], coefficients[:walk.RuleCoefficients])
	}
}

// state returns a path's logarithm and extra value on date k, and whether that is within the rule's bounds.
func (r *regression) state(k, path int) (x, extra float64, within bool) {
	x, rule := float64(r.x[k*regressionPaths+path]), r.date(k)
	return x, float64(r.extra[k*regressionPaths+path]), rule[walk.RuleLow] < x && x < rule[walk.RuleHigh]
}

// standardise opens the current date to the paths in the money, and scales the polynomial's variables to them.
func (r *regression) standardise() {
	r.exerciseBeyond(r.k, math.Log(r.Strike/r.Stock.Spot))
	var n, u, uu, w, ww float64
	for path := range regressionPaths {
		if x, extra, within := r.state(r.k, path); within {
			n, u, uu, w, ww = n+1, u+x, uu+x*x, w+math.Sqrt(math.Abs(extra)), ww+math.Abs(extra)
		}
	}
	scale := func(sum, squares float64) float64 {
		const rounding = 1e-10 // of the mean square, for numbers that were float32
		if variance := squares/n - sum*sum/(n*n); variance > rounding*squares/n {
			return 1 / math.Sqrt(variance)
		}
		return 0
	}
	if rule := r.date(r.k); n < fewestInMoney {
		rule[walk.RuleLow], rule[walk.RuleHigh] = 0, 0
	} else {
		rule[walk.RuleMeanU], rule[walk.RuleScaleU], rule[walk.RuleMeanW], rule[walk.RuleScaleW] = u/n, scale(u, uu), w/n, scale(w, ww)
	}
}

// bound replaces the current date's polynomial by the range of the paths that it exercises. An option has two
// boundaries when both yields are negative.
func (r *regression) bound() {
	rule, low, high := r.date(r.k), unbounded, -unbounded
	least, most := low, high
	for path := range regressionPaths {
		x, _, within := r.state(r.k, path)
		if least, most = min(least, x), max(most, x); within && kernel.GainFromWaiting(rule[:], x, 0) < 0 {
			low, high = min(low, x), max(high, x)
		}
	}
	if low > least {
		rule[walk.RuleLow] = low
	}
	if high < most {
		rule[walk.RuleHigh] = high
	}
}

// A gramJob stops the paths that the next date's rule exercises, and sums the current date's regression.
type gramJob struct{ regression }

func (j gramJob) Run(_, task int) {
	first := task * taskPaths
	var paths [gramRows]int32
	var prices [gramRows]float64 // over the spot
	// collect gathers the next paths for which wanted holds, and returns how many.
	collect := func(path *int, k int, wanted func(x, extra float64) bool) (n int) {
		for ; *path < first+taskPaths && n < gramRows; *path++ {
			if x, extra, within := j.state(k, *path); within && wanted(x, extra) {
				paths[n], prices[n] = int32(*path), x
				n++
			}
		}
		kernel.Exp(j.cpu.ISA, prices[:n])
		return n
	}

	rule, hedge := j.date(j.k+1), j.hedge[(j.k+1)*regressionPaths:]
	stops := func(x, extra float64) bool {
		return j.mode == walk.Boundary || kernel.GainFromWaiting(rule[:], x, extra) < 0
	}
	for path := first; path < first+taskPaths; {
		for i, stopped := range paths[:collect(&path, j.k+1, stops)] {
			j.paid[stopped], j.hedged[stopped] = rule[walk.RuleDiscount]*j.vanilla(j.Stock.Spot*prices[i]), float64(hedge[stopped])
		}
	}

	rule, hedge = j.date(j.k), j.hedge[j.k*regressionPaths:]
	j.grams[task] = [2]gram{}
	var columns [maxColumns][gramRows]float64
	sides := 1
	if j.model == basketModel {
		sides = 2
	}
	for side := range sides {
		for path := first; path < first+taskPaths; {
			n := collect(&path, j.k, func(_, extra float64) bool { return (extra < 0) == (side == 1) })
			for i, path := range paths[:n] {
				x, extra, _ := j.state(j.k, int(path))
				u := kernel.Standardise(x, rule[walk.RuleMeanU], rule[walk.RuleScaleU])
				w := kernel.Standardise(math.Sqrt(math.Abs(extra)), rule[walk.RuleMeanW], rule[walk.RuleScaleW])
				column, power := 0, 1.0
				for _, terms := range walk.RuleTerms {
					for term, end := power, column+terms; column < end; column++ {
						columns[column][i], term = term, term*u
					}
					power *= w
				}
				gain := j.hedged[path] - float64(hedge[path])
				columns[column][i], columns[column+1][i] = gain, gain*u
				columns[column+2][i] = (j.paid[path] - rule[walk.RuleDiscount]*j.vanilla(j.Stock.Spot*prices[i])) / j.Stock.Spot
			}
			j.grams[task][side].add(j.cpu.ISA, mem.Cast[float64](columns[:]), maxColumns, gramRows, n)
		}
	}
}
