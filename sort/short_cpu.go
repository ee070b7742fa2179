package sort

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

const (
	// minNetwork is the fewest keys that go to the sorting network. They fill a vector of AVX2.
	minNetwork = 8

	// maxWidened is the most keys of one or two bytes that are widened for the network. Every target's takes so many.
	maxWidened = 64
)

// sortShort sorts at most shortLen keys. Those that fit the sorting network go to it as they are, without being encoded.
func sortShort[K Key](isa machine.ISA, keys []K, o Order) {
	if len(keys) < minNetwork {
		insertKeys(keys, o)
		return
	}
	if mayBePresorted(keys) && sortIfPresorted(1, keys, o) {
		return
	}
	switch size := mem.SizeOf[K](); {
	case isa == machine.Portable:
	case size == 4 && sortInNetwork[K](isa, mem.Cast[uint32](keys), o),
		size == 8 && sortInNetwork[K](isa, mem.Cast[uint64](keys), o):
		return
	case size < 4 && len(keys) <= maxWidened:
		sortWidened(isa, keys, o)
		return
	}
	sortUnordered(dev.CPU{Workers: 1, ISA: isa}, keys, o)
}

// mayBePresorted reports whether the first few of at least minNetwork keys only rise or only fall. Unlike a scan, it has
// no branch that random keys mispredict.
func mayBePresorted[K Key](keys []K) bool {
	k := (*[6]K)(keys)
	rises := count(k[0] < k[1]) | count(k[1] < k[2]) | count(k[2] < k[3]) | count(k[3] < k[4]) | count(k[4] < k[5])
	falls := count(k[0] > k[1]) | count(k[1] > k[2]) | count(k[2] > k[3]) | count(k[3] > k[4]) | count(k[4] > k[5])
	return rises&falls == 0
}

func count(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}

// sortInNetwork sorts the bits of keys of type K, and reports whether it could: they must fit, and none may be a NaN.
func sortInNetwork[K Key, W wideWord](isa machine.ISA, keys []W, o Order) bool {
	if len(keys) > kernel.MaxShort[W](isa) {
		return false
	}
	flip, sign := -W(o), kernel.SignBit[W]() // all ones if descending
	if isFloat[K]() {
		return kernel.SortShortFloats(isa, keys, keys, flip&sign) != 0
	}
	if isSigned[K]() {
		flip ^= sign
	}
	kernel.SortShort(isa, keys, keys, flip)
	return true
}

func sortWidened[K Key](isa machine.ISA, keys []K, o Order) {
	var buf [maxWidened]uint32
	words := buf[:len(keys)]
	for i, key := range keys {
		words[i] = uint32(int32(key))
	}
	sortInNetwork[int32](isa, words, o)
	for i, word := range words {
		keys[i] = K(int32(word))
	}
}
