package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var tilt = simd.Kernel{
	Name: "Tilt",
	Doc: "writes the shifted normal numbers of 64 paths to dst, a row for each step, and updates the sums that\n" +
		"their likelihood ratios need. TiltSumExp is kept only if wide is 1. Package walk explains the rest.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		wide, steps, dst, normals := b.Int("wide"), b.Int("steps"), b.Slice("dst"), b.Slice("normals")
		state, parameters := b.Slice("state"), b.Slice("parameters")
		b.AllowSpills()
		b.Switch(wide, 0, 1, func(wide int) {
			step := parameters.At(mode.TiltStep).Broadcast()
			mirror, diffusion := parameters.At(mode.TiltMirror).Broadcast(), parameters.At(mode.TiltDiffusion).Broadcast()
			drift := diffusion.Mul(diffusion).Mul(b.Const(-0.5))
			b.Repeat(steps, func() {
				carried := parameters.At(mode.TiltCarry).Broadcast().Mul(step.Add(b.Const(1)))
				acrossRow(b, b.Lanes(), []simd.Ptr{dst, normals, state}, func(at []simd.Ptr) {
					row := func(i int) simd.Ptr { return at[2].At(i * width) }
					extreme := row(mode.TiltExtreme).Load()
					shiftOf := func(field func(i int) simd.Vec) simd.Vec {
						early := step.Less(field(mode.ShiftTurn)).And(extreme.Less(field(mode.ShiftLevel)))
						return early.Select(field(mode.ShiftSlope).MulAdd(step, field(mode.ShiftFirst)), field(mode.ShiftLater))
					}
					z := mirror.MulAdd(at[1].Load(), shiftOf(func(i int) simd.Vec { return row(i).Load() }))
					at[0].Store(z)
					for k := range mode.MaxShifts {
						fields, density := parameters.At(mode.TiltShifts+k*mode.ShiftFields), row(mode.TiltDensities+k)
						shift := shiftOf(func(i int) simd.Vec { return fields.At(i).Broadcast() })
						density.Store(shift.MulAdd(shift.MulAdd(b.Const(-0.5), z), density.Load()))
					}
					x := diffusion.MulAdd(z, drift).Add(row(mode.TiltX).Load())
					row(mode.TiltX).Store(x)
					row(mode.TiltExtreme).Store(x.Add(carried).Mul(parameters.At(mode.TiltDirection).Broadcast()).Max(extreme))
					if wide == 1 {
						row(mode.TiltSumExp).Store(vmath.Exp(b, x).Add(row(mode.TiltSumExp).Load()))
					}
				})
				dst.Advance(width)
				normals.Advance(width)
				step.Set(step.Add(b.Const(1)))
			})
		})
	},
}
