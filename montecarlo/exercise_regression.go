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
	keys     []uint32
	x, extra []float32 // for each date and path

	// When each path stops: the present value of its payoff, and of its stock with the dividends reinvested.
	paid, held []float64

	grams []gram // for each task
	k     int    // the current date
}

func (f *fit) regress() {
	states, values := scratch.Get[float32](2*f.Steps*regressionPaths), scratch.Get[float64](2*regressionPaths)
	keys, grams := scratch.Get[uint32](sobolDimensions*scramblings), scratch.Get[gram](regressionTasks)
	defer states.Put()
	defer values.Put()
	defer keys.Put()
	defer grams.Put()
	sobolKeys(keys.S, f.seed)
	r := regression{fit: *f, keys: keys.S, x: states.S[:len(states.S)/2], extra: states.S[len(states.S)/2:],
		paid: values.S[:regressionPaths], held: values.S[regressionPaths:], grams: grams.S}
	parallel.For(f.cpu.Workers, regressionTasks, simulateJob{r})

	for r.k = f.Steps - 2; r.k >= 0 && f.ctx.Err() == nil; r.k-- {
		r.standardise()
		parallel.For(f.cpu.Workers, regressionTasks, gramJob{r})
		sum := &r.grams[0]
		for task := range r.grams[1:] {
			for i := range sum {
				for j := range sum[i] {
					sum[i][j] += r.grams[1+task][i][j]
				}
			}
		}
		coefficients := sum.solve(maxColumns)
		if copy(f.date(r.k)[walk.RulePolynomial:], coefficients[:]); f.mode == walk.Boundary {
			r.bound()
		}
	}
}

// A simulateJob makes the paths, as a CPU backend does with Sobol.
type simulateJob struct{ regression }

func (j simulateJob) Run(_, task int) {
	l := layout{sobol: true}
	l.include(j.contract)
	b := block[float64]{isa: j.cpu.ISA, seed: j.seed, keys: j.keys, baskets: j.baskets}
	workspace := scratch.Get[float64](b.carve(&l, nil))
	defer workspace.Put()
	b.carve(&l, workspace.S)
	defer b.borrowWords(&l).Put()

	s := j.scenarios()[asGiven]
	p := parameters[float64](j.contract, s, 1)
	lead, later := modelParameters(b.parameters, &j.process, j.baskets, s, 1)
	for first := task * taskPaths; first < (task+1)*taskPaths && j.ctx.Err() == nil; first += width {
		b.draw(&l, uint64(first), width)
		moves := b.normalsOn(&j.grid)
		if j.model != constantModel {
			moves = moveCPU(&b, moves, j.contract, lead, later)
		}
		var x, extra [width]float64
		for k := range j.Steps {
			if j.model != constantModel {
				copy(extra[:], b.extra[(k+1)*width:])
			}
			for i, z := range moves[k*width:][:width] {
				x[i] += p[walk.Drift] + p[walk.Diffusion]*z
				j.x[k*regressionPaths+first+i], j.extra[k*regressionPaths+first+i] = float32(x[i]), float32(extra[i])
			}
		}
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
			n, u, uu, w, ww = n+1, u+x, uu+x*x, w+math.Sqrt(extra), ww+extra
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
	first, carry := task*taskPaths, j.Stock.Rate-j.Stock.Dividend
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

	rule, deflator := j.date(j.k+1), math.Exp(-carry*j.timeOf(j.k+1))
	stops := func(x, extra float64) bool {
		return j.mode == walk.Boundary || kernel.GainFromWaiting(rule[:], x, extra) < 0
	}
	for path := first; path < first+taskPaths; {
		for i, stopped := range paths[:collect(&path, j.k+1, stops)] {
			j.paid[stopped], j.held[stopped] = rule[walk.RuleDiscount]*j.vanilla(j.Stock.Spot*prices[i]), deflator*prices[i]
		}
	}

	rule, deflator = j.date(j.k), math.Exp(-carry*j.timeOf(j.k))
	g := &j.grams[task]
	*g = gram{}
	var columns [maxColumns][gramRows]float64
	for path := first; path < first+taskPaths; {
		n := collect(&path, j.k, func(_, _ float64) bool { return true })
		for i, path := range paths[:n] {
			x, extra, _ := j.state(j.k, int(path))
			u := kernel.Standardise(x, rule[walk.RuleMeanU], rule[walk.RuleScaleU])
			w := kernel.Standardise(math.Sqrt(extra), rule[walk.RuleMeanW], rule[walk.RuleScaleW])
			column, power := 0, 1.0
			for _, terms := range walk.RuleTerms {
				for term, end := power, column+terms; column < end; column++ {
					columns[column][i], term = term, term*u
				}
				power *= w
			}
			if j.model != basketModel { // one stock's unexpected gain has a mean of 0, and explains much of the noise
				gain := j.held[path] - deflator*prices[i]
				columns[column][i], columns[column+1][i] = gain, gain*u
			}
			columns[column+2][i] = (j.paid[path] - rule[walk.RuleDiscount]*j.vanilla(j.Stock.Spot*prices[i])) / j.Stock.Spot
		}
		g.add(j.cpu.ISA, mem.Cast[float64](columns[:]), maxColumns, gramRows, n)
	}
}
