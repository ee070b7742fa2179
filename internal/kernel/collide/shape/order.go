package shape

import (
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	orderGrain = 1 << 11 // leaves that are worth ordering on several workers
	maxSamples = 32      // of a range, from which its longest axis is judged
)

// Order arranges the centres from first to end as the leaves of a tree in which node i of each level has the children
// from i·Fanout on. It splits near the median along the longest axis, at the boundary of as high a node as it can.
func Order(centres []contact.Centre, first, end, workers int) {
	j := orderJob{centres: centres, first: first, end: end}
	if workers > 1 && end-first >= orderGrain {
		parallel.Between(workers, func() { j.Run(0, 0) })
		for j.depth = 1; 1<<j.depth < 2*workers; j.depth++ {
			parallel.For(workers, 1<<j.depth, j)
		}
	}
	j.whole = true
	parallel.For(workers, 1<<j.depth, j)
}

// An orderJob splits each of the ranges at one depth: once, or if whole is set all the way down.
type orderJob struct {
	centres           []contact.Centre
	first, end, depth int
	whole             bool
}

func (j orderJob) Run(_, task int) {
	first, end := j.first, j.end
	for bit := j.depth - 1; bit >= 0; bit-- {
		if task>>bit&1 == 0 {
			end = middle(first, end)
		} else {
			first = middle(first, end)
		}
	}
	j.split(first, end)
}

func (j *orderJob) split(first, end int) {
	if m := middle(first, end); m < end {
		partition(j.centres[first:end], m-first, longestAxis(j.centres[first:end]))
		if j.whole {
			j.split(first, m)
			j.split(m, end)
		}
	}
}

// middle returns where a range is split, or its end if it lies in one node.
func middle(first, end int) int {
	if first/contact.Fanout >= (end-1)/contact.Fanout {
		return end
	}
	block := contact.Fanout
	for first/(block*contact.Fanout) != (end-1)/(block*contact.Fanout) {
		block *= contact.Fanout
	}
	return (first/block + (end-1)/block + 1) / 2 * block
}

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
