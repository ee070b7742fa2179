package simd

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// FractionBits is the number of bits after the binary point in a float.
func (e Elem) FractionBits() int { return byWidth(e, 23, 52) }

// Bias is what a float adds to its exponent.
func (e Elem) Bias() int { return byWidth(e, 127, 1023) }

// Rounder is a float whose last bit is worth 1. Adding a much smaller number to it rounds that to a whole
// number, which the low bits of the sum then hold.
func (e Elem) Rounder() float64 { return math.Ldexp(1.5, e.FractionBits()) }

// An Exponent is a whole number n in each lane, ready for scaling by 2ⁿ.
type Exponent struct {
	// Float emits n as a float. It is a function so that n takes no register before it is needed.
	Float func() Vec

	// AVX-512 scales by Float. The others shift the low bits of rounded, which hold n + offset, into place.
	rounded Vec
	offset  int
}

// SplitWhole returns the whole number nearest to x, and x less that. |x| is below a quarter of [Elem.Rounder].
func (x Vec) SplitWhole() (n Exponent, rest Vec) {
	b, e := x.b, x.Elem
	if b.Target == AVX512 {
		const nearest = operand.U8(8) // and raise no inexact flag
		rest = b.NewVec(e)
		b.x86(byWidth(e, x86.VREDUCEPS, x86.VREDUCEPD)(nearest, x.Reg(), rest.Reg()))
		return Exponent{Float: func() Vec { return x.Sub(rest) }}, rest
	}
	rounder := b.ConstOf(e, e.Rounder())
	b.last().Shared = true // it is read twice, and so takes a register even on x86
	rounded := x.Add(rounder)
	whole := rounded.Sub(rounder)
	return Exponent{func() Vec { return whole }, rounded, 0}, x.Sub(whole)
}

// RoundProduct returns the whole number nearest to x·y, which is in the range of [Vec.SplitWhole].
func (x Vec) RoundProduct(y Vec) Exponent {
	offset := 2 * x.Elem.Bias()
	rounder := func() Vec { return x.b.ConstOf(x.Elem, x.Elem.Rounder()+float64(offset)) }
	rounded := x.MulAdd(y, rounder())
	whole := rounded.Sub(rounder())
	return Exponent{func() Vec { return whole }, rounded, offset}
}

// bits returns the lanes whose low bits hold n + offset.
func (n Exponent) bits(offset int) Vec {
	bits := n.rounded.As(n.rounded.Elem.Unsigned())
	if offset == n.offset {
		return bits
	}
	return bits.Add(bits.b.Bits(bits.Elem, uint64(offset-n.offset)))
}

// Ldexp returns x·2ⁿ, rounded once, for |x| from ½ to 2 or a NaN. The result may be infinite or subnormal, but
// |n| is at most one and a half times [Elem.Bias].
func (x Vec) Ldexp(n Exponent) Vec {
	b, e := x.b, x.Elem
	if b.Target == AVX512 {
		z := b.NewVec(e)
		b.x86(byWidth(e, x86.VSCALEFPS, x86.VSCALEFPD)(n.Float().Reg(), x.Reg(), z.Reg()))
		return z
	}
	// 2ⁿ may be out of range, so it is applied as two factors.
	both := n.bits(2 * e.Bias())
	half := both.Shr(1)
	power := func(biased Vec) Vec { return biased.Shl(e.FractionBits()).As(e) }
	return x.Mul(power(half)).Mul(power(both.Sub(half)))
}

// LdexpNormal is a cheaper [Vec.Ldexp], for an x and a result that are both normal numbers.
func (x Vec) LdexpNormal(n Exponent) Vec {
	if x.b.Target == AVX512 {
		return x.Ldexp(n)
	}
	return x.As(x.Elem.Unsigned()).Add(n.bits(0).Shl(x.Elem.FractionBits())).As(x.Elem)
}

// LdexpWhere returns [Vec.LdexpNormal] where m holds and zero elsewhere.
func (x Vec) LdexpWhere(m Mask, n Exponent) Vec {
	if x.b.Target != AVX512 {
		return m.Keep(x.LdexpNormal(n))
	}
	z := x.b.NewVec(x.Elem)
	x.b.x86(byWidth(x.Elem, x86.VSCALEFPS_Z, x86.VSCALEFPD_Z)(n.Float().Reg(), x.Reg(), m.Reg(), z.Reg()))
	return z
}
