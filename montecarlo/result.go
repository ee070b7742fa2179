package montecarlo

import (
	"cmp"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
)

// An Estimate is a mean over paths and its standard error: the true value lies within 1.96 errors of it about
// 95 times in 100. With too few paths to tell, one or with a control variate two, the error is 0.
type Estimate struct {
	Value, StdErr float64
}

// A Result is what is known of one option. It survives encoding/json and encoding/gob, to be merged elsewhere.
type Result struct {
	_ struct{}

	Price Estimate

	// The derivatives of the price by the spot and by the volatility, and of Delta by the spot, if Config.Greeks asked
	// for them. Vega is for a change of 1, so divide it by 100 for a percentage point. A basket's spots move in
	// proportion, and its volatilities by the same amount. Under Heston's model, today's volatility moves alone.
	Delta, Vega Estimate
	Gamma       Estimate `json:",omitzero"`

	Paths int64 // how many it rests on
	State State
}

// State is what [Merge] needs of a result. Pass it on as it is.
type State struct {
	_ struct{}

	Job        uint64 `json:",string"` // a digest of the option, the precision and the settings that shape a path's value
	First, End int64  // the paths lie in [First, End)

	// Of the value, its control variate, delta and vega: the means, and the sums of squared distances from them.
	Means, Squares [4]float64

	Cross       float64 // the sum of the products of the first two's distances
	ControlMean float64 // the control variate's exact expectation

	// The same of gamma. It has a count of its own, since a stored result may have the other Greeks without it.
	GammaPaths              int64   `json:",omitzero"`
	GammaMean, GammaSquares float64 `json:",omitzero"`

	// With Sobol these take the place of the means and the squares: each scrambling's paths, and its sums of the
	// value, its control variate, delta, vega and gamma.
	SobolPaths [16]int64      `json:",omitzero"`
	SobolSums  [5][16]float64 `json:",omitzero"`
}

func (r *Result) moments() moments {
	s := &r.State
	m := moments{count: r.Paths, gammaCount: s.GammaPaths, cross: s.Cross}
	*(*[gamma]float64)(m.means[:]), *(*[gamma]float64)(m.squares[:]) = s.Means, s.Squares
	m.means[gamma], m.squares[gamma] = s.GammaMean, s.GammaSquares
	return m
}

// add joins more random paths to r, and brings its estimates up to date.
func (r *Result) add(more *moments) {
	m, s := r.moments(), &r.State
	m.join(more)
	r.Paths, s.Means, s.Squares, s.Cross = m.count, [gamma]float64(m.means[:]), [gamma]float64(m.squares[:]), m.cross
	s.GammaPaths, s.GammaMean, s.GammaSquares = m.gammaCount, m.means[gamma], m.squares[gamma]
	r.estimate(&m, m.count)
	r.Gamma = estimate(m.means[gamma], m.squares[gamma], m.gammaCount-1, m.gammaCount)
}

// addScrambled is add for Sobol's points. Only whole scramblings are independent, so their means are the samples.
func (r *Result) addScrambled(more *scrambledSums) {
	sums := scrambledSums{r.State.SobolPaths, r.State.SobolSums}
	sums.join(more)
	m, samples := sums.moments()
	r.Paths, r.State.SobolPaths, r.State.SobolSums = m.count, sums.counts, sums.sums
	controlled := r.estimate(&m, samples)
	r.Gamma = estimate(m.means[gamma], m.squares[gamma], samples-1, m.count)

	// So few samples leave the error itself uncertain, and the control's slope too.
	slope := 0.0
	if gap := m.means[control] - r.State.ControlMean; controlled {
		slope = m.cross / m.squares[control]
		r.Price.StdErr *= math.Sqrt(1 + float64(m.count)*gap*gap/m.squares[control])
	}
	r.Price.StdErr *= widening(samples, sums.skewness(&m, value, slope))
	for i, e := range [...]*Estimate{&r.Delta, &r.Vega, &r.Gamma} {
		e.StdErr *= widening(samples, sums.skewness(&m, delta+i, 0))
	}
}

