package mem

import (
	"math"
	"math/bits"
	"unsafe"
)

// SizeOf returns the bytes in a T.
func SizeOf[T any]() int { return int(unsafe.Sizeof(*(*T)(nil))) }

// Mul returns a*b, and whether a and b are non-negative and the product fits an int.
func Mul(a, b int) (int, bool) {
	hi, lo := bits.Mul(uint(a), uint(b))
	return int(lo), hi == 0 && a|b|int(lo) >= 0
}

// Extent returns (rows-1)*stride + cols, the elements that a strided matrix spans, or 0 for an empty one.
// It reports false if an argument is negative or the result overflows.
func Extent(rows, cols, stride int) (int, bool) {
	if rows|cols|stride < 0 {
		return 0, false
	}
	if rows == 0 || cols == 0 {
		return 0, true
	}
	n, ok := Mul(rows-1, stride)
	return n + cols, ok && n <= math.MaxInt-cols
}

// CeilDiv returns n/d rounded up, for n ≥ 0 and d > 0. It cannot overflow.
func CeilDiv(n, d int) int { return n/d + min(n%d, 1) }
