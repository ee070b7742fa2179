package sort

import (
	"cmp"
	"slices"
)

// searchNaive answers each query by binary search.
func searchNaive[K Key](q queryKind, dst []int32, keys, lo, hi []K) {
	for i := range dst {
		switch q {
		case lowerBound:
			dst[i] = int32(countBelow(keys, lo[i]))
		case upperBound:
			dst[i] = int32(countUpTo(keys, lo[i]))
		case find:
			at := countBelow(keys, lo[i])
			if at == len(keys) || cmp.Less(lo[i], keys[at]) {
				at = -1
			}
			dst[i] = int32(at)
		case countRange:
			dst[i] = int32(max(countUpTo(keys, hi[i])-countBelow(keys, lo[i]), 0))
		}
	}
}

func countBelow[K Key](keys []K, query K) int {
	below, _ := slices.BinarySearch(keys, query)
	return below
}

func countUpTo[K Key](keys []K, query K) int {
	lo, hi := 0, len(keys)
	for lo < hi {
		if middle := lo + (hi-lo)/2; cmp.Less(query, keys[middle]) {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}
