package lbm

import (
	"math"
	"math/bits"
)

// An exactSum adds numbers in fixed point, so that its bits do not depend on their order, or on how ranks divide them.
type exactSum struct {
	words  [3]uint64 // two's complement, the lowest first, with 128 bits after the point
	beyond float64   // the terms that do not fit, which only a diverged flow has
}

func (s *exactSum) add(x float64) {
	if !(math.Abs(x) < 0x1p32) {
		s.beyond += x
		return
	}
	var term exactSum
	rest := math.Abs(x)
	for k := len(term.words) - 1; k >= 0; k-- {
		term.words[k] = uint64(rest)
		rest = (rest - float64(term.words[k])) * 0x1p64
	}
	if x < 0 {
		term.negate()
	}
	s.join(term)
}

func (s *exactSum) join(o exactSum) {
	var carry uint64
	for k := range s.words {
		s.words[k], carry = bits.Add64(s.words[k], o.words[k], carry)
	}
	s.beyond += o.beyond
}

func (s *exactSum) negate() {
	var borrow uint64
	for k := range s.words {
		s.words[k], borrow = bits.Sub64(0, s.words[k], borrow)
	}
}

func (s exactSum) value() float64 {
	sign := 1.0
	if int64(s.words[2]) < 0 {
		s.negate()
		sign = -1
	}
	return sign*(float64(s.words[0])*0x1p-128+float64(s.words[1])*0x1p-64+float64(s.words[2])) + s.beyond
}

// An exactForce is a force whose components are such sums.
type exactForce [3]exactSum

func (f *exactForce) value() [3]float64 { return [3]float64{f[0].value(), f[1].value(), f[2].value()} }
