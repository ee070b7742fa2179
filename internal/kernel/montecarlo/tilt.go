package montecarlo

import "github.com/throughput/throughput/internal/kernel/montecarlo/walk"

func tiltGo[T float](wide, steps int, dst, normals, state, p []T) {
	diffusion := p[walk.TiltDiffusion]
	for s := range steps {
		step := p[walk.TiltStep] + T(s)
		for i, normal := range normals[s*Width:][:Width] {
			x, extreme := &state[walk.TiltX*Width+i], &state[walk.TiltExtreme*Width+i]
			z := p[walk.TiltMirror]*normal + shiftAt(step, *extreme, state[i:], Width)
			dst[s*Width+i] = z
			for k := range walk.MaxShifts {
				shift := shiftAt(step, *extreme, p[walk.TiltShifts+k*walk.ShiftFields:], 1)
				state[(walk.TiltDensities+k)*Width+i] += shift * (z - shift/2)
			}
			*x += diffusion*z - diffusion*diffusion/2
			*extreme = max(*extreme, p[walk.TiltDirection]*(*x+p[walk.TiltCarry]*(step+1)))
			if wide == 1 {
				state[walk.TiltSumExp*Width+i] += exp(*x)
			}
		}
	}
}

// shiftAt evaluates a shift whose fields lie stride apart.
func shiftAt[T float](step, extreme T, fields []T, stride int) T {
	if step < fields[walk.ShiftTurn*stride] && extreme < fields[walk.ShiftLevel*stride] {
		return fields[walk.ShiftFirst*stride] + step*fields[walk.ShiftSlope*stride]
	}
	return fields[walk.ShiftLater*stride]
}
