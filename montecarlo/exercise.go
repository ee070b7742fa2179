package montecarlo

import (
	"context"
	"math"

	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// Early exercise is by Longstaff and Schwartz (2001). From the last date back to the first, what paths go on to
// receive is regressed on their state, and the option is exercised where it pays more than that. The host fits this
// rule in float64, on a fixed number of paths of its own. So the paths that give the price are independent, the rule
// is the same for any range of them, and its error can only lower the price.

// maxExercises bounds the dates, for each of which the fit may hold 384 KB of paths.
const maxExercises = 1000

// unbounded stands in for an infinite bound of a rule.
const unbounded = 1e30

func (c *contract) exercisable() bool { return c.mode == walk.Boundary || c.mode == walk.Regression }

// yields returns the yield of what the holder gets by exercising, and that of what the holder gives.
func (c *contract) yields(dividend float64) (gained, lost float64) {
	if c.Put {
		return c.Stock.Rate, dividend
	}
	return dividend, c.Stock.Rate
}

// allowExercise sets the walk's mode, unless early exercise can never pay.
func (c *contract) allowExercise(b *Basket) {
	switch {
	case c.neverExercised(b):
	case c.model == constantModel:
		c.mode = walk.Boundary
	default:
		c.mode = walk.Regression
	}
}

// neverExercised reports whether waiting is always worth as much as exercising. It is if the payoff is convex in the
// stocks' prices, and exercise gains no yield on any of them.
func (c *contract) neverExercised(b *Basket) bool {
	if b == nil {
		gained, lost := c.yields(c.Stock.Dividend)
		return gained <= min(lost, 0)
	}
	for k := range b.Spots {
		if gained, lost := c.yields(b.dividend(k)); gained > min(lost, 0) {
			return false
		}
	}
	return b.Combine == Sum || (b.Combine == WorstOf) == c.Put
}

func (c *contract) ruleLen() int {
	if c.exercisable() {
		return c.Steps * walk.RuleFields
	}
	return 0
}

// ruleOf returns the contract's rule, or nil if it has none.
func (p *pricing[T]) ruleOf(c *contract) []T {
	if !c.exercisable() {
		return nil
	}
	return p.rules[c.rule:][:c.ruleLen()]
}

// exercised stores the present values of paths that follow a rule, and of as many control variates as controls holds.
func exercised[T Float](values, controls []float64, c *contract, rule []T, spot float64, paths []pathSummary) {
	for i, e := range paths {
		r, price := rule[max(int(e.second)-1, 0)*walk.RuleFields:], spot*e.first
		if e.second == 0 { // only a NaN passes the last date
			price = math.NaN()
		}
		discount := float64(r[walk.RuleDiscount])
		switch values[i] = discount * c.vanilla(price); {
		case i >= len(controls):
		case c.mode == walk.Boundary:
			controls[i] = discount * c.european(price, float64(r[walk.RuleGrowth]), float64(r[walk.RuleSpread]), discount)
		default:
			controls[i] = c.discount * spot * e.last
		}
	}
}

// european returns the European option's value at a date, given that date's fields of a rule.
func (c *contract) european(price, growth, spread, discount float64) float64 {
	return c.discount / discount * c.expected(price*growth, spread)
}

// A fitJob has a task for each entry, which fits its rule if it needs one.
type fitJob[T Float] struct {
	pricing[T]
	cpu  dev.CPU
	open []entry
}

func (j fitJob[T]) Run(_, task int) {
	c := &j.open[task].contract
	if !c.exercisable() {
		return
	}
	rule := scratch.Get[float64](c.ruleLen())
	defer rule.Put()
	f := fit{ctx: j.ctx, cpu: j.cpu, seed: ^j.Seed, baskets: j.baskets, contract: c, rule: rule.S, restarts: boundaryPaths}
	if j.Sobol {
		f.restarts = sobolBoundaryPaths
	}
	f.start()
	if gained, _ := c.yields(c.Stock.Dividend); c.mode == walk.Boundary && gained >= 0 && c.Strike > 0 {
		f.findBoundary()
	} else {
		f.regress()
	}
	for i, x := range rule.S {
		j.rules[c.rule+i] = T(x)
	}
}

func (p *pricing[T]) fitRules(cpu dev.CPU, open []entry) {
	parallel.For(cpu.Workers, len(open), fitJob[T]{*p, cpu, open})
}

// A fit is the making of one rule.
type fit struct {
	*contract
	ctx      context.Context
	cpu      dev.CPU
	seed     uint64
	baskets  []float64
	rule     []float64
	restarts int // paths around a boundary
}

// date returns the fields of a date, counted from 0.
func (f *fit) date(k int) *[walk.RuleFields]float64 {
	return (*[walk.RuleFields]float64)(f.rule[k*walk.RuleFields:])
}

// start sets a rule that waits until the last date.
func (f *fit) start() {
	s := &f.Stock
	for k := range f.Steps {
		left := float64(f.Steps-1-k) * f.interval
		*f.date(k) = [walk.RuleFields]float64{
			walk.RuleDate: float64(k + 1), walk.RuleDiscount: math.Exp(-s.Rate * f.timeOf(k)),
			walk.RuleGrowth: math.Exp((s.Rate - s.Dividend) * left), walk.RuleSpread: s.Volatility * math.Sqrt(left),
		}
	}
	last := f.date(f.Steps - 1)
	last[walk.RuleLow], last[walk.RuleHigh] = -unbounded, unbounded
	last[walk.RulePolynomial], last[walk.RulePolynomial+walk.RuleCoefficients] = -1, -1
}

// exerciseBeyond lets a date's option be exercised where it is further in the money than at the logarithm x.
func (f *fit) exerciseBeyond(k int, x float64) {
	if r := f.date(k); f.Put {
		r[walk.RuleLow], r[walk.RuleHigh] = -unbounded, max(x, -unbounded)
	} else {
		r[walk.RuleLow], r[walk.RuleHigh] = max(x, -unbounded), unbounded
	}
}

// maxColumns is the most columns of a regression: a polynomial's terms, two control variates and the target.
const maxColumns = walk.RuleCoefficients + 3

// A gram holds the products of a regression's columns, in its lower triangle. The last column is the target.
type gram [maxColumns][maxColumns]float64

// add takes in so many rows of n columns, which lie stride apart.
func (g *gram) add(isa machine.ISA, columns []float64, n, stride, rows int) {
	for i := range n {
		for j := range i + 1 {
			g[i][j] += vector.Dot(isa, columns[i*stride:][:rows], columns[j*stride:][:rows])
		}
	}
}

func (g *gram) join(other *gram) {
	for i := range g {
		for j := range i + 1 {
			g[i][j] += other[i][j]
		}
	}
}

// solve returns the coefficients of least squares for n columns, by Cholesky's method in place. A column that the
// earlier ones all but span gets 0.
func (g *gram) solve(n int) (coefficients [maxColumns]float64) {
	const spanned = 1e-9 // of a column's square
	for j := range n - 1 {
		square := g[j][j]
		for i := j; i < n; i++ {
			for k := range j {
				g[i][j] -= g[i][k] * g[j][k]
			}
		}
		scale := 0.0
		if g[j][j] > spanned*square {
			scale = 1 / math.Sqrt(g[j][j])
		}
		for i := j; i < n; i++ {
			g[i][j] *= scale
		}
	}
	for j := n - 2; j >= 0; j-- {
		if rest := g[n-1][j]; g[j][j] > 0 {
			for i := j + 1; i < n-1; i++ {
				rest -= g[i][j] * coefficients[i]
			}
			coefficients[j] = rest / g[j][j]
		}
	}
	return coefficients
}
