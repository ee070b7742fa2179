package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var basket = simd.Kernel{
	Name: "Basket",
	Doc: "moves 64 paths of a basket on by one step, with a row of normals for each stock. The rows of state are\n" +
		"the logarithms of the basket's price and of each stock's, over their spots. It writes how far the first moves,\n" +
		"and an extra row. Package walk explains the rest.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		combination, stocks, moves, extra := b.Int("combination"), b.Int("stocks"), b.Slice("moves"), b.Slice("extra")
		normals, state, parameters := b.Slice("normals"), b.Slice("state"), b.Slice("parameters")
		b.AllowSpills()
		acrossRow(b, strands*b.Lanes(), []simd.Ptr{normals, state}, func(at []simd.Ptr) { correlate(b, stocks, at[0], at[1], parameters) })
		b.Switch(combination, mode.BasketSum, mode.BasketWorst, func(combination int) {
			acrossRow(b, strands*b.Lanes(), []simd.Ptr{moves, extra, state}, func(at []simd.Ptr) {
				level, other, sign := combine(b, combination, stocks, at[2], parameters)
				b.Together(strands, func(i int) {
					switch combination {
					case mode.BasketSum:
						at[1].AtVector(i).Store(other[i].Div(level[i].Mul(level[i])).Mul(sign[i].Less(b.Zero()).Select(b.Const(-1), b.Const(1))))
					case mode.BasketBest:
						at[1].AtVector(i).Store(other[i].Div(level[i]).Mul(sign[i]))
					default:
						at[1].AtVector(i).Store(level[i].Div(other[i]).Mul(sign[i]))
					}
				})
				for i := range strands {
					logarithm := vmath.Log(b, level[i])
					at[0].AtVector(i).Store(logarithm.Sub(at[2].AtVector(i).Load()))
					at[2].AtVector(i).Store(logarithm)
				}
			})
		})
	},
}

// correlate adds the step to each stock's logarithm.
func correlate(b *simd.Builder, stocks simd.Int, normals, state, parameters simd.Ptr) {
	x, p := state.At(width).Copy(), parameters.Copy()
	b.Repeat(stocks, func() {
		var moves [strands]simd.Vec
		for i := range moves {
			moves[i] = p.At(mode.StockDrift).Broadcast().Copy()
		}
		p.Advance(mode.StockLoadings)
		z := normals.Copy()
		b.Repeat(stocks, func() {
			loading := p.Broadcast()
			for i, move := range moves {
				move.AddProduct(loading, z.AtVector(i).Load())
			}
			p.Advance(1)
			z.Advance(width)
		})
		for i, move := range moves {
			x.AtVector(i).Store(move.Add(x.AtVector(i).Load()))
		}
		x.Advance(width)
	})
}

// combine returns the basket's price over its spot, and for the extra row the sum of squares or the runner-up, and
// a number with that row's sign.
func combine(b *simd.Builder, combination int, stocks simd.Int, state, parameters simd.Ptr) (level, other, sign [strands]simd.Vec) {
	start := 0.0
	if combination == mode.BasketWorst {
		start = math.Inf(1)
	}
	for i := range strands {
		level[i], other[i] = b.Const(start).Copy(), b.Const(start).Copy()
		sign[i] = b.Zero().Copy()
	}
	x, p := state.At(width).Copy(), parameters.Copy()
	b.Repeat(stocks, func() {
		b.Together(strands, func(i int) {
			price := vmath.Exp(b, x.AtVector(i).Load()).Mul(p.At(mode.StockShare).Broadcast())
			switch combination {
			case mode.BasketSum:
				spread := price.Mul(p.At(mode.StockVolatility).Broadcast())
				other[i].AddProduct(spread, spread)
				sign[i].AddProduct(spread, p.At(mode.StockVolatility).Broadcast().Mul(p.At(mode.StockSign).Broadcast()))
				level[i].Set(level[i].Add(price))
			case mode.BasketBest:
				sign[i].Set(level[i].Less(price).Select(p.At(mode.StockSign).Broadcast(), sign[i]))
				other[i].Set(other[i].Max(level[i].Min(price)))
				level[i].Set(level[i].Max(price))
			default:
				sign[i].Set(price.Less(level[i]).Select(p.At(mode.StockSign).Broadcast(), sign[i]))
				other[i].Set(other[i].Min(level[i].Max(price)))
				level[i].Set(level[i].Min(price))
			}
		})
		x.Advance(width)
		p.AdvanceBytes(p.Bytes(stocks.Plus(mode.StockLoadings)))
	})
	return level, other, sign
}
