package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/regalloc"
)

// A Mask holds a truth value for each lane: a mask register on AVX-512, and a
// vector whose lanes are all ones or all zeros elsewhere. It serves any vector
// with lanes of the size that it was made from.
type Mask struct {
	variable
	elem Elem
}

// NewMask returns a mask for lanes of e that is yet to be set.
func (b *Builder) NewMask(e Elem) Mask {
	if b.Target == AVX512 {
		return Mask{b.newVariable(regalloc.Predicate), e.Signed()}
	}
	return b.NewVec(e).mask()
}

func (v Vec) mask() Mask { return Mask{v.variable, v.Elem.Signed()} }
func (m Mask) vec() Vec  { return Vec{m.variable, m.elem} }

// Reg is m as an operand for [Builder.X86].
func (m Mask) Reg() reg.Register {
	if m.b.Target == AVX512 {
		return m.virtual(reg.KindOpmask, reg.S64)
	}
	return m.vec().Reg()
}

// The x86 comparison predicates. The first three are false for a NaN.
const (
	equal     = 0
	less      = 1
	lessEqual = 2
	unordered = 3
)

// Equal returns where x == y.
func (x Vec) Equal(y Vec) Mask { return x.compare(y, equal) }

// Less returns where x < y.
func (x Vec) Less(y Vec) Mask { return x.compare(y, less) }

// LessEqual returns where x <= y.
func (x Vec) LessEqual(y Vec) Mask { return x.compare(y, lessEqual) }

func (x Vec) compare(y Vec, predicate operand.U8) Mask {
	sameElem("comparison", x, y)
	b, e := x.b, x.Elem
	switch {
	case b.Target == AVX512 || b.Target == AVX2 && e.IsFloat():
		m := b.NewMask(e)
		cmp := op{
			f32: x86.VCMPPS, f64: x86.VCMPPD,
			signed:   [4]form{x86.VPCMPB, x86.VPCMPW, x86.VPCMPD, x86.VPCMPQ},
			unsigned: [4]form{x86.VPCMPUB, x86.VPCMPUW, x86.VPCMPUD, x86.VPCMPUQ},
		}
		b.emit(foldable(b.fromAvo(cmp.x86(e)(predicate, y.Reg(), x.Reg(), m.Reg()))))
		return m
	case predicate == equal:
		return op{
			signed: [4]form{x86.VPCMPEQB, x86.VPCMPEQW, x86.VPCMPEQD, x86.VPCMPEQQ},
			neon:   [3]string{"fcmeq", "cmeq", "cmeq"},
		}.binary(x, y).mask()
	case predicate == lessEqual && e.IsFloat():
		return op{neon: [3]string{"fcmge"}}.binary(y, x).mask()
	case predicate == lessEqual:
		return y.Less(x).Not()
	case b.Target == AVX2 && e.IsUnsigned(): // flipping the top bits gives the signed order
		flip := b.Bits(e, x.signBit())
		return x.Xor(flip).As(e.Signed()).Less(y.Xor(flip).As(e.Signed()))
	}
	return op{
		signed: [4]form{x86.VPCMPGTB, x86.VPCMPGTW, x86.VPCMPGTD, x86.VPCMPGTQ},
		neon:   [3]string{"fcmgt", "cmgt", "cmhi"},
	}.binary(y, x).mask()
}

// HasAny returns where x & bits is not zero.
func (x Vec) HasAny(bits Vec) Mask {
	sameElem("HasAny", x, bits)
	switch b := x.b; b.Target {
	case AVX512:
		m := b.NewMask(x.Elem)
		b.x86(bySize(x.Elem, x86.VPTESTMB, x86.VPTESTMW, x86.VPTESTMD, x86.VPTESTMQ)(bits.Reg(), x.Reg(), m.Reg()))
		return m
	case NEON:
		return op{name: "HasAny", neon: [3]string{"", "cmtst", "cmtst"}}.binary(x, bits).mask()
	}
	return x.And(bits).Equal(x.b.ZeroOf(x.Elem)).Not()
}

// And returns where both m and n hold.
func (m Mask) And(n Mask) Mask {
	if m.b.Target != AVX512 {
		return m.vec().And(n.vec()).mask()
	}
	z := m.b.NewMask(m.elem)
	m.b.x86(x86.KANDQ(m.Reg(), n.Reg(), z.Reg()))
	return z
}

