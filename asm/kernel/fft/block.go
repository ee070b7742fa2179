package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// A block is one complex number in each lane. With the parts in separate vectors, complex
// arithmetic needs no shuffles.
type block struct{ re, im simd.Vec }

func (x block) add(y block) block { return block{x.re.Add(y.re), x.im.Add(y.im)} }
func (x block) sub(y block) block { return block{x.re.Sub(y.re), x.im.Sub(y.im)} }

// addI returns x + iy, and subI x - iy.
func (x block) addI(y block) block { return block{x.re.Sub(y.im), x.im.Add(y.re)} }
func (x block) subI(y block) block { return block{x.re.Add(y.im), x.im.Sub(y.re)} }

func (x block) mul(y block) block {
	re, im := x.re.Mul(y.re), x.im.Mul(y.re)
	return block{x.im.NegMulAdd(y.im, re), x.re.MulAdd(y.im, im)}
}

// scale multiplies the real part by re and the imaginary part by im.
func (x block) scale(re, im simd.Vec) block { return block{x.re.Mul(re), x.im.Mul(im)} }

// plusTimes returns x + c·y for a real c.
func (x block) plusTimes(c simd.Vec, y block) block {
	return block{y.re.MulAdd(c, x.re), y.im.MulAdd(c, x.im)}
}

// signed multiplies the imaginary part by sign, so that -1 conjugates.
func (x block) signed(sign simd.Vec) block { return block{x.re, x.im.Mul(sign)} }

func (x block) set(y block) {
	x.re.Set(y.re)
	x.im.Set(y.im)
}

// blockAt returns the address n blocks after p.
func blockAt(p simd.Ptr, n int) simd.Ptr { return p.AtVector(2 * n) }

// blockBytes returns the size of n blocks.
func blockBytes(b *simd.Builder, n simd.Int) simd.Int { return n.Times(2 * b.Target.Bytes()) }

func loadBlock(p simd.Ptr) block { return block{p.Load(), p.AtVector(1).Load()} }

func storeBlock(p simd.Ptr, x block) {
	p.Store(x.re)
	p.AtVector(1).Store(x.im)
}

// mulEntry returns x times complex number i of a table.
func (x block) mulEntry(table simd.Ptr, i int) block {
	c, s := table.At(2 * i).FactorPair()
	re, im := c.Mul(x.re), c.Mul(x.im)
	return block{s.NegMulAdd(x.im, re), s.MulAdd(x.re, im)}
}

// numberIn says which of a block's consecutive numbers a lane holds. They are out of order so that
// split and join need not shuffle across the 16-byte parts of a vector.
func numberIn(b *simd.Builder, lane int) int {
	perPart := simd.BlockBytes / b.T.Size()
	half := perPart / 2
	part, within := lane/perPart, lane%perPart
	return within/half*b.Lanes()/2 + part*half + within%half
}

// laneOf is the inverse of numberIn.
func laneOf(b *simd.Builder, number int) int {
	lane := 0
	for numberIn(b, lane) != number {
		lane++
	}
	return lane
}

// split loads consecutive complex numbers as a block.
func split(p simd.Ptr) block {
	re, im := simd.DeinterleaveInBlocks(p.Load(), p.AtVector(1).Load())
	return block{re, im}
}

// zip returns the lower and the upper half of a block's numbers, each as pairs of parts.
func zip(x block) [2]simd.Vec {
	lo, hi := simd.InterleaveInBlocks(x.re, x.im)
	return [2]simd.Vec{lo, hi}
}

// join stores a block as consecutive complex numbers.
func join(p simd.Ptr, x block) {
	for i, half := range zip(x) {
		p.AtVector(i).Store(half)
	}
}

// reversed returns a block's numbers in the opposite order.
func reversed(x block) block { return block{x.re.Reverse(), x.im.Reverse()} }

// A stride is the distance between rows in bytes, with its triple, so that x86 reaches four rows
// from one register.
type stride struct{ one, three simd.Int }

func newStride(bytes simd.Int) stride { return stride{bytes, bytes.Add(bytes).Add(bytes)} }

// from returns the addresses of the rows that start at p. They serve one straight run of code.
func (s stride) from(p simd.Ptr) func(row int) simd.Ptr {
	times := func(p simd.Ptr, scale simd.Elem) simd.Ptr { return p.As(scale).Index(s.one).As(p.Elem) }
	bases := []simd.Ptr{p}
	return func(row int) simd.Ptr {
		for len(bases) <= row/4 {
			bases = append(bases, times(bases[len(bases)-1], simd.U32).Copy())
		}
		base := bases[row/4]
		return [...]simd.Ptr{base, base.Skip(s.one), times(base, simd.U16), base.Skip(s.three)}[row%4]
	}
}
