package sort

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
)

// binsPerWindow is the least average number of bins in a window. With fewer, windows are poorly filled and more bins
// overflow; with more, the scatter writes to more cache lines at once.
const binsPerWindow = 3

// binSort is a bucket sort of src into dst, which may be the same slice. It overwrites temp. All three slices are
// equally long and fit the cache.
//
// It first scatters the words into bins by their leading bits. It then sorts them a window at a time, where a window
// is the fixed number of words that the sorting network takes. A window that starts at a bin holds several whole
// bins and the beginning of one more. Sorting it finishes the whole bins, and the next window starts at the
// incomplete one.
func binSort[W wideWord](isa machine.ISA, dst, src, temp []W) {
	n, window := len(src), kernel.Window[W](isa)
	if n <= window {
		sortPadded(isa, dst, src)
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

	// edges[1:] holds the bins' sizes after Count, their starts after the prefix sum, and their ends after Scatter.
	block := getScratch[uint32](d.bins() + 1)
	defer block.Put()
	edges := block.S[:d.bins()+1]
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
	kernel.Scatter(isa, temp, src, edges[1:], lo, d.shift)

	start := 0
	for start+window < n {
		bin := (temp[start+window] - lo) >> (d.shift & 63)
		if next := int(edges[bin]); next > start {
			kernel.SortWindow(isa, dst[start:], temp[start:])
			start = next
			continue
		}
		end := int(edges[bin+1]) // the bin is larger than a window
		copy(dst[start:end], temp[start:end])
		binSort(isa, dst[start:end], dst[start:end], temp[start:end])
		start = end
	}
	sortPadded(isa, dst[start:], temp[start:])
}

func binSortInPlace[W wideWord](isa machine.ISA, words []W) {
	temp := getScratch[W](len(words))
	defer temp.Put()
	binSort(isa, words, words, temp.S[:len(words)])
}

// sortPadded sorts at most a window of words into dst, which may be src. It pads them to a whole window.
func sortPadded[W wideWord](isa machine.ISA, dst, src []W) {
	var window [kernel.MaxWindow]W
	padded := window[:kernel.Window[W](isa)]
	for i := copy(padded, src); i < len(padded); i++ {
		padded[i] = ^W(0)
	}
	kernel.SortWindow(isa, padded, padded)
	copy(dst, padded[:len(src)])
}
