package main

import (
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
		state, parameters := b.Slice("state"), b.Slice("parameters")
		b.AllowSpills()
		b.Switch(which, 0, mode.Modes-1, func(m int) {
			var p [mode.Parameters]simd.Vec
			for i := range p {
				p[i] = parameters.At(i).Broadcast()
			}
			b.Repeat(steps, func() {
				acrossRow(b, strands*b.Lanes(), []simd.Ptr{normals, state}, func(at []simd.Ptr) {
					b.Together(strands, func(i int) { step(b, m, &p, at[0].AtVector(i), at[1].AtVector(i)) })
				})
				normals.Advance(width)
				if m == mode.Watch || m == mode.Bridge {
					p[mode.Discount].Set(p[mode.Discount].Mul(p[mode.Decay]))
				}
			})
		})
	},
}

func step(b *simd.Builder, m int, p *[mode.Parameters]simd.Vec, normal, state simd.Ptr) {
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
	case mode.SumExp:
		second.Store(vmath.Exp(b, x).Add(second.Load()))
		fallthrough
	case mode.Sum:
		first.Store(x.Add(first.Load()))
	case mode.Extreme:
		first.Store(x.Mul(p[mode.Side]).Max(first.Load()))
	case mode.Watch:
		knock(distance(x).Equal(b.Zero()).Keep(b.Const(1)))
	case mode.Bridge:
		// A chance under e^faint changes no sum, and could make the products subnormal and slow.
		const faint = -40
		exponent := distance(before).Mul(distance(x)).Mul(p[mode.Sharpness])
		knock(b.Const(faint).Less(exponent).Keep(vmath.ExpNormal(b, exponent.Max(b.Const(faint)))))
	case mode.Record:
		normal.Store(x)
	}
}
