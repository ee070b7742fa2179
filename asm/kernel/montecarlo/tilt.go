package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var tilt = simd.Kernel{
	Name: "Tilt",
	Doc: "writes the shifted normal numbers of 64 paths to dst, a row for each step, and updates the sums that\n" +
		"their likelihood ratios need. TiltX and TiltSumExp are kept only if wide is 1. Package walk explains the rest.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		wide, steps, dst, normals := b.Int("wide"), b.Int("steps"), b.Slice("dst"), b.Slice("normals")
		state, parameters := b.Slice("state"), b.Slice("parameters")
		b.AllowSpills()
		b.Switch(wide, 0, 1, func(wide int) {
			step := parameters.At(mode.TiltStep).Broadcast()
			mirror, diffusion := parameters.At(mode.TiltMirror).Broadcast(), parameters.At(mode.TiltDiffusion).Broadcast()
			drift := diffusion.Mul(diffusion).Mul(b.Const(-0.5))
			shiftOf := func(field func(i int) simd.Vec) simd.Vec {
				early := field(mode.ShiftSlope).MulAdd(step, field(mode.ShiftFirst))
				return step.Less(field(mode.ShiftTurn)).Select(early, field(mode.ShiftLater))
			}
			b.Repeat(steps, func() {
				var fixed [mode.MaxShifts]simd.Vec
				for k := range fixed {
					fields := parameters.At(mode.TiltShifts + k*mode.ShiftFields)
					fixed[k] = shiftOf(func(i int) simd.Vec { return fields.At(i).Broadcast() })
				}
				acrossRow(b, b.Lanes(), []simd.Ptr{dst, normals, state}, func(at []simd.Ptr) {
					row := func(i int) simd.Ptr { return at[2].At(i * width) }
					z := mirror.MulAdd(at[1].Load(), shiftOf(func(i int) simd.Vec { return row(i).Load() }))
					at[0].Store(z)
					for k, shift := range fixed {
						dot := row(mode.TiltDots + k)
						dot.Store(shift.MulAdd(z, dot.Load()))
					}
					if wide == 1 {
						x := diffusion.MulAdd(z, drift).Add(row(mode.TiltX).Load())
						row(mode.TiltX).Store(x)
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
