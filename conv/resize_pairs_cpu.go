package conv

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A pairTable is a table in 16-bit fixed point, for rows of bytes. Its windows are equally long, and start at even
// pixels. The greatest weight takes all 15 bits, so that rounding the weights costs at most 0.06 of a level.
type pairTable struct {
	pairs   int                  // in a window
	firsts  scratch.Block[int64] // each output's first pair
	weights scratch.Block[int16]
	scale   float32 // of the sums
	order   [16]uint8
}

func newPairTable(t *table, channels int) pairTable {
	p, greatest := pairTable{order: kernel.PairOrder(channels)}, float32(0)
	for i := range t.to {
		first, end := t.span(i, i+1)
		p.pairs = max(p.pairs, (end+1)/2-first/2)
	}
	if p.pairs > kernel.MaxOddPairs {
		p.pairs = roundUp(p.pairs, 2)
	}
	for _, w := range t.weights.S {
		if w > greatest { // no negative weight is as large
			greatest = w
		}
	}
	p.scale = greatest / math.MaxInt16
	p.firsts, p.weights = scratch.Get[int64](t.to), scratch.Get[int16](2*p.pairs*t.to)
	scratch.Clear(p.weights.S)
	const bias = 1 << 15 // makes the conversion's truncation a floor
	factor := 1 / float64(p.scale)
	for i := range t.to {
		first, end := t.span(i, i+1)
		p.firsts.S[i] = int64(first / 2)
		weights := p.weights.S[2*p.pairs*i+first%2:][:end-first]
		for k, w := range t.weights.S[i*t.pitch:][:len(weights)] {
			weights[k] = int16(int32(float64(w)*factor+(bias+0.5)) - bias)
		}
	}
	return p
}

func (p *pairTable) free() {
	p.firsts.Put()
	p.weights.Put()
}

// resample makes the outputs from lo up to hi, whose windows end at pixel end, of the rows of src that start at rows.
func (p *pairTable) resample(isa machine.ISA, dst []float32, temp []int16, src []uint8, s shape, rows []int64, lo, hi, end int) {
	origin, step := int(p.firsts.S[lo]), kernel.PairStep(s.channels)
	start := 2 * origin * s.channels
	steps, inside := mem.CeilDiv(end*s.channels-start, step), 0
	if room := s.rowLen() - start - kernel.PairReach; room >= 0 {
		inside = min(steps, room/step+1)
	}
	kernel.ToPairs(isa, temp, src[start:], rows, p.order[:], inside, s.channels, resizeLead)

	// The ends of the rows are copied, so that nothing is read beyond them.
	if inside < steps {
		const pitch = 2 * kernel.PairReach
		var (
			ends   [kernel.MaxColumnRows * pitch]uint8
			places [kernel.MaxColumnRows]int64
		)
		for i, row := range rows {
			places[i] = int64(i * pitch)
			copy(ends[i*pitch:], src[row:][start+inside*step:s.rowLen()])
		}
		kernel.ToPairs(isa, temp[inside*step*len(rows):], ends[:], places[:len(rows)], p.order[:], steps-inside, s.channels, 0)
	}
	kernel.ResamplePairs(isa, dst, temp, p.firsts.S[lo:hi], p.weights.S[2*p.pairs*lo:], p.pairs, origin, s.channels, p.scale)
}
