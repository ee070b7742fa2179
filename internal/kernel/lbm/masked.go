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

func updateMaskedGo[T float](f []T, first int, links []uint32, at, own *offsets, _ int, parameters []T) (unstable int) {
	for x, word := range links {
		var slots offsets
		Slots(&slots, at, own, word)
		unstable |= updateGo(f, first+x, []uint8{uint8(word & 1)}, &slots, parameters)
	}
	return unstable
}
