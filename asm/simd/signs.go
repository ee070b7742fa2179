package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// Minimum is Go's min of floats: a NaN if either is one, and -0 below 0.
func (x Vec) Minimum(y Vec) Vec {
	if x.b.Target == NEON {
		return x.Min(y)
	}
	// The two orders differ only for NaNs and zeros, and their bits together are then a NaN or -0.
	return x.Min(y).Or(y.Min(x))
}

// Maximum is Go's max of floats. On x86 it costs more than [Vec.Minimum].
func (x Vec) Maximum(y Vec) Vec {
	if x.b.Target == NEON {
		return x.Max(y)
	}
	first, second := x.Max(y), y.Max(x)
	return first.Or(second).CopySign(first.And(second))
}

// CopySign returns the magnitude of x with the sign of y.
func (x Vec) CopySign(y Vec) Vec {
	b := x.b
	sign := b.Bits(x.Elem, x.signBit())
	switch b.Target {
	case AVX512:
		const secondWhereThird = operand.U8(0xd8)
		z := x.Copy()
		b.emit(foldable(b.fromAvo(x86.VPTERNLOGD(secondWhereThird, sign.Reg(), y.Reg(), z.Reg()))))
		return z
	case NEON:
		return sign.mask().Select(y, x)
	}
	return x.Abs().Or(y.And(sign))
}

// Clamp returns x limited to the range from -limit to limit. Targets differ for a NaN.
func (x Vec) Clamp(limit float64) Vec {
	b, e := x.b, x.Elem
	if b.Target != AVX512 {
		return x.Min(b.ConstOf(e, limit)).Max(b.ConstOf(e, -limit))
	}
	const leastMagnitudeWithFirstSign = operand.U8(0b0010)
	bound, z := b.ConstOf(e, limit), b.NewVec(e)
	b.emit(foldable(b.fromAvo(byWidth(e, x86.VRANGEPS, x86.VRANGEPD)(leastMagnitudeWithFirstSign, bound.Reg(), x.Reg(), z.Reg()))))
	return z
}
