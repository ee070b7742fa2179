package sort

import (
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// pairsNaive is the least-significant-digit radix sort: a stable counting sort by each byte in turn.
func pairsNaive[K Key, V any](keys []K, values []V, o Order) {
	codec := stableCodec[K](o)
	srcKeys, dstKeys := keys, scratch.Slice[K](len(keys))
	srcValues, dstValues := values, scratch.Slice[V](len(values))
	for shift := 0; shift < 8*mem.SizeOf[K](); shift += 8 {
		var next [256]int
		for _, key := range srcKeys {
			next[byte(wordOf(&codec, key)>>shift)]++
		}
		total := 0
		for digit, count := range next {
			next[digit] = total
			total += count
		}
		for i, key := range srcKeys {
			digit := byte(wordOf(&codec, key) >> shift)
			dstKeys[next[digit]], dstValues[next[digit]] = key, srcValues[i]
			next[digit]++
		}
		srcKeys, dstKeys = dstKeys, srcKeys
		srcValues, dstValues = dstValues, srcValues
	}
	if mem.SizeOf[K]() == 1 { // an odd number of passes ends in the copies
		copy(keys, srcKeys)
		copy(values, srcValues)
	}
}

func argsortNaive[K Key](perm []int32, keys []K, o Order) {
	for i := range perm {
		perm[i] = int32(i)
	}
	pairsNaive(scratch.Clone(keys), perm, o)
}
