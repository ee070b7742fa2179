package sort

import (
	"cmp"
	"math"
	"slices"
)

const maxShortGo = 2 * MinVector

// The directions in which Partition reads.
const (
	Forwards  = 1
	Backwards = -1
)

func partitionGo[W Word](gap, src []W, pivot W, direction int) int {
	left, right := 0, len(gap)
	for i := range src {
		if direction == Backwards {
			i = len(src) - 1 - i
		}
		if word := src[i]; word < pivot {
			gap[left] = word
			left++
		} else {
			right--
			gap[right] = word
		}
	}
	return left
}

func sortShortGo[W Word](dst, src []W, flip W) {
	slices.SortFunc(dst[:copy(dst, src)], func(a, b W) int { return cmp.Compare(a^flip, b^flip) })
}

func sortShortFloatsGo[W Word](dst, src []W, offset W) int {
	if slices.ContainsFunc(src, func(word W) bool { return math.IsNaN(Float(word + offset)) }) {
		return 0
	}
	slices.SortFunc(dst[:copy(dst, src)], func(a, b W) int { return cmp.Compare(Float(a+offset), Float(b+offset)) })
	return 1
}

// Float returns the float that has the given 32 or 64 bits.
func Float[W Word](bits W) float64 {
	if Bits[W]() == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(uint64(bits))
}
