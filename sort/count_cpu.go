package sort

import (
	"math"
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A histogram counts the keys of a segment in each bin of a digit. Every stripe has its own row of counters.
type histogram[W kernel.Word, V any] struct {
	sorter  radixSorter[W, V]
	segment segment
	digit   digit[W]
	stripes int
	counts  scratch.Block[uint32]
}

// count computes the histogram of p in parallel. The caller must call Put on its counts.
func (s *radixSorter[W, V]) count(workers int, p segment, d digit[W]) histogram[W, V] {
	h := histogram[W, V]{sorter: *s, segment: p, digit: d, stripes: max(workers, p.len()/math.MaxInt32+1)}
	h.counts = scratch.Get[uint32](h.stripes * h.stride())
	parallel.For(workers, h.stripes, h)
	return h
}

// stride returns the distance between rows of counters. It includes a cache line of padding against false sharing.
func (h *histogram[W, V]) stride() int { return h.digit.bins() + scratch.Align/4 }

func (h *histogram[W, V]) countsOf(stripe int) []uint32 {
	return h.counts.S[stripe*h.stride():][:h.digit.bins()]
}

// total returns the number of keys in a bin.
func (h *histogram[W, V]) total(bin int) int {
	total := 0
	for i := bin; i < len(h.counts.S); i += h.stride() {
		total += int(h.counts.S[i])
	}
	return total
}

// digits computes the bins of the first keys, as many as fit in buffer, and returns them.
func (h *histogram[W, V]) digits(buffer *[chunkLen]uint32, keys []W) []uint32 {
	n := min(len(keys), chunkLen)
	kernel.DigitsAny(h.sorter.isa, buffer[:n], keys[:n], &h.sorter.codec, h.digit.lo, h.digit.shift, h.digit.last)
	return buffer[:n]
}

func (h histogram[W, V]) Run(_, stripe int) {
	var buffer [chunkLen]uint32
	counts := h.countsOf(stripe)
	clear(counts)
	keys := h.sorter.keysOf(h.segment.stripe(stripe, h.stripes))
	if kernel.Bits[W]() < 32 && h.digit == (digit[W]{last: ^W(0)}) {
		flip := kernel.WordOf(&h.sorter.codec, W(0)) // small keys are integers, whose words differ from them in fixed bits
		for _, key := range keys {
			counts[key^flip]++
		}
		return
	}
	for len(keys) > 0 {
		digits := h.digits(&buffer, keys)
		kernel.Count(h.sorter.isa, counts, digits, 0, 0)
		keys = keys[len(digits):]
	}
}

// countingSort sorts keys that have no values, by a digit that gives each word a bin of its own.
func (s *radixSorter[W, V]) countingSort(workers int, p segment, d digit[W]) {
	h := s.count(parallel.Workers(workers, int64(p.len()), 2*int64(d.bins())), p, d) // the counters are merged serially
	defer h.counts.Put()
	ends := scratch.Get[int](d.bins())
	defer ends.Put()
	totals := ends.S
	clear(totals)
	for stripe := range h.stripes {
		for bin, n := range h.countsOf(stripe)[:len(totals)] {
			totals[bin] += int(n)
		}
	}
	end := 0
	for bin, n := range totals {
		end += n
		totals[bin] = end
	}
	parallel.For(workers, workers, fillJob[W]{s.keys[callerBuf][p.lo:p.hi], ends.S, d.lo, s.codec, workers})
}

// A fillJob writes the output of a counting sort. The key whose word is lo+i fills the positions from ends[i-1] up
// to ends[i].
type fillJob[W kernel.Word] struct {
	keys    []W
	ends    []int
	lo      W
	codec   kernel.Codec
	stripes int
}

func (j fillJob[W]) Run(_, stripe int) {
	const shortRun = 8 // keys that are written whatever a bin holds, to spare a mispredicted branch
	start, stop := parallel.Split(len(j.keys), j.stripes, stripe, 1)
	for bin, _ := slices.BinarySearch(j.ends, start); start < stop; bin++ {
		key, end := kernel.KeyOf(&j.codec, j.lo+W(bin)), min(j.ends[bin], stop)
		if end-start <= shortRun && start+shortRun <= stop { // later bins overwrite the excess
			*(*[shortRun]W)(j.keys[start:]) = [shortRun]W{key, key, key, key, key, key, key, key}
		} else {
			fill(j.keys[start:end], key)
		}
		start = end
	}
}

// fill sets every element of s to x. It sets the first few in a loop, and the rest by copying those.
func fill[W kernel.Word](s []W, x W) {
	const seed, maxCopy = 32, 2048
	for i := range s[:min(len(s), seed)] {
		s[i] = x
	}
	for done := seed; done < len(s); {
		done += copy(s[done:], s[:min(done, maxCopy)])
	}
}
