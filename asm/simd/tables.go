package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// HasTables reports whether the target has [Builder.Lookup], [Vec.Frexp] and [Vec.Scale], one instruction each.
// With them an elementary function needs only a short polynomial.
func (t Target) HasTables() bool { return t == AVX512 }

func (b *Builder) needTables(operation string) {
	if !b.Target.HasTables() {
		fail("%s on %v, which lacks it: ask Target.HasTables", operation, b.Target)
	}
}

// TableLen is the number of floats in a table for [Builder.Lookup].
func (b *Builder) TableLen(e Elem) int { return 2 * b.LanesOf(e) }

// Lookup returns the floats of a constant table that the low bits of the lanes of index number.
func (b *Builder) Lookup(e Elem, table []float64, index Vec) Vec {
	b.needTables("Lookup")
	half := func(first int) Vec { return b.Numbers(e, func(lane int) float64 { return table[first+lane] }) }
	z, upper := half(0).Copy(), half(b.LanesOf(e))
	b.emit(foldable(b.fromAvo(byWidth(e, x86.VPERMT2PS, x86.VPERMT2PD)(upper.Reg(), index.Reg(), z.Reg()))))
	return z
}

// Frexp returns x as m·2ⁿ with 1 ≤ m < 2, subnormal numbers included. For a zero or +Inf, m is 1 and n is
// infinite. For a negative x, m is a NaN.
func (x Vec) Frexp() (m, n Vec) {
	b, e := x.b, x.Elem
	b.needTables("Frexp")
	const positiveOrNaN = operand.U8(0b1100)
	m, n = b.NewVec(e), b.NewVec(e)
	b.x86(byWidth(e, x86.VGETMANTPS, x86.VGETMANTPD)(positiveOrNaN, x.Reg(), m.Reg()))
	b.x86(byWidth(e, x86.VGETEXPPS, x86.VGETEXPPD)(x.Reg(), n.Reg()))
	return m, n
}

// Scale returns x·2^⌊n⌋, rounded once.
func (x Vec) Scale(n Vec) Vec {
	x.b.needTables("Scale")
	return x.Ldexp(Exponent{Float: func() Vec { return n }})
}
