package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
)

// fullWord is the words that the sorting network takes.
type fullWord interface{ ~uint32 | ~uint64 }

// sortKeys sorts src, which fits the cache, into dst, which may be the same slice. It spoils src.
// A bucket's words are mostly even, and bins move them to dst for nothing.
func sortKeys[W fullWord](isa machine.ISA, dst, src []W, codec *kernel.Codec) {
	if outrunsBins[W](isa) {
		copy(dst, src)
		quicksort(isa, dst, codec)
		return
	}
	encode(isa, src, codec)
	if len(src) <= kernel.Window[W](isa) {
		sortFew(isa, dst, src)
	} else {
		spare := working[W](len(src))
		binSort(isa, dst, src, spare.S[:len(src)])
		spare.Put()
	}
	decode(isa, dst, codec)
}

// sortWords sorts words that fit the cache.
func sortWords[W fullWord](isa machine.ISA, words []W) {
	if partitions(isa) {
		quicksort(isa, words, &kernel.Codec{})
	} else {
		sortKeys(isa, words, words, &kernel.Codec{})
	}
}

// encode turns any number of keys into words.
func encode[W fullWord](isa machine.ISA, keys []W, codec *kernel.Codec) {
	if codec.Identity() {
		return
	}
	for len(keys) > 0 {
		n := min(len(keys), maxLeaf)
		kernel.Encode(isa, keys[:n], keys[:n], codec)
		keys = keys[n:]
	}
}

// decode turns words that fit the cache into keys.
func decode[W fullWord](isa machine.ISA, words []W, codec *kernel.Codec) {
	if !codec.Identity() {
		kernel.Decode(isa, words, words, codec)
	}
}
