package d3q19

import "math"

// Half storage keeps a population less its weight, times HalfScale, as an IEEE 754 binary16 number. This is the
// format FP16S of Lehmann, Krause, Amati, Sega, Harting and Gekle (2022).
const (
	HalfScale = 1 << 15
	HalfLimit = 65504.0 / HalfScale // the largest population that it holds
)

const (
	droppedBits  = 23 - 10
	rebias       = (127 - 15) << 23 // from binary16's exponent to float32's
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNormal   = 0x0400 // the least normal number
)

// ToHalf encodes a population, rounding to nearest with ties to even.
func ToHalf(x float32) uint16 {
	bits := math.Float32bits(x * HalfScale)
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

// FromHalf decodes a population.
func FromHalf(h uint16) float32 {
	sign, magnitude := uint32(h&halfSign)<<16, uint32(h&^halfSign)
	bits := magnitude<<droppedBits + rebias - 15<<23 // the last term divides by HalfScale
	if magnitude < halfNormal {
		bits = math.Float32bits(float32(magnitude) * (0x1p-24 / HalfScale))
	} else if magnitude >= halfInfinity {
		bits |= 0xff << 23
	}
	return math.Float32frombits(sign | bits)
}
