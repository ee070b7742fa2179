package vec

import (
	"math"
	"math/bits"
)

// FinishAngles completes a [Map] of Sin or Cos that returned 1. Whatever is beyond ±1 is still an argument.
func FinishAngles[T Float](f int, dst []T) {
	function := transcendental(f)
	for i, v := range dst {
		if math.Abs(float64(v)) > 1 {
			dst[i] = T(function(float64(v)))
		}
	}
}

// Package math subtracts multiples of π/4 with an absolute error that is small up to plainAngle, but matters for
// results below plainResult.
const plainAngle, plainResult = 0x1p20, 0x1p-20

func sin(x float64) float64 {
	if y := math.Sin(x); plain(x, y) {
		return y
	}
	return math.Copysign(1, x) * shiftedSine(math.Abs(x), 0)
}

func cos(x float64) float64 {
	if y := math.Cos(x); plain(x, y) {
		return y
	}
	return shiftedSine(math.Abs(x), 1)
}

func plain(x, y float64) bool {
	return math.Abs(y) > plainResult && math.Abs(x) < plainAngle || math.Abs(x) < 1 || y != y
}

// twoOverPi holds the bits of 2/π, after a word of zeros for those before the point.
var twoOverPi = [...]uint64{
	0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
	0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
	0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// shiftedSine returns the sine of a finite x ≥ 1 plus so many quarter turns, by the reduction of Payne and Hanek.
// With x = m·2ᵏ for a whole m, only 2ᵏ·2/π modulo 4 matters, and 192 bits of that are enough for any float64.
func shiftedSine(x float64, quarters uint64) float64 {
	m, k := math.Float64bits(x)&(1<<52-1)|1<<52, int(math.Float64bits(x)>>52)-1075
	window := func(word int) uint64 {
		first := uint(64*word + k + 62)
		return twoOverPi[first/64]<<(first%64) | twoOverPi[first/64+1]>>(64-first%64)
	}
	high, low := bits.Mul64(m, window(1))
	lowest, _ := bits.Mul64(m, window(2))
	low, carry := bits.Add64(low, lowest, 0)
	high += m*window(0) + carry

	// The top two bits count quarter turns, and the rest are a signed fraction of one.
	quarters += (high + 1<<61) >> 62
	high, low = high<<2|low>>62, low<<2
	const split = 11 // the leading part converts exactly, and the sum rounds once
	leading, trailing := int64(high)>>split, high<<(64-split)|low>>split
	if leading < 0 && trailing != 0 {
		leading, trailing = leading+1, -trailing
		return sineOfQuarters(float64(leading)-float64(trailing)*0x1p-64, quarters)
	}
	return sineOfQuarters(float64(leading)+float64(trailing)*0x1p-64, quarters)
}

// sineOfQuarters takes a fraction of a quarter turn in units of 2⁻⁵³.
func sineOfQuarters(fraction float64, quarters uint64) float64 {
	sin, cos := math.Sincos(fraction * (0x1p-53 * math.Pi / 2))
	return [...]float64{sin, cos, -sin, -cos}[quarters%4]
}
