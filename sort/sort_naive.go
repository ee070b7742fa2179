package sort

import (
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// pairsNaive is the least-significant-digit radix sort: a stable counting sort by each byte in turn.
func pairsNaive[K Key, V any](keys []K, values []V, o Order) {
	codec := stableCodec[K](o)
	srcKeys, dstKeys := keys, scratch.Slice[K](len(keys))
	srcValues, dstValues := values, scratch.Slice[V](len(values))
	for shift := 0; shift < 8*mem.SizeOf[K](); shift += 8 {
		countingSort(dstKeys, srcKeys, dstValues, srcValues, &codec, uint(shift))
		srcKeys, dstKeys = dstKeys, srcKeys
		srcValues, dstValues = dstValues, srcValues
	}
	if mem.SizeOf[K]() == 1 { // an odd number of passes ends in the copies
		copy(keys, srcKeys)
		copy(values, srcValues)
	}
}

// countingSort orders the keys, and their values if they have any, by the byte of their words at the given shift.
func countingSort[K Key, V any](dstKeys, keys []K, dstValues, values []V, codec *kernel.Codec, shift uint) {
	flip := codec.Bias ^ codec.Flip // flipping these bits of an integer gives its word
	digit := func(key K) byte {
		if K(1)/2 != 0 {
			return byte(wordOf(codec, key) >> shift)
		}
		return byte((uint64(key) ^ flip) >> (shift & 63))
	}
	var next [256]int
	for _, key := range keys {
		next[digit(key)]++
	}
	total := 0
	for d, count := range next {
		next[d], total = total, total+count
	}
	for i, key := range keys {
		at := &next[digit(key)]
		if dstKeys[*at] = key; unsafe.Sizeof(values[i]) > 0 {
			dstValues[*at] = values[i]
		}
		*at++
	}
}

func argsortNaive[K Key](perm []int32, keys []K, o Order) {
	for i := range perm {
		perm[i] = int32(i)
	}
	pairsNaive(scratch.Clone(keys), perm, o)
}
