package sort

import (
	"slices"
)

const (
	maxShortGo = 2 * MinVector
	reachGo    = 0
)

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

func sortShortGo[W Word](dst, src []W) { slices.Sort(dst[:copy(dst, src)]) }
