package d3q19

import "math"

// Half storage keeps a population less its weight, times a unit of about 2¹⁵, as an IEEE 754 binary16 number. This is the
// format FP16S of Lehmann, Krause, Amati, Sega, Harting and Gekle (2022), whose unit is constant.
const (
	maxUnit   = 1 << 15
	HalfLimit = 65504.0 / maxUnit // the largest population that it holds
)

// HalfUnit returns the stored value of 1 after so many steps: a pseudo-random number from 7/8 of 2¹⁵ up to that.
//
// With a constant unit, a change of less than half the last place is lost in every step alike, and a slow flow stalls far
// from its steady state. A changing unit moves the values that can be stored, so that rounding has no bias. It costs
// nothing, as the factors of the collision take it up.
func HalfUnit(steps int64) float32 {
	// This is the finalizer of MurmurHash3, after a multiplication by the golden ratio.
	x := uint32(steps) * 0x9e3779b9
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return maxUnit - float32(x>>16)/16
}

const (
	droppedBits  = 23 - 10
	rebias       = (127 - 15) << 23 // from binary16's exponent to float32's
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNormal   = 0x0400 // the least normal number
)

// ToHalf returns x as a binary16 number, rounding to nearest with ties to even.
func ToHalf(x float32) uint16 {
	bits := math.Float32bits(x)
	sign, bits := uint16(bits>>16)&halfSign, bits&^(1<<31)
	switch {
	case bits < halfNormal<<droppedBits+rebias: // the last bit of ½ is worth that of a subnormal number
		return sign | uint16(math.Float32bits(math.Float32frombits(bits)+0.5))
	case bits > 0xff<<23: // NaN
		return sign | halfInfinity | halfNormal>>1
	}
	odd := bits >> droppedBits & 1
	return sign | uint16(min((bits-rebias+1<<(droppedBits-1)-1+odd)>>droppedBits, halfInfinity))
}

// FromHalf returns the value of a binary16 number.
func FromHalf(h uint16) float32 {
	sign, magnitude := uint32(h&halfSign)<<16, uint32(h&^halfSign)
	bits := magnitude<<droppedBits + rebias
	if magnitude < halfNormal {
		bits = math.Float32bits(float32(magnitude) * 0x1p-24)
	} else if magnitude >= halfInfinity {
		bits |= 0xff << 23
	}
	return math.Float32frombits(sign | bits)
}
