package simd

import "github.com/mmcloughlin/avo/x86"

var (
	opMin = op{
		name: "Min", f32: x86.VMINPS, f64: x86.VMINPD,
		signed:   [4]form{x86.VPMINSB, x86.VPMINSW, x86.VPMINSD, x86.VPMINSQ},
		unsigned: [4]form{x86.VPMINUB, x86.VPMINUW, x86.VPMINUD, x86.VPMINUQ},
		neon:     [3]string{"fmin", "smin", "umin"},
	}
	opMax = op{
		name: "Max", f32: x86.VMAXPS, f64: x86.VMAXPD,
		signed:   [4]form{x86.VPMAXSB, x86.VPMAXSW, x86.VPMAXSD, x86.VPMAXSQ},
		unsigned: [4]form{x86.VPMAXUB, x86.VPMAXUW, x86.VPMAXUD, x86.VPMAXUQ},
		neon:     [3]string{"fmax", "smax", "umax"},
	}
)

// Min returns the smaller of x and y. Given a NaN, x86 returns y and NEON a NaN.
func (x Vec) Min(y Vec) Vec {
	lo, _ := MinMax(x, y)
	return lo
}

// Max returns the larger of x and y. Given a NaN, x86 returns y and NEON a NaN.
func (x Vec) Max(y Vec) Vec {
	_, hi := MinMax(x, y)
	return hi
}

// MinMax returns both [Vec.Min] and [Vec.Max]. Only AVX-512 has instructions for 64-bit integers; the
// other targets compare once and select twice.
func MinMax(x, y Vec) (lo, hi Vec) {
	if x.Elem.IsFloat() || x.Elem.Size() < 8 || x.b.Target == AVX512 {
		return opMin.binary(x, y), opMax.binary(x, y)
	}
	less := x.Less(y)
	return less.Select(x, y), less.Select(y, x)
}

// Exchange is the comparator of a sorting network: [MinMax], except that floats which are equal, as 0 and -0 are, each
// go to one of the results. Neither may be a NaN.
//
// With AVX-512, Intel's cores have one port for the minima and maxima of integers, and two for those of floats and for
// logic. So the greater integer is found as the one that is not the lesser.
func Exchange(x, y Vec) (lo, hi Vec) {
	switch {
	case x.Elem.IsFloat():
		return x.Min(y), y.Max(x)
	case x.b.Target == AVX512:
		lo = x.Min(y)
		return lo, x.Xor3(y, lo)
	}
	return MinMax(x, y)
}

// Unordered returns where either of two floats is a NaN.
func Unordered(x, y Vec) Mask {
	if x.b.Target == NEON {
		either := x.Max(y)
		return either.Equal(either).Not()
	}
	return x.compare(y, unordered)
}

// ToSortable returns lanes in the same order as x's, of the type for which [MinMax] is cheapest. It pays
// before many comparisons, since AVX2 compares 64-bit lanes only with a sign.
func (x Vec) ToSortable() Vec {
	if x.b.Target != AVX2 || x.Elem != U64 {
		return x
	}
	return x.As(I64).Xor(x.b.Bits(I64, x.signBit()))
}

// FromSortable undoes [Vec.ToSortable] of lanes of type e.
func (x Vec) FromSortable(e Elem) Vec {
	if x.Elem == e {
		return x
	}
	return x.Xor(x.b.Bits(x.Elem, x.signBit())).As(e)
}

// LessThan returns [Vec.Less] for one limit. Call it outside a loop, as AVX2 must first give unsigned lanes a sign.
func LessThan(limit Vec) func(x Vec) Mask {
	if limit.b.Target != AVX2 || !limit.Elem.IsUnsigned() {
		return func(x Vec) Mask { return x.Less(limit) }
	}
	signed := limit.Elem.Signed()
	sign := limit.b.Bits(signed, limit.signBit()).Copy()
	flipped := limit.As(signed).Xor(sign)
	return func(x Vec) Mask { return x.As(signed).Xor(sign).Less(flipped) }
}