// widening returns what the error of a few samples' mean is multiplied by, so that 1.96 times it covers 95%. That is
// Student's 97.5% point over the normal one, by Fisher's expansion, and a term for the skewness: a call's top stratum
// has a long tail. Edgeworth's expansion gives that term about half this weight, but few samples understate a skewness.
func widening(samples int64, skewness float64) float64 {
	const square, skewWeight = 1.96 * 1.96, 2.5
	n := float64(max(samples-1, 1))
	return (1 + (square+1)/(4*n) + (5*square*square+16*square+3)/(96*n*n)) * (1 + skewWeight*skewness*skewness/n)
}

// estimate sets the price, delta and vega from moments over so many independent samples, and reports whether the
// control variate had a part.
func (r *Result) estimate(m *moments, samples int64) (controlled bool) {
	of := func(q int) Estimate { return estimate(m.means[q], m.squares[q], samples-1, m.count) }
	r.Price, r.Delta, r.Vega = of(value), of(delta), of(vega)

	// A control that has barely varied, by rounding alone, says nothing about the slope.
	const noise = 1e-6
	if floor := noise * m.means[control]; m.squares[control] > floor*floor*float64(m.count) && samples > 2 {
		slope := m.cross / m.squares[control]
		r.Price = estimate(m.means[value]-slope*(m.means[control]-r.State.ControlMean), m.squares[value]-slope*m.cross, samples-2, m.count)
		return true
	}
	return false
}

func estimate(mean, squares float64, freedom, paths int64) Estimate {
	if freedom < 1 {
		return Estimate{Value: mean}
	}
	return Estimate{mean, math.Sqrt(max(squares, 0) / float64(freedom) / float64(paths))}
}

func (r *Result) isFinite() bool {
	sum := r.Price.Value + r.Price.StdErr + r.Delta.Value + r.Delta.StdErr + r.Vega.Value + r.Vega.StdErr + r.Gamma.Value + r.Gamma.StdErr
	return sum-sum == 0
}

func (r *Result) isScrambled() bool { return r.State.SobolPaths != [scramblings]int64{} }

// isValid reports whether the state could have come from a call.
func (r *Result) isValid() bool {
	s, scrambled := &r.State, int64(0)
	for _, paths := range s.SobolPaths {
		if paths < 0 || paths > maxSobolPaths {
			return false
		}
		scrambled += paths
	}
	return r.Paths >= 0 && s.First >= 0 && s.End >= s.First && s.End-s.First >= r.Paths && s.Job != 0 &&
		s.GammaPaths >= 0 && s.GammaPaths <= r.Paths && (scrambled == 0 || scrambled == r.Paths)
}

// Merge returns the result of all the parts' paths together, as one call would have given it but for rounding.
// The parts must come from the same option, precision, seed and variates, and from ranges of paths that do not
// overlap. A merged result counts as covering any gaps between its parts.
func Merge(parts ...Result) (Result, error) {
	const op = "montecarlo.Merge"
	if len(parts) == 0 {
		return Result{}, dev.Errorf(op, dev.ErrInvalid, "there are no results to merge")
	}
	for i, part := range parts {
		if !part.isValid() {
			return Result{}, dev.Errorf(op, dev.ErrInvalid, "result %d has no valid State", i)
		}
		if part.State.Job != parts[0].State.Job {
			return Result{}, dev.Errorf(op, dev.ErrInvalid, "results 0 and %d differ in option, precision or settings", i)
		}
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.State.First, b.State.First), cmp.Compare(a.State.End, b.State.End))
	})
	whole := parts[0]
	for _, part := range parts[1:] {
		if part.Paths == 0 { // cancelled before its first path, so it covers none
			continue
		}
		if whole.Paths == 0 {
			whole = part
			continue
		}
		if part.State.First < whole.State.End {
			return Result{}, dev.Errorf(op, dev.ErrInvalid, "path %d is in the ranges of two results; give each its own FirstPath",
				part.State.First)
		}
		switch more := part.moments(); {
		case part.isScrambled() != whole.isScrambled():
			return Result{}, dev.Errorf(op, dev.ErrInvalid, "a result with Sobol has lost its State's SobolPaths")
		case part.isScrambled():
			whole.addScrambled(&scrambledSums{part.State.SobolPaths, part.State.SobolSums})
		default:
			whole.add(&more)
		}
		whole.State.End = part.State.End
	}
	return whole, nil
}
