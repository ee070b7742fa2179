package montecarlo

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

func normalsNaive[T Float](b *block[T], steps int, seed, first uint64) {
	keys := kernel.NewKeys(seed)
	for i := range b.len {
		path, z := first+uint64(i), b.normals[i*steps:][:steps]
		for n := uint32(0); len(z) > 0; n++ {
			w0, w1, w2, w3 := keys.Encrypt(n, 0, uint32(path), uint32(path>>32))
			if perBlock[T]() == 2 {
				z = putNormals(z, kernel.Uniform64(w0, w1), kernel.Uniform64(w2, w3))
			} else if z = putNormals(z, kernel.Uniform32(w0), kernel.Uniform32(w1)); len(z) > 0 {
				z = putNormals(z, kernel.Uniform32(w2), kernel.Uniform32(w3))
			}
		}
	}
}

// putNormals begins z with the normal numbers of two uniform ones, as far as they fit, and returns the rest of z.
func putNormals[T Float](z []T, u, v float64) []T {
	x, y := kernel.Normals(u, v)
	if z[0] = T(x); len(z) == 1 {
		return nil
	}
	z[1] = T(y)
	return z[2:]
}

func exp[T Float](x T) T { return T(math.Exp(float64(x))) }

// walkNaive follows one path at a time to its end. The normal numbers of two paths lie stride apart.
func walkNaive[T Float](b *block[T], normals []T, c *contract, p *[walk.Parameters]T, stride int, spot float64) {
	for i := range b.len {
		var x, sum, sumExp, extreme, rebate T
		alive, discount := T(1), p[walk.Discount]
		for step, z := range normals[i*stride:][:c.Steps] {
			before := x
			x += p[walk.Drift] + p[walk.Diffusion]*z
			sum += x
			switch c.mode {
			case walk.SumExp:
				sumExp += exp(x)
			case walk.Extreme:
				extreme = max(extreme, p[walk.Side]*x)
			case walk.Record:
				b.prices[i], b.prices[(step+1)*width+i] = T(spot), T(spot)*exp(x)
			case walk.Watch, walk.Bridge:
				var chance T // of a hit in this step
				from, to := p[walk.Side]*(before-p[walk.Level]), p[walk.Side]*(x-p[walk.Level])
				if to <= 0 {
					chance = 1
				} else if c.mode == walk.Bridge && from > 0 {
					chance = exp(p[walk.Sharpness] * from * to)
				}
				rebate += alive * chance * discount
				alive *= 1 - chance
				discount *= p[walk.Decay]
			}
		}

		e := pathSummary{last: math.Exp(float64(x))}
		switch {
		case c.Style.isBarrier():
			e.first, e.second = float64(alive), float64(rebate)
		case c.Style.isLookback():
			e.first = math.Exp(c.logarithm(float64(x), float64(extreme)))
		case c.Style.isAsian():
			e.first, e.second = math.Exp(c.logarithm(float64(x), float64(sum))), float64(sumExp)
		}
		b.endings[i] = e
	}
}

func choicesNaive[T Float](b *block[T], seed, first uint64) {
	keys := kernel.NewKeys(seed)
	for i := range b.len {
		path := first + uint64(i)
		b.choices[0][i], b.choices[1][i], _, _ = keys.Encrypt(choiceBlock&math.MaxUint32, choiceBlock>>32, uint32(path), uint32(path>>32))
	}
}

// tiltNaive shifts each path's normal numbers, and weighs the path by the ratio of the plain density to the mixture's.
func tiltNaive[T Float](b *block[T], m *mixture, mirror float64, stride int) {
	for i := range b.len {
		own := m.choose(b.choices[0][i], b.choices[1][i])
		var x, extreme float64
		var logarithms [walk.MaxShifts]float64
		density := 1.0 // the sum of each component's, over the plain one
		for step, normal := range b.normals[i*stride:][:m.steps] {
			z := mirror*float64(normal) + own.at(step, extreme)
			b.shifted[i*stride+step] = T(z)
			for k, s := range m.shifts[:m.fixed] {
				shift := s.at(step, extreme)
				logarithms[k] += shift * (z - shift/2)
			}
			x += m.diffusion*z - m.diffusion*m.diffusion/2
			extreme = max(extreme, m.direction*(x+m.carry()*float64(step+1)))
			if m.wide {
				density += math.Exp(x) / float64(m.steps)
			}
		}
		for _, logarithm := range logarithms[:m.fixed] {
			density += math.Exp(logarithm)
		}
		b.weights[i] = float64(m.components()) / density
	}
}
