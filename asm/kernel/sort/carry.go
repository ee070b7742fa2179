package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// A carrier stores one vector for each that it reads, where a partitioner stores two. Those mostly span two cache lines,
// and so bound the speed with AVX-512's vectors.
//
// It holds back one arranged vector, the carry. That and the next one have a whole vector of lesser words between them,
// or else a whole vector of the others. Those are stored, and the rest are the new carry.
type carrier struct {
	*partitioner
	carry simd.Vec

	bias  simd.Int // 1 if the first carry has only lesser words
	steps simd.Ptr // the table for this bias

	// These count bytes from first.
	first  simd.Ptr
	stored simd.Int // the lesser words that are stored
	lesser simd.Int // those and the carry's, less the bias, so that rounding down to a vector gives stored
	last   simd.Int // the last free vector, less stored
}

// carryShift is the bits of a source, which numbers the lanes of two vectors.
const carryShift = 4

// stepTable has a step for each number of lesser words in the carry, first for storing the others and then for storing
// the lesser ones. A step is a vector of sources, for the stored vector in their low bits and for the carry above those.
// After the steps comes a word for each, which is all ones if it stores at the end of the gap.
func stepTable(b *simd.Builder) (table simd.Ptr, perBias int) {
	lanes := b.Lanes()
	steps := 2 * lanes
	perBias = steps * (lanes + 1)
	return b.Table(b.T, 2*perBias, func(i int) uint64 {
		bias, step, lane := i/perBias, i%perBias/lanes, i%lanes
		if step >= steps {
			return -uint64(1 - (i%perBias-steps*lanes)/lanes)
		}
		held := step%lanes + bias
		front, back := lane, 2*lanes-held+lane
		if lane >= held {
			front, back = lanes+lane-held, lane
		}
		if step < lanes {
			front, back = back, front
		}
		return uint64(front | back<<carryShift)
	}), perBias
}

// newCarrier takes the first vector as the carry.
func newCarrier(p *partitioner, v simd.Vec) *carrier {
	a := p.arrange(v, p.lesser(v))
	c := &carrier{partitioner: p, carry: a.words.Copy(), bias: a.lesser.Shr(log2(p.Lanes()))}
	c.lesser, c.first = p.gap.Bytes(a.lesser.Sub(c.bias)).Copy(), p.gap.Index(p.left).Copy()
	c.last = p.lastFree.Address().Sub(p.gap.Address()).Copy()
	c.stored = p.Number(0).Copy()
	table, perBias := stepTable(p.Builder)
	c.steps = table.Index(c.bias.Times(perBias)).Copy()
	return c
}

// take returns a function that does the stores, so that the caller can load first.
func (c *carrier) take(vs []simd.Vec) (store func()) {
	lanes, bytes := c.Lanes(), c.Target.Bytes()
	var outs []simd.Vec
	var places []simd.Int
	for _, v := range vs {
		a := c.arrange(v, c.partitioner.lesser(v))
		lesser := c.lesser.Ptr(c.T).Index(a.lesser).Address()
		stored := lesser.Masked(-bytes)
		step := c.lesser.Xor(stored).Masked(2*bytes - 1)
		sources := c.steps.Index(step).Load()
		outs = append(outs, simd.Pick(c.carry, a.words, sources.Copy()))
		c.carry.Set(simd.Pick(c.carry, a.words, sources.Shr(carryShift)))
		atEnd := c.steps.At(2 * lanes * lanes).Skip(step).LoadInt()
		places = append(places, atEnd.And(c.last).Add(c.stored))
		c.lesser.Set(lesser)
		c.stored.Set(stored)
		c.last.Set(c.last.Plus(-bytes))
	}
	return func() {
		for i, out := range outs {
			c.first.Skip(places[i]).Store(out)
		}
	}
}

// finish stores the carry at both ends.
func (c *carrier) finish() {
	c.first.Skip(c.stored).Store(c.carry)
	c.first.Skip(c.stored.Add(c.last)).Store(c.carry)
	c.left.Set(c.left.Add(c.lesser.Shr(log2(c.T.Size()))).Add(c.bias))
}
