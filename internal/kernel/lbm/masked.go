package lbm

import (
	"math/bits"

	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

const masksGo = 0

// Slots sets dst to the offsets of a cell with the given word of links: those of own where a bit is set.
func Slots(dst, at, own *offsets, links uint32) {
	*(*[d3q19.Q]int)(dst[:]) = [d3q19.Q]int(at[:])
	for ; links != 0; links &= links - 1 {
		i := bits.TrailingZeros32(links)
		dst[i] = own[i]
	}
}

func updateMaskedHalfGo[T float](f []uint16, first int, at *offsets, _ *Coming, links []uint32, own *offsets, parameters []T) int {
	return updateByMasks(f, first, at, links, own, parameters)
}

func updateMaskedGo[T float](f []T, first int, at *offsets, _ *Coming, links []uint32, own *offsets, parameters []T) int {
	return updateByMasks(f, first, at, links, own, parameters)
}

func updateByMasks[T float, S float | ~uint16](f []S, first int, at *offsets, links []uint32, own *offsets, parameters []T) (unstable int) {
	for x, word := range links {
		var slots offsets
		Slots(&slots, at, own, word)
		unstable |= updateRows(f, first+x, &slots, []int8{int8(word & 1)}, 1, 0, 0, parameters)
	}
	return unstable
}
