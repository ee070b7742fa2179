package sort

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
)

// binsPerWindow is the fewest bins that a window spans on average. With fewer, windows are poorly
// filled and more bins overflow; with more, the scatter writes to more cache lines at once.
const binsPerWindow = 3

// binSort sorts src into dst, which may be the same slice. All three are equally long and fit the cache.
//
// It scatters the words into bins by their leading bits. A window that starts at a bin then holds
// several whole bins and the beginning of another. Sorting it finishes the whole ones, and the next
// window starts at the other.
func binSort[W fullWord](isa machine.ISA, dst, src, spare []W) {
	n, window := len(src), kernel.Window[W](isa)
	if n <= window {
		sortFew(isa, dst, src)
		return
	}
	lo, hi := kernel.BoundsAny(isa, src)
	if lo == hi {
		fill(dst, lo)
		return
	}
	d := digitOver(lo, hi, bits.Len(uint(2*binsPerWindow*n/window)))
	if d.bins()*window >= 2*binsPerWindow*n && d.shift > 0 {
		d.shift, d.last = d.shift+1, d.last/2
	}

	// Counting turns edges[1:] into sizes, summing into starts, and scattering into ends.
	room := working[uint32](d.bins() + 1)
	defer room.Put()
	edges := room.S[:d.bins()+1]
	clear(edges)
	kernel.Count(isa, edges[1:], src, lo, d.shift)
	if d.shift == 0 {
		for bin, size := range edges[1:] {
			fill(dst[:size], lo+W(bin))
			dst = dst[size:]
		}
		return
	}
	total := uint32(0)
	for i, size := range edges {
		edges[i] = total
		total += size
	}
	kernel.Scatter(isa, spare, src, edges[1:], lo, d.shift)

	start := 0
	for start+window < n {
		bin := (spare[start+window] - lo) >> (d.shift & 63)
		if next := int(edges[bin]); next > start {
			kernel.SortWindow(isa, dst[start:], spare[start:])
			start = next
			continue
		}
		end := int(edges[bin+1]) // the bin is larger than a window
		copy(dst[start:end], spare[start:end])
		binSort(isa, dst[start:end], dst[start:end], spare[start:end])
		start = end
	}
	sortFew(isa, dst[start:], spare[start:])
}

func binSortInPlace[W fullWord](isa machine.ISA, words []W) {
	spare := working[W](len(words))
	defer spare.Put()
	binSort(isa, words, words, spare.S[:len(words)])
}

// sortFew sorts at most a window of words into dst, which may be src.
func sortFew[W fullWord](isa machine.ISA, dst, src []W) {
	var room [kernel.MaxWindow]W
	padded := room[:kernel.Window[W](isa)]
	for i := copy(padded, src); i < len(padded); i++ {
		padded[i] = ^W(0)
	}
	kernel.SortWindow(isa, padded, padded)
	copy(dst, padded[:len(src)])
}
