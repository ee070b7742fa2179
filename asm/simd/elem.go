package simd

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// An Elem is the type of a vector's lanes or a slice's elements.
type Elem int

// The element types.
const (
	U8 Elem = iota + 1
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F32
	F64
)

// Floats is the usual list for [Kernel.Types].
var Floats = []Elem{F32, F64}

// Size is the element's size in bytes.
func (e Elem) Size() int { return [...]int{0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[e] }

// IsFloat reports whether e is F32 or F64.
func (e Elem) IsFloat() bool { return e >= F32 }

// IsUnsigned reports whether e is an unsigned integer.
func (e Elem) IsUnsigned() bool { return e <= U64 }

// Signed is the signed integer of e's size.
func (e Elem) Signed() Elem { return I8 + Elem(e.log2Size()) }

// Unsigned is the unsigned integer of e's size.
func (e Elem) Unsigned() Elem { return U8 + Elem(e.log2Size()) }

// String is the type's name in Go.
func (e Elem) String() string {
	return fmt.Sprint(byKind(e, "float", "int", "uint"), 8*e.Size())
}

func (e Elem) shortName() string {
	return fmt.Sprint(strings.ToUpper(e.String()[:1]), 8*e.Size())
}

func (e Elem) log2Size() int { return bits.TrailingZeros(uint(e.Size())) }

// Encode returns the bits of x as an e.
func (e Elem) Encode(x float64) uint64 {
	switch {
	case e == F32:
		return uint64(math.Float32bits(float32(x)))
	case e == F64:
		return math.Float64bits(x)
	case x < 0:
		return uint64(int64(x))
	}
	return uint64(x)
}

// arrangement is e's name in NEON, for a whole vector.
func (e Elem) arrangement() string { return bySize(e, "16b", "8h", "4s", "2d") }

func byKind[C any](e Elem, float, signed, unsigned C) C {
	switch {
	case e.IsFloat():
		return float
	case e.IsUnsigned():
		return unsigned
	}
	return signed
}

func bySize[C any](e Elem, one, two, four, eight C) C {
	return [...]C{one, two, four, eight}[e.log2Size()]
}

// byWidth chooses for the operations that only 32- and 64-bit lanes have.
func byWidth[C any](e Elem, four, eight C) C {
	if e.Size() < 4 {
		fail("the operation needs lanes of 32 or 64 bits, not %v", e)
	}
	return bySize(e, four, four, four, eight)
}
