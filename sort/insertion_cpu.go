package sort

import (
	"cmp"
	"slices"
)

// insertionMax is the greatest length at which an insertion sort is faster than setting up a radix sort.
const insertionMax = 16

func insertKeys[K Key](keys []K, o Order) {
	if o == Descending {
		slices.Reverse(keys) // so that keys already in order cost one comparison each
	}
	for i := 1; i < len(keys); i++ {
		key, j := keys[i], i
		for ; j > 0 && cmp.Less(key, keys[j-1]); j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = key
	}
	if o == Descending {
		slices.Reverse(keys)
	}
}

// insertPositions sets perm to the positions of the keys, in their order.
func insertPositions[K Key](perm []int32, keys []K, o Order) {
	for i, key := range keys {
		j := i
		for ; j > 0 && precedes(key, keys[perm[j-1]], o); j-- {
			perm[j] = perm[j-1]
		}
		perm[j] = int32(i)
	}
}

func insertPairs[K Key, V any](keys []K, values []V, o Order) {
	for i := 1; i < len(keys); i++ {
		key, value, j := keys[i], values[i], i
		for ; j > 0 && precedes(key, keys[j-1], o); j-- {
			keys[j], values[j] = keys[j-1], values[j-1]
		}
		keys[j], values[j] = key, value
	}
}
