package montecarlo

import (
	"math"
	"slices"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

func expGo[T float](x []T) {
	for i, v := range x {
		x[i] = exp(v)
	}
}

func logGo[T float](x []T) {
	for i, v := range x {
		x[i] = T(math.Log(float64(v)))
	}
}

func exp[T float](x T) T { return T(math.Exp(float64(x))) }

func walkGo[T float](mode, steps int, normals, extra, rule, state, p []T) {
	xs, first, second := state[:Width], state[walk.First*Width:][:Width], state[walk.Second*Width:][:Width]
	distance := func(x T) T { return max((x-p[walk.Level])*p[walk.Side], 0) }
	discount := p[walk.Discount]
	for step := range steps {
		row := normals[step*Width:][:Width]
		for i, before := range xs {
			x := before + (p[walk.Diffusion]*row[i] + p[walk.Drift])
			xs[i] = x
			switch mode {
			case walk.Sum:
				first[i] += x
			case walk.SumExp:
				first[i] += x
				second[i] += exp(x)
			case walk.Extreme:
				first[i] = max(first[i], x*p[walk.Side])
			case walk.Record:
				row[i] = x
			case walk.Boundary, walk.Regression:
				r, at := rule[step*walk.RuleFields:], x-p[walk.Level]
				if second[i] == 0 && r[walk.RuleLow] < at && at < r[walk.RuleHigh] &&
					(mode == walk.Boundary || GainFromWaiting(r, at, extra[(step+1)*Width+i]) < 0) {
					first[i], second[i] = x, r[walk.RuleDate]
				}
			default:
				var hit T
				if mode == walk.Bridge {
					hit = first[i] * exp(distance(before)*distance(x)*p[walk.Sharpness])
				} else if mode == walk.LocalBridge {
					variances := max(extra[step*Width+i]+extra[(step+1)*Width+i]+p[walk.Leverage]*(distance(before)+distance(x)), walk.LeastVariance)
					hit = first[i] * exp(distance(before)*distance(x)*p[walk.Sharpness]/variances)
				} else if distance(x) == 0 {
					hit = first[i]
				}
				first[i] -= hit
				second[i] += hit * discount
			}
		}
		discount *= p[walk.Decay]
	}
}

// Standardise returns a variable of a rule's polynomial.
func Standardise[T float](x, mean, scale T) T {
	return min(max((x-mean)*scale, -walk.RuleReach), walk.RuleReach)
}

// GainFromWaiting evaluates the rule's polynomial for the sign of extra.
func GainFromWaiting[T float](rule []T, x, extra T) (sum T) {
	u := Standardise(x, rule[walk.RuleMeanU], rule[walk.RuleScaleU])
	w := Standardise(T(math.Sqrt(math.Abs(float64(extra)))), rule[walk.RuleMeanW], rule[walk.RuleScaleW])
	end := walk.RuleFields
	if !(extra < 0) {
		end -= walk.RuleCoefficients
	}
	for _, terms := range slices.Backward(walk.RuleTerms[:]) {
		end -= terms
		sum = sum*w + horner(rule[end:][:terms], u)
	}
	return sum
}

func horner[T float](coefficients []T, x T) (sum T) {
	for _, c := range slices.Backward(coefficients) {
		sum = sum*x + c
	}
	return sum
}
