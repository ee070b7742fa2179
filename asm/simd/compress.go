package simd

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// Compress moves the lanes of v where chosen holds to the front, in their order, and returns their number.
// The other lanes follow, in an order that depends on the target.
type Compress func(v Vec, chosen Mask) (z Vec, count Int)

// Compressor returns Compress for lanes of e, which has 32 or 64 bits. Call it outside a loop, as it loads constants.
func (b *Builder) Compressor(e Elem) Compress {
	switch lanes := b.Target.Bytes() / byWidth(e, 4, 8); {
	case b.Target == NEON:
		return b.byteTableCompressor(e)
	case lanes == 16: // too many for a table
		return b.nativeCompressor(e)
	}
	return b.nibbleTableCompressor(e)
}

// chosenFirst returns the source of one of n equal parts of a vector, when the lanes in the bits of set go first.
func chosenFirst(set, lanes, part, n int) int {
	var order []int
	for _, member := range []int{1, 0} {
		for lane := range lanes {
			if set>>lane&1 == member {
				order = append(order, lane)
			}
		}
	}
	perLane := n / lanes
	return order[part/perLane]*perLane + part%perLane
}

func (b *Builder) nativeCompressor(e Elem) Compress {
	backwards := b.Pattern(U32, func(lane int) uint64 { return uint64(15 - lane) }).Copy()
	return func(v Vec, chosen Mask) (Vec, Int) {
		set, rest, z := chosen.Bits(), b.NewMask(e), v.Copy()
		b.x86(x86.KNOTW(chosen.Reg(), rest.Reg()))
		b.x86(x86.VPCOMPRESSD(v.Reg(), rest.Reg(), z.Reg()))
		b.x86(x86.VPERMD(z.Reg(), backwards.Reg(), z.Reg()))
		b.x86(x86.VPCOMPRESSD(v.Reg(), chosen.Reg(), z.Reg()))
		return z, set.onesCount()
	}
}

// nibbleTableCompressor looks up a word that names the source of each eighth of the vector in four bits.
func (b *Builder) nibbleTableCompressor(e Elem) Compress {
	lanes, eighth, permute := b.LanesOf(e), U32, x86.VPERMD
	if b.Target == AVX512 {
		eighth, permute = U64, x86.VPERMQ
	}
	table := b.Table(U32, 1<<lanes, func(set int) (word uint64) {
		for part := range 8 {
			word |= uint64(chosenFirst(set, lanes, part, 8)) << (4 * part)
		}
		return word
	})
	distances := b.Pattern(eighth, func(i int) uint64 { return uint64(4 * i) }).Copy()
	return func(v Vec, chosen Mask) (Vec, Int) {
		set, z := chosen.Bits(), b.NewVec(e)
		sources := table.Index(set).Broadcast().As(eighth).ShrBy(distances)
		b.x86(permute(v.Reg(), sources.Reg(), z.Reg()))
		return z, set.onesCount()
	}
}

// byteTableCompressor looks up the source of each byte. One sum across the lanes gives both the offset in the
// table, in its low byte, and the count, above that.
func (b *Builder) byteTableCompressor(e Elem) Compress {
	lanes := b.LanesOf(e)
	table := b.Table(U8, BlockBytes<<lanes, func(i int) uint64 {
		return uint64(chosenFirst(i/BlockBytes, lanes, i%BlockBytes, BlockBytes))
	})
	weights := b.Pattern(e, func(lane int) uint64 { return 1<<8 | BlockBytes<<lane }).Copy()
	return func(v Vec, chosen Mask) (Vec, Int) {
		sum := chosen.Keep(weights).sumWords()
		return v.lookup(table.Index(sum.Unsigned(U8)).Load()), sum.Shr(8)
	}
}

// CountTrue returns the number of lanes in which the masks hold, for lanes of 32 or 64 bits.
func CountTrue(masks ...Mask) Int {
	count, times := countMultiple(masks)
	if times > 1 {
		return count.Shr(bits.TrailingZeros(uint(times)))
	}
	return count
}

// MulAddCount returns factor·x + weight·[CountTrue](masks...), for a weight that is a power of two from 4 up.
func (x Int) MulAddCount(factor, weight int, masks ...Mask) Int {
	count, times := countMultiple(masks)
	switch b := x.b; {
	case factor == 0:
		return count.Shl(bits.TrailingZeros(uint(weight / times)))
	case b.Target == NEON:
		x = x.Times(factor)
	default:
		product := b.NewInt()
		b.x86(x86.IMUL3Q(operand.U32(factor), x.Reg(), product.Reg()))
		x = product
	}
	if weight /= times; weight > 8 {
		return x.Add(count.Shl(bits.TrailingZeros(uint(weight))))
	}
	return x.Ptr(U8).indexed(count, weight).Address()
}

// countMultiple counts each lane in which a mask holds as many times as is cheapest.
func countMultiple(masks []Mask) (count Int, times int) {
	b := masks[0].b
	if b.Target == NEON {
		total := b.ZeroOf(masks[0].elem)
		for _, m := range masks {
			total = total.Sub(m.vec()) // a lane that holds is -1
		}
		return total.sumWords(), 1
	}
	if b.Target == AVX2 && (len(masks) == 2 || len(masks) == 4) { // one move to an integer register serves them all
		var vs []Vec
		for _, m := range masks {
			vs = append(vs, m.vec())
		}
		for ; len(vs) > 1; vs = vs[:len(vs)/2] {
			for i := range len(vs) / 2 {
				packed := b.NewVec(I8)
				b.x86(x86.VPACKSSWB(vs[2*i+1].Reg(), vs[2*i].Reg(), packed.Reg()))
				vs[i] = packed
			}
		}
		bytes := b.NewInt()
		b.x86(x86.VPMOVMSKB(vs[0].Reg(), bytes.Low(U32)))
		return bytes.onesCount(), masks[0].elem.Size() / len(masks)
	}
	total := masks[0].Bits().onesCount()
	for _, m := range masks[1:] {
		total = total.Add(m.Bits().onesCount())
	}
	return total, 1
}

// Last returns the last lane in which m holds, or 0 if there is none, for lanes of 32 or 64 bits.
func (m Mask) Last() Int {
	b := m.b
	if b.Target == NEON {
		return m.Keep(b.Iota(m.elem)).Reduce(Vec.Max).First()
	}
	lane := m.Bits()
	b.x86(x86.ORQ(operand.U8(1), lane.Reg()))
	b.x86(x86.BSRQ(lane.Reg(), lane.Reg()))
	return lane
}

// onesCount counts the bits of x, on x86. Counting in place avoids the false dependence on the result's register
// that some of Intel's cores have.
func (x Int) onesCount() Int {
	n := x.Copy()
	x.b.x86(x86.POPCNTQ(n.Reg(), n.Reg()))
	return n
}

// sumWords adds up the 32-bit words of v, on NEON.
func (v Vec) sumWords() Int {
	sum := v.b.NewVec(U32)
	v.b.arm("addv s%w, v%r.4s", sum, v)
	return sum.First()
}
