package montecarlo

import "github.com/throughput/throughput/internal/kernel/montecarlo/walk"

func tiltGo[T float](wide, steps int, dst, normals, state, p []T) {
	diffusion := p[walk.TiltDiffusion]
	for s := range steps {
		step := p[walk.TiltStep] + T(s)
		var fixed [walk.MaxShifts]T
		for k := range fixed {
			fixed[k] = shiftAt(step, p[walk.TiltShifts+k*walk.ShiftFields:], 1)
		}
		for i, normal := range normals[s*Width:][:Width] {
			z := p[walk.TiltMirror]*normal + shiftAt(step, state[i:], Width)
			dst[s*Width+i] = z
			for k, shift := range fixed {
				state[(walk.TiltDots+k)*Width+i] += shift * z
			}
			if wide == 1 {
				x := &state[walk.TiltX*Width+i]
				*x += diffusion*z - diffusion*diffusion/2
				state[walk.TiltSumExp*Width+i] += exp(*x)
			}
		}
	}
}

// shiftAt evaluates a shift whose fields lie stride apart.
func shiftAt[T float](step T, fields []T, stride int) T {
	if step < fields[walk.ShiftTurn*stride] {
		return fields[walk.ShiftFirst*stride] + step*fields[walk.ShiftSlope*stride]
	}
	return fields[walk.ShiftLater*stride]
}
