package fft

import (
	"math"
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/fft"
)

// NextFast returns the smallest length of at least n whose prime factors are 2, 3, 5 and 7, to
// which a convolution should be padded. It returns n itself if that length would overflow an int.
// For real data, use [NextFastReal].
func NextFast(n int) int {
	best := uint(math.MaxInt) + 1
	var search func(product uint, factors []uint)
	search = func(product uint, factors []uint) {
		if product >= uint(max(n, 1)) {
			best = min(best, product)
			return
		}
		for i, f := range factors {
			if product <= best/f {
				search(product*f, factors[i:])
			}
		}
	}
	search(1, []uint{7, 5, 3, 2})
	if best > math.MaxInt {
		return n
	}
	return int(best)
}

// NextFastReal is [NextFast] for a [RealPlan]: the smallest such length that is even. An odd one can take twice as
// long.
func NextFastReal(n int) int {
	if half := NextFast(n/2 + n%2); half <= math.MaxInt/2 {
		return 2 * half
	}
	return n
}

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

func nextPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// isSmooth reports whether every prime factor of n has a butterfly.
func isSmooth(n int) bool {
	for p := 2; p <= kernel.MaxPrime; p++ {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

// smallestFactor returns the least prime that divides n > 1.
func smallestFactor(n int) int {
	p := 2
	for n%p != 0 {
		p++
	}
	return p
}

// bluesteinCopies bounds the tables and scratch of a length that is not smooth, in multiples of its data.
const bluesteinCopies = 13

// paddedLength returns the length of the convolution by which Bluestein's algorithm transforms n points.
func paddedLength(n int) int {
	unit := 64 // a multiple of this fills whole vectors
	if n > 1<<14 {
		unit = 256 // the four-step FFT needs whole vectors along both sides of its matrix
	}
	return unit * NextFast((2*n-1+unit-1)/unit)
}
