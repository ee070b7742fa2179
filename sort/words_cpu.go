package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// wideWord is the set of word types that the sorting network takes.
type wideWord interface{ ~uint32 | ~uint64 }

// sortKeys sorts src, which fits the cache, into dst, which may be the same slice. It overwrites src. It prefers
// binSort, because a bucket's words are mostly uniform and binSort moves them to dst at no extra cost.
func sortKeys[W wideWord](isa machine.ISA, dst, src []W, codec *kernel.Codec) {
	if quicksortBeatsBins(isa) {
		copy(dst, src)
		quicksort(isa, dst, codec)
		return
	}
	encode(isa, src, codec)
	if len(src) <= kernel.Window[W](isa) {
		sortPadded(isa, dst, src)
	} else {
		temp := getScratch[W](len(src))
		binSort(isa, dst, src, temp.S[:len(src)])
		temp.Put()
	}
	decode(isa, dst, codec)
}

// sortWords sorts words that fit the cache.
func sortWords[W wideWord](isa machine.ISA, words []W) {
	if hasQuicksort(isa, len(words)*mem.SizeOf[W]()) {
		quicksort(isa, words, &kernel.Codec{})
	} else {
		sortKeys(isa, words, words, &kernel.Codec{})
	}
}

// encode turns any number of keys into words.
func encode[W wideWord](isa machine.ISA, keys []W, codec *kernel.Codec) {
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
func decode[W wideWord](isa machine.ISA, words []W, codec *kernel.Codec) {
	if !codec.Identity() {
		kernel.Decode(isa, words, words, codec)
	}
}
