package sort

import (
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// The functions here take words of any width and slices of any length. They pass what they can to
// the generated code, and the rest to its portable twins.

// EncodeAny is [Encode] for any word.
func EncodeAny[W Word](isa machine.ISA, dst, src []W, codec *Codec) {
	switch Bits[W]() {
	case 32:
		Encode(isa, mem.Cast[uint32](dst), mem.Cast[uint32](src), codec)
	case 64:
		Encode(isa, mem.Cast[uint64](dst), mem.Cast[uint64](src), codec)
	default:
		encodeGo(dst, src, codec)
	}
}

// BoundsAny returns the least and the greatest of one or more words.
func BoundsAny[W Word](isa machine.ISA, src []W) (lo, hi W) {
	var ends [2]W
	switch {
	case Bits[W]() < 32 || len(src) < MinVector:
		boundsGo(ends[:], src)
	case Bits[W]() == 32:
		Bounds(isa, mem.Cast[uint32](ends[:]), mem.Cast[uint32](src))
	default:
		Bounds(isa, mem.Cast[uint64](ends[:]), mem.Cast[uint64](src))
	}
	return ends[0], ends[1]
}

// DigitsAny is [Digits] for any number of any word.
func DigitsAny[W Word](isa machine.ISA, dst []uint32, keys []W, codec *Codec, lo W, shift int, last W) {
	done := len(keys) &^ (MinVector - 1)
	switch Bits[W]() {
	case 32:
		Digits(isa, dst, mem.Cast[uint32](keys[:done]), codec, uint32(lo), shift, uint32(last))
	case 64:
		Digits(isa, dst, mem.Cast[uint64](keys[:done]), codec, uint64(lo), shift, uint64(last))
	default:
		done = 0
	}
	digitsGo(dst[done:], keys[done:], codec, lo, shift, last)
}

// LocateAllAny is [LocateAll] for any number of any word.
func LocateAllAny[W Word](isa machine.ISA, dst []int32, queries, tree []W, starts []int32, cached int) {
	done, positions := len(queries)&^(SearchBatch-1), mem.Cast[uint32](dst)
	switch Bits[W]() {
	case 32:
		LocateAll(isa, positions, mem.Cast[uint32](queries[:done]), mem.Cast[uint32](tree), starts, cached)
	case 64:
		LocateAll(isa, positions, mem.Cast[uint64](queries[:done]), mem.Cast[uint64](tree), starts, cached)
	default:
		locateAllGo(positions, queries[:done], tree, starts, cached)
	}
	for i := done; i < len(queries); i++ {
		dst[i] = int32(LocateAny(isa, tree, starts, queries[i]))
	}
}

// LocateAny is [Locate] for any word.
func LocateAny[W Word](isa machine.ISA, tree []W, starts []int32, query W) int {
	switch Bits[W]() {
	case 32:
		return Locate(isa, mem.Cast[uint32](tree), starts, uint32(query))
	case 64:
		return Locate(isa, mem.Cast[uint64](tree), starts, uint64(query))
	}
	return locateGo(tree, starts, query)
}