// Or returns where m or n holds.
func (m Mask) Or(n Mask) Mask {
	if m.b.Target != AVX512 {
		return m.vec().Or(n.vec()).mask()
	}
	z := m.b.NewMask(m.elem)
	m.b.x86(x86.KORQ(m.Reg(), n.Reg(), z.Reg()))
	return z
}

// AndNot returns where m holds and n does not.
func (m Mask) AndNot(n Mask) Mask {
	if m.b.Target != AVX512 {
		return m.vec().AndNot(n.vec()).mask()
	}
	z := m.b.NewMask(m.elem)
	m.b.x86(x86.KANDNQ(m.Reg(), n.Reg(), z.Reg()))
	return z
}

// Not returns where m does not hold.
func (m Mask) Not() Mask {
	b := m.b
	if b.Target != AVX512 {
		return m.vec().Xor(b.Bits(m.elem, 1<<64-1)).mask()
	}
	all := b.NewMask(m.elem) // no bits beyond the lanes, which Any would see
	b.x86(x86.KMOVQ(b.Number(1<<b.LanesOf(m.elem)-1).Reg(), all.Reg()))
	return all.AndNot(m)
}

// Select returns yes where m holds and no elsewhere.
func (m Mask) Select(yes, no Vec) Vec {
	sameElem("Select", yes, no)
	b, e := m.b, yes.Elem
	if e.Size() != m.elem.Size() {
		fail("Select of %v by a mask for %v", e, m.elem)
	}
	z := b.NewVec(e)
	switch b.Target {
	case AVX2:
		blend := bySize(e, x86.VPBLENDVB, x86.VPBLENDVB, x86.VBLENDVPS, x86.VBLENDVPD)
		b.x86(blend(m.Reg(), yes.Reg(), no.Reg(), z.Reg()))
	case AVX512:
		blend := bySize(e, x86.VPBLENDMB_Z, x86.VPBLENDMW_Z, x86.VPBLENDMD_Z, x86.VPBLENDMQ_Z)
		in, err := blend(yes.Reg(), no.Reg(), m.Reg(), z.Reg())
		in.Suffixes = nil // avo believes that the merging form reads its destination
		b.emit(foldable(b.fromAvo(in, err)))
	case NEON:
		const operands = " v%m.16b, v%r.16b, v%r.16b"
		b.emit(regalloc.NewChoice(z.value(),
			overwriting(no.variable, parse("bit"+operands, z, yes, m)),
			overwriting(yes.variable, parse("bif"+operands, z, no, m)),
			overwriting(m.variable, parse("bsl"+operands, z, yes, no))))
	}
	return z
}

// Keep returns v where m holds and zero elsewhere.
func (m Mask) Keep(v Vec) Vec {
	if m.b.Target != AVX512 {
		return v.And(m.vec().As(v.Elem))
	}
	z := m.b.NewVec(v.Elem)
	m.b.x86(bySize(v.Elem, x86.VMOVDQU8_Z, x86.VMOVDQU16_Z, x86.VMOVAPS_Z, x86.VMOVAPD_Z)(v.Reg(), m.Reg(), z.Reg()))
	return z
}

// Fill returns all ones where m holds and v elsewhere.
func (m Mask) Fill(v Vec) Vec {
	if m.b.Target == AVX512 {
		return m.Select(m.b.Bits(v.Elem, 1<<64-1), v)
	}
	return m.vec().As(v.Elem).Or(v)
}

// Any is the condition that m holds in some lane.
func (m Mask) Any() Cond {
	b := m.b
	return Cond{code: "NE", compare: func() {
		switch b.Target {
		case AVX2:
			b.x86(x86.VPTEST(m.Reg(), m.Reg()))
		case AVX512:
			b.x86(x86.KORTESTQ(m.Reg(), m.Reg()))
		case NEON:
			largest := b.NewVec(U32)
			b.arm("umaxv s%w, v%r.4s", largest, m)
			largest.First().Is(0).compare()
		}
	}}
}

// Bits returns an integer whose bit i is set if m holds in lane i, for lanes of 32 or 64 bits.
func (m Mask) Bits() Int {
	b, x := m.b, m.b.NewInt()
	switch b.Target {
	case AVX2:
		b.x86(byWidth(m.elem, x86.VMOVMSKPS, x86.VMOVMSKPD)(m.Reg(), x.Low(U32)))
	case AVX512:
		b.x86(x86.KMOVW(m.Reg(), x.Low(U32)))
	case NEON:
		return m.Keep(b.Pattern(m.elem, func(lane int) uint64 { return 1 << lane })).sumWords()
	}
	return x
}
