package sort

import (
	"math/bits"
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// maxDigitBits keeps a worker's counters within 256 KiB.
	maxDigitBits = 16

	// binsPerBucket is the least number of bins for each bucket. It is enough to group them into buckets of about
	// equal size.
	binsPerBucket = 4

	sampleLen     = 256
	outliers      = 4  // samples at each end that do not count towards the range
	densityWindow = 16 // consecutive sorted samples over which the density of keys is measured

	// chunkLen is the number of keys that are converted to digits or words at a time, in a buffer that stays in the
	// L1 cache.
	chunkLen = 512
)

// A digit maps a word to its bin, which is min((max(word, lo)-lo) >> shift, last). Subtracting lo skips the leading
// bits that all the words share. Words outside the range go to the first or the last bin.
type digit[W kernel.Word] struct {
	lo, last W
	shift    int
}

// digitOver returns the finest digit of at most width bits that covers lo to hi.
func digitOver[W kernel.Word](lo, hi W, width int) digit[W] {
	shift := max(bits.Len64(uint64(hi-lo))-width, 0)
	return digit[W]{lo, (hi - lo) >> shift, shift}
}

func (d digit[W]) bins() int { return int(d.last) + 1 }

// chooseDigit returns the digit to split p by, and whether its range is known to hold every word.
//
// The first split estimates the range from a sample, which saves a pass and ignores outliers. Later splits compute
// the exact range, so that they make progress whatever the input.
func (s *radixSorter[W, V]) chooseDigit(workers int, p segment) (d digit[W], exact bool) {
	sample := s.sample(p)
	lo, hi := W(sample[outliers]), W(sample[sampleLen-1-outliers])
	margin := (hi-lo)/16 + 1
	lo, hi = lo-min(lo, margin), hi+min(^hi, margin)

	maxCountingRange := uint64(min(p.len()/8, 1<<maxDigitBits)) // the widest range that suits a counting sort
	if p.isBucket || uint64(hi-lo) < maxCountingRange {
		least, greatest := s.minMax(workers, p)
		if uint64(greatest-least) < maxCountingRange {
			return digitOver(least, greatest, maxDigitBits), true
		}
		if p.isBucket {
			lo, hi, exact = least, greatest, true
		}
	}

	// Skewed keys need a wider digit, so that a bucket spans several bins even where the sample is densest.
	spread := uint64(hi - lo)
	for i := densityWindow; i < sampleLen; i += densityWindow / 2 {
		spread = min(spread, sample[i]-sample[i-densityWindow])
	}
	skew := max(bits.Len64(uint64(hi-lo)/(sampleLen/densityWindow))-bits.Len64(spread)-1, 0)
	width := bits.Len(uint(binsPerBucket*s.bucketsFor(workers, p)-1)) + skew
	return digitOver(lo, hi, min(width, maxDigitBits, bits.Len64(maxCountingRange))), exact
}

// sample returns a sorted sample of the words of p.
func (s *radixSorter[W, V]) sample(p segment) (sample [sampleLen]uint64) {
	keys := s.keysOf(p)
	for i := range sample {
		sample[i] = uint64(kernel.WordOf(&s.codec, keys[sampleIndex(i, len(keys))]))
	}
	var temp [sampleLen]uint64
	binSort(s.isa, sample[:], sample[:], temp[:])
	return sample
}

// minMax returns the least and the greatest word of p.
func (s *radixSorter[W, V]) minMax(workers int, p segment) (lo, hi W) {
	extremes := scratch.Get[W](2 * workers)
	defer extremes.Put()
	parallel.For(workers, workers, minMaxJob[W, V]{*s, p, extremes.S})
	return slices.Min(extremes.S), slices.Max(extremes.S)
}

type minMaxJob[W kernel.Word, V any] struct {
	sorter   radixSorter[W, V]
	segment  segment
	extremes []W // the least and the greatest word of each stripe
}

func (j minMaxJob[W, V]) Run(_, stripe int) {
	var words [chunkLen]W
	lo, hi := ^W(0), W(0)
	for keys := j.sorter.keysOf(j.segment.stripe(stripe, len(j.extremes)/2)); len(keys) > 0; {
		n := min(len(keys), chunkLen)
		kernel.EncodeAny(j.sorter.isa, words[:n], keys[:n], &j.sorter.codec)
		least, greatest := kernel.BoundsAny(j.sorter.isa, words[:n])
		lo, hi, keys = min(lo, least), max(hi, greatest), keys[n:]
	}
	j.extremes[2*stripe], j.extremes[2*stripe+1] = lo, hi
}
