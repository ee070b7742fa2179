package montecarlo

import (
	"math"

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

func walkGo[T float](mode, steps int, normals, state, p []T) {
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
			default:
				var hit T
				if mode == walk.Bridge {
					hit = first[i] * exp(distance(before)*distance(x)*p[walk.Sharpness])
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
