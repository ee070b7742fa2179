package sort

import (
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// losslessWord is [WordOf] for a codec that can decode.
func losslessWord[W Word](c *Codec, key W) W { return (reflect(c, key) + W(c.Bias)) ^ W(c.Flip) }

func minimaGo[W Word](dst, keys []W, block int, codec *Codec) {
	c := *codec
	for i := range dst {
		least := ^uint64(0)
		for _, key := range keys[i*block:][:block] {
			least = min(least, uint64(losslessWord(&c, key)))
		}
		dst[i] = KeyOf(codec, W(least))
	}
}

func betweenGo[W Word](dst, keys []W, codec *Codec, lo, hi W, counts *[3]int64) (kept int) {
	one := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	c, belowLo, aboveLo, aboveHi := *codec, 0, 0, 0
	for _, key := range keys {
		word := losslessWord(&c, key)
		belowLo, aboveLo, aboveHi = belowLo+one(word < lo), aboveLo+one(word > lo), aboveHi+one(word > hi)
		dst[kept] = key
		kept += one(word > lo) & one(word < hi)
	}
	counts[0] += int64(belowLo)
	counts[1] += int64(len(keys) - aboveLo)
	counts[2] += int64(aboveHi)
	return kept
}

// MinimaAny is [Minima] for keys of any type, in blocks of any length.
func MinimaAny[K any](isa machine.ISA, dst, keys []K, block int, codec *Codec) {
	if block%MinVector != 0 {
		isa = machine.Portable
	}
	switch mem.SizeOf[K]() {
	case 1:
		minimaGo(mem.Cast[uint8](dst), mem.Cast[uint8](keys), block, codec)
	case 2:
		minimaGo(mem.Cast[uint16](dst), mem.Cast[uint16](keys), block, codec)
	case 4:
		Minima(isa, mem.Cast[uint32](dst), mem.Cast[uint32](keys), block, codec)
	default:
		Minima(isa, mem.Cast[uint64](dst), mem.Cast[uint64](keys), block, codec)
	}
}

// BetweenAny is [Between] for any number of keys of any type.
func BetweenAny[K any](isa machine.ISA, dst, keys []K, codec *Codec, lo, hi uint64, counts *[3]int64) int {
	if whole := len(keys) &^ (MinVector - 1); whole == 0 {
		isa = machine.Portable
	} else if whole < len(keys) {
		kept := BetweenAny(isa, dst, keys[:whole], codec, lo, hi, counts)
		return kept + BetweenAny(isa, dst[kept:], keys[whole:], codec, lo, hi, counts)
	}
	switch mem.SizeOf[K]() {
	case 1:
		return betweenGo(mem.Cast[uint8](dst), mem.Cast[uint8](keys), codec, uint8(lo), uint8(hi), counts)
	case 2:
		return betweenGo(mem.Cast[uint16](dst), mem.Cast[uint16](keys), codec, uint16(lo), uint16(hi), counts)
	case 4:
		return Between(isa, mem.Cast[uint32](dst), mem.Cast[uint32](keys), codec, uint32(lo), uint32(hi), counts)
	default:
		return Between(isa, mem.Cast[uint64](dst), mem.Cast[uint64](keys), codec, lo, hi, counts)
	}
}
