package vmath

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/throughput/throughput/asm/simd"
)

// A piecewise is an odd function that rises to 1, as one polynomial on each of a table's intervals. The leading bits
// of |x| + offset number the intervals, so they widen as the function flattens.
type piecewise struct {
	f          reference
	offset     float64
	octaveBits int     // there are 2^octaveBits intervals between two powers of two
	saturated  float64 // from here on the function rounds to 1
	terms      int

	once         sync.Once
	centres      []float64
	coefficients [][]float64 // a table for each power
}

func (p *piecewise) emit(b *simd.Builder, x simd.Vec) simd.Vec {
	c, e := constants(b, x), x.Elem
	p.once.Do(func() { p.fit(e, b.TableLen(e)) })
	magnitude := c(p.saturated).Min(x.Abs())
	index := magnitude.Add(c(p.offset)).As(e.Unsigned()).Shr(e.FractionBits() - p.octaveBits)
	r := magnitude.Sub(b.Lookup(e, p.centres, index))
	sum := b.Lookup(e, p.coefficients[p.terms-1], index)
	for _, table := range slices.Backward(p.coefficients[:p.terms-1]) {
		sum = sum.MulAdd(r, b.Lookup(e, table, index))
	}
	return sum.CopySign(x)
}

func (p *piecewise) fit(e simd.Elem, tableLen int) {
	p.centres = make([]float64, tableLen)
	for range p.terms {
		p.coefficients = append(p.coefficients, make([]float64, tableLen))
	}
	shift := simd.F64.FractionBits() - p.octaveBits
	start := func(interval uint64) float64 { return math.Float64frombits(interval<<shift) - p.offset }
	for interval := math.Float64bits(p.offset) >> shift; start(interval) <= p.saturated; interval++ {
		centre, polynomial := p.piece(e, start(interval), min(start(interval+1), p.saturated))
		slot := (e.Encode(start(interval)+p.offset) >> (e.FractionBits() - p.octaveBits)) % uint64(tableLen)
		p.centres[slot] = centre
		for power, c := range polynomial {
			p.coefficients[power][slot] = c
		}
	}
}

// piece returns the polynomial in x - centre for one interval.
func (p *piecewise) piece(e simd.Elem, lo, hi float64) (centre float64, polynomial []float64) {
	if hi == p.saturated { // every greater x gives exactly 1
		polynomial = interpolate(e, p.f, chebyshevNodes(lo, hi, p.terms), hi)
		polynomial[0] = 1
		return hi, polynomial
	}
	if lo > 0 {
		centre = rounded(e, exact((lo+hi)/2))
		return centre, interpolate(e, p.f, chebyshevNodes(lo, hi, p.terms), centre)
	}
	// The first is fitted to f(x)/x, with a node next to 0, which keeps the relative error of tiny results small.
	nodes := chebyshevNodes(0, hi, p.terms-1)
	nodes[0] = exact(0x1p-60)
	return 0, append([]float64{0}, interpolate(e, func(x *big.Float) *big.Float { return over(p.f(x), x) }, nodes, 0)...)
}
