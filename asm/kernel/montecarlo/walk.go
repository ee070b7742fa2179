package main

import (
	"math"
	"slices"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var walk = simd.Kernel{
	Name:  "Walk",
	Doc:   "moves 64 paths on by one step for each row of normals. Package walk explains the rest.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		which, steps, normals := b.Int("mode"), b.Int("steps"), b.Slice("normals")
		extra, rule, state, parameters := b.Slice("extra"), b.Slice("rule"), b.Slice("state"), b.Slice("parameters")
		b.AllowSpills()
		b.Switch(which, 0, mode.Modes-1, func(m int) {
			var p stepParameters
			for i := range p {
				p[i] = parameters.At(i).Broadcast()
			}
			if m == mode.SumExp {
				sumPrices(b, &p, steps, normals, state)
				return
			}
			b.Repeat(steps, func() {
				acrossRow(b, strands*b.Lanes(), []simd.Ptr{normals, extra, state}, func(at []simd.Ptr) {
					b.Together(strands, func(i int) { step(b, m, &p, at[0].AtVector(i), at[1].AtVector(i), rule, at[2].AtVector(i)) })
				})
				normals.Advance(width)
				if m == mode.LocalBridge || m == mode.Regression {
					extra.Advance(width)
				}
				if m == mode.Boundary || m == mode.Regression {
					rule.Advance(mode.RuleFields)
				}
				if m == mode.Watch || m == mode.Bridge || m == mode.LocalBridge {
					p[mode.Discount].Set(p[mode.Discount].Mul(p[mode.Decay]))
				}
			})
		})
	},
}

type stepParameters [mode.FirstDrift]simd.Vec

// sumPrices takes a few vectors of paths through all the steps, with their state in registers. With stores in this
// loop, its speed would vary by half with the program's layout in memory.
func sumPrices(b *simd.Builder, p *stepParameters, steps simd.Int, normals, state simd.Ptr) {
	held := max(b.Target.Bytes()/simd.BlockBytes, 2) // NEON needs its other registers for constants
	acrossRow(b, held*b.Lanes(), []simd.Ptr{normals, state}, func(at []simd.Ptr) {
		normal := at[0].Copy()
		var x, logarithms, prices [strands]simd.Vec
		place := func(row, i int) simd.Ptr { return at[1].At(row * width).AtVector(i) }
		for i := range held {
			x[i], logarithms[i], prices[i] = place(0, i).Load().Copy(), place(mode.First, i).Load().Copy(), place(mode.Second, i).Load().Copy()
		}
		b.Repeat(steps, func() {
			b.Together(held, func(i int) {
				x[i].Set(x[i].Add(p[mode.Diffusion].MulAdd(normal.AtVector(i).Load(), p[mode.Drift])))
				logarithms[i].Set(x[i].Add(logarithms[i]))
				prices[i].Set(growth(b, x[i]).Add(prices[i]))
			})
			normal.Advance(width)
		})
		for i := range held {
			place(0, i).Store(x[i])
			place(mode.First, i).Store(logarithms[i])
			place(mode.Second, i).Store(prices[i])
		}
	})
}

func step(b *simd.Builder, m int, p *stepParameters, normal, extra, rule, state simd.Ptr) {
	first, second := state.At(mode.First*width), state.At(mode.Second*width)
	before := state.Load()
	x := before.Add(p[mode.Diffusion].MulAdd(normal.Load(), p[mode.Drift]))
	state.Store(x)

	distance := func(x simd.Vec) simd.Vec { return x.Sub(p[mode.Level]).Mul(p[mode.Side]).Max(b.Zero()) }
	knock := func(chance simd.Vec) {
		alive := first.Load()
		hit := alive.Mul(chance)
		first.Store(alive.Sub(hit))
		second.Store(hit.MulAdd(p[mode.Discount], second.Load()))
	}
	switch m {
	case mode.Sum:
		first.Store(x.Add(first.Load()))
	case mode.Extreme:
		first.Store(x.Mul(p[mode.Side]).Max(first.Load()))
	case mode.Watch:
		knock(distance(x).Equal(b.Zero()).Keep(b.Const(1)))
	case mode.Bridge, mode.LocalBridge:
		// A chance under e^faint changes no sum, and could make the products subnormal and slow.
		const faint = -40
		exponent := distance(before).Mul(distance(x)).Mul(p[mode.Sharpness])
		if m == mode.LocalBridge {
			variances := distance(before).Add(distance(x)).MulAdd(p[mode.Leverage], extra.Load().Add(extra.At(width).Load()))
			exponent = exponent.Div(variances.Max(b.Const(mode.LeastVariance)))
		}
		knock(b.Const(faint).Less(exponent).Keep(vmath.ExpNormal(b, exponent.Max(b.Const(faint)))))
	case mode.Record:
		normal.Store(x)
	case mode.Boundary, mode.Regression:
		at, date := x.Sub(p[mode.Level]), second.Load()
		stops := date.Equal(b.Zero()).And(rule.At(mode.RuleLow).Broadcast().Less(at)).And(at.Less(rule.At(mode.RuleHigh).Broadcast()))
		if m == mode.Regression {
			stops = stops.And(gainFromWaiting(b, rule, at, extra.At(width).Load()).Less(b.Zero()))
		}
		first.Store(stops.Select(x, first.Load()))
		second.Store(stops.Select(rule.At(mode.RuleDate).Broadcast(), date))
	}
}

// growth returns eˣ for a sum, in which a result near the least normal number may as well be 0. That spares the work
// for subnormal ones. One near the largest number becomes a NaN, which the caller reports as an overflow.
func growth(b *simd.Builder, x simd.Vec) simd.Vec {
	limit := float64(b.T.Bias()-2) * math.Ln2
	return b.Const(limit).Less(x).Fill(vmath.ExpNormal(b, b.Const(-limit).Max(x)))
}

// gainFromWaiting evaluates the rule's polynomial for the sign of extra.
func gainFromWaiting(b *simd.Builder, rule simd.Ptr, x, extra simd.Vec) simd.Vec {
	standardise := func(v simd.Vec, mean, scale int) simd.Vec {
		v = v.Sub(rule.At(mean).Broadcast()).Mul(rule.At(scale).Broadcast())
		return v.Max(b.Const(-mode.RuleReach)).Min(b.Const(mode.RuleReach))
	}
	u, w := standardise(x, mode.RuleMeanU, mode.RuleScaleU), standardise(extra.Abs().Sqrt(), mode.RuleMeanW, mode.RuleScaleW)
	polynomial := func(end int) simd.Vec {
		sum := b.Zero()
		for _, terms := range slices.Backward(mode.RuleTerms[:]) {
			end -= terms
			sum = sum.MulAdd(w, horner(rule.At(end), terms, u))
		}
		return sum
	}
	first, second := polynomial(mode.RuleFields-mode.RuleCoefficients), polynomial(mode.RuleFields)
	return extra.Less(b.Zero()).Select(second, first)
}
