package fft

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// The values of IN_STEP and OUT_STEP in pass.cl.
const (
	plainStep = iota
	chirpStep
	filterStep
	untangleStep
)

// steps are what a series of passes does besides transforming: as its first pass reads, and as its last writes.
type steps struct {
	in, out         int
	convolves       bool // see CONVOLVES in pass_power.cl
	weights, filter opencl.Arg
	length          int
}

// of returns the part of s that falls to pass i of a series.
func (s steps) of(i, passes int) steps {
	if i > 0 {
		s.in = plainStep
	}
	if i < passes-1 {
		s.out = plainStep
	}
	return s
}

// preferred returns the passes that suit n elements. Large groups pay only if there is one for most compute units.
func (a *deviceAxis) preferred(c *dev.Call, n int) []pass {
	if a.fewer != nil && 2*n/(a.fewer[0].radix*max(a.fewer[0].powerTile, 1)) >= c.CL.Info().ComputeUnits {
		return a.fewer
	}
	return a.passes
}

// passesFor returns the preferred passes, or the portable ones if the device cannot build those.
func passesFor[C Complex](c *dev.Call, a *deviceAxis, n int, s steps) []pass {
	passes := a.preferred(c, n)
	for i := range passes {
		if p := &passes[i]; p.large && compiled[C](c, p, s.of(i, len(passes)), n).Kernel == nil {
			return a.passes
		}
	}
	return passes
}

// A deviceRun holds the memory of one transform.
type deviceRun[C Complex] struct {
	tables dev.View[C]
	temps  [2]dev.View[C] // for the results between passes
}

// passes runs the passes of one axis. The last but one writes to via, which may be dst, since the last writes where it
// read. If that is the first it does not, since via may be src.
func (r *deviceRun[C]) passes(c *dev.Call, passes []pass, s steps, dst, via, src operand, n int, g scaling[float64]) {
	for i := range passes {
		to := dst
		switch left := len(passes) - 1 - i; {
		case left == 1 && i > 0:
			to = via
		case left > 0:
			temp := &r.temps[i%2]
			if temp.Len() < n {
				*temp = dev.Temp[C](c, n)
			}
			to = operandOf(*temp)
		}
		launchPass(c, &passes[i], s.of(i, len(passes)), r.tables, to, src, n, stepScaling(g, i, len(passes)))
		src = to
	}
}

// bluestein transforms an axis as a convolution with a chirp. If a padded line fits a group, that takes one launch.
func (r *deviceRun[C]) bluestein(c *dev.Call, a *deviceAxis, dst, src operand, n int, g scaling[float64]) {
	size := c.Size("the padded array", n/a.n, a.padded)
	s := steps{in: chirpStep, out: chirpStep, convolves: true, weights: r.tables.ArgAt(a.chirp), filter: r.tables.ArgAt(a.filter), length: a.n}
	if passes := a.preferred(c, size); len(passes) == 1 && compiled[C](c, &passes[0], s, size).Kernel != nil {
		r.passes(c, passes, s, dst, dst, src, size, g)
		return
	}
	s.convolves = false
	padded, forward, back := operandOf(dev.Temp[C](c, size)), s, s
	forward.out, back.in = filterStep, plainStep
	r.passes(c, passesFor[C](c, a, size, forward), forward, padded, padded, src, size, scaling[float64]{g.sign, 1, 1})
	r.passes(c, passesFor[C](c, a, size, back), back, dst, padded, padded, size, scaling[float64]{-1, g.re, g.im})
}
