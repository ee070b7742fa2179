package hist

import (
	"math"
	"math/bits"

	"github.com/throughput/throughput/internal/mem"
)

// A sum of weights is an integer multiple of their type's smallest subnormal, written in digits of
// 24 bits (Kulisch's long accumulator). Each digit is an int64, so 2³⁹ weights need no carry, and
// integer additions give the same result in any order.
const (
	digitBits = 24
	digitMask = 1<<digitBits - 1

	// The first two digits count infinities. A NaN counts as one of each.
	plusInf, minusInf, firstDigit = 0, 1, 2

	// These reach the top bit of the largest weight.
	digits32, digits64 = firstDigit + 12, firstDigit + 89
)

func digitsOf[W Float]() int {
	if mem.SizeOf[W]() == 4 {
		return digits32
	}
	return digits64
}

// exactSums holds digit d of a bin at digits[d*bins+bin], so that the few digits in use lie together.
type exactSums[W Float] struct {
	digits []int64
	bins   int
}

// format returns the bits in W's fraction and exponent.
func format[W Float]() (fraction, exponent int) {
	if mem.SizeOf[W]() == 4 {
		return 23, 8
	}
	return 52, 11
}

func (s exactSums[W]) add(bin int, w W) {
	raw := math.Float64bits(float64(w))
	if mem.SizeOf[W]() == 4 {
		raw = uint64(math.Float32bits(float32(w)))
	}
	fractionBits, exponentBits := format[W]()
	mantissa, exponent := raw&(1<<fractionBits-1), uint(raw>>fractionBits)&(1<<exponentBits-1)
	if exponent == 1<<exponentBits-1 {
		s.addSpecial(bin, w)
		return
	}
	if exponent > 0 {
		mantissa |= 1 << fractionBits
		exponent--
	}
	sign, shift := 1-2*int64(raw>>(fractionBits+exponentBits)), exponent%digitBits
	at := int(firstDigit+exponent/digitBits)*s.bins + bin
	s.digits[at] += sign * int64(mantissa<<shift&digitMask)
	mantissa >>= digitBits - shift
	s.digits[at+s.bins] += sign * int64(mantissa&digitMask)
	if mem.SizeOf[W]() == 8 {
		s.digits[at+2*s.bins] += sign * int64(mantissa>>digitBits&digitMask)
		s.digits[at+3*s.bins] += sign * int64(mantissa>>(2*digitBits))
	}
}

func (s exactSums[W]) addSpecial(bin int, w W) {
	if !(w < 0) {
		s.digits[plusInf*s.bins+bin]++
	}
	if !(w > 0) {
		s.digits[minusInf*s.bins+bin]++
	}
}

// round returns the float64 nearest to a bin's sum.
func (s exactSums[W]) round(bin int) float64 {
	switch plus, minus := s.digits[plusInf*s.bins+bin] > 0, s.digits[minusInf*s.bins+bin] > 0; {
	case plus && minus:
		return math.NaN()
	case plus:
		return math.Inf(1)
	case minus:
		return math.Inf(-1)
	}
	var buf [digits64]uint32
	magnitude, sign := buf[:digitsOf[W]()], int64(1) // two more than the sum has, for the carries
	if !s.carry(magnitude, bin, sign) {
		sign = -1
		s.carry(magnitude, bin, sign)
	}

	// Keep the top 63 bits, and set the lowest if any was dropped: the conversion then rounds as it would the whole.
	var top, dropped uint64
	fractionBits, exponentBits := format[W]()
	exponent := 2 - 1<<(exponentBits-1) - fractionBits
	for i := len(magnitude) - 1; i >= 0; i-- {
		taken := min(digitBits, 63-bits.Len64(top))
		top = top<<taken | uint64(magnitude[i]>>(digitBits-taken))
		dropped |= uint64(magnitude[i]) & (digitMask >> taken)
		exponent += digitBits - taken
	}
	return math.Ldexp(float64(sign*int64(top|min(dropped, 1))), exponent)
}

// carry writes sign times a bin's sum in digits of exactly 24 bits, and reports false if that is negative.
func (s exactSums[W]) carry(magnitude []uint32, bin int, sign int64) bool {
	var rest int64
	for i := range magnitude {
		if d := firstDigit + i; d < digitsOf[W]() {
			rest += sign * s.digits[d*s.bins+bin]
		}
		magnitude[i] = uint32(rest & digitMask)
		rest >>= digitBits
	}
	return rest >= 0
}
