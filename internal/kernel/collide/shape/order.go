package shape

import (
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	orderGrain = 1 << 11 // leaves that are worth splitting on two workers
	maxSamples = 32      // of a range, from which its longest axis is judged
)

// Order arranges the centres from first to end as the leaves of a tree in which node i of each level has the children
// from i·Fanout on. It splits near the median along the longest axis, at the boundary of as high a node as it can.
func Order(centres []contact.Centre, first, end, workers int) {
	if first/contact.Fanout >= (end-1)/contact.Fanout {
		return
	}
	block := contact.Fanout
	for first/(block*contact.Fanout) != (end-1)/(block*contact.Fanout) {
		block *= contact.Fanout
	}
	middle := (first/block + (end-1)/block + 1) / 2 * block
	partition(centres[first:end], middle-first, longestAxis(centres[first:end]))
	if workers > 1 && end-first >= orderGrain {
		parallel.For(2, 2, halves{centres, [3]int{first, middle, end}, (workers + 1) / 2})
		return
	}
	Order(centres, first, middle, 1)
	Order(centres, middle, end, 1)
}

type halves struct {
	centres []contact.Centre
	bounds  [3]int
	workers int
}

func (h halves) Run(_, half int) { Order(h.centres, h.bounds[half], h.bounds[half+1], h.workers) }

// longestAxis goes by the mean distance from the mean, which one stray object changes little.
func longestAxis(centres []contact.Centre) (longest int) {
	stride, most := 1+len(centres)/maxSamples, float32(0)
	for axis := range 3 {
		var sum, count, spread float32
		for i := 0; i < len(centres); i += stride {
			sum, count = sum+centres[i].At[axis], count+1
		}
		for i := 0; i < len(centres); i += stride {
			d := centres[i].At[axis] - sum/count
			spread += max(d, -d)
		}
		if spread > most {
			longest, most = axis, spread
		}
	}
	return longest
}

// partition moves the k centres that are least along an axis to the front, by Hoare's selection with random pivots.
func partition(c []contact.Centre, k, axis int) {
	random := uint32(len(c))
	for lo, hi := 0, len(c)-1; lo < hi; {
		random = random*1664525 + 1013904223
		pivot, i, j := c[lo+int(uint64(random)*uint64(hi-lo+1)>>32)].At[axis], lo, hi
		for i <= j {
			for c[i].At[axis] < pivot {
				i++
			}
			for c[j].At[axis] > pivot {
				j--
			}
			if i <= j {
				c[i], c[j] = c[j], c[i]
				i, j = i+1, j-1
			}
		}
		if k <= j {
			hi = j
		} else if k >= i {
			lo = i
		} else {
			return
		}
	}
}
