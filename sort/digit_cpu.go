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

	// binsPerBucket is enough to cut buckets of about equal size.
	binsPerBucket = 4

	sampleLen = 256
	outliers  = 4  // samples at each end that do not count towards the range
	crowd     = 16 // neighbouring samples whose spread measures the density

	// chunkLen is the keys whose digits or words are at hand at once, in the first-level cache.
	chunkLen = 512
)

// A digit maps words to bins: min((max(word, lo)-lo) >> shift, last). It skips the bits that all the
// words share, and leaves stray words to the bins at its ends.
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
// The first split trusts a sample, which saves a pass and ignores outliers. Later ones measure the
// range, so that they make progress whatever the input.
func (s *sorter[W, V]) chooseDigit(workers int, p part) (d digit[W], exact bool) {
	sample := s.sample(p)
	lo, hi := W(sample[outliers]), W(sample[sampleLen-1-outliers])
	margin := (hi-lo)/16 + 1
	lo, hi = lo-min(lo, margin), hi+min(^hi, margin)

	countable := uint64(min(p.len()/8, 1<<maxDigitBits))
	if p.nested || uint64(hi-lo) < countable {
		least, greatest := s.measure(workers, p)
		if uint64(greatest-least) < countable {
			return digitOver(least, greatest, maxDigitBits), true
		}
		if p.nested {
			lo, hi, exact = least, greatest, true
		}
	}

	// Where the sample is densest, a bucket must still span several bins.
	spread := uint64(hi - lo)
	for i := crowd; i < sampleLen; i += crowd / 2 {
		spread = min(spread, sample[i]-sample[i-crowd])
	}
	skew := max(bits.Len64(uint64(hi-lo)/(sampleLen/crowd))-bits.Len64(spread)-1, 0)
	width := bits.Len(uint(binsPerBucket*s.bucketsFor(workers, p)-1)) + skew
	return digitOver(lo, hi, min(width, maxDigitBits, bits.Len64(countable))), exact
}

// sample returns words from all over p, sorted.
func (s *sorter[W, V]) sample(p part) (sample [sampleLen]uint64) {
	keys := s.keysOf(p)
	for i := range sample {
		sample[i] = uint64(kernel.WordOf(&s.codec, keys[scattered(i, len(keys))]))
	}
	var spare [sampleLen]uint64
	binSort(s.isa, sample[:], sample[:], spare[:])
	return sample
}

// measure returns the least and the greatest word of p.
func (s *sorter[W, V]) measure(workers int, p part) (lo, hi W) {
	ends := scratch.Get[W](2 * workers)
	defer ends.Put()
	parallel.For(workers, workers, measureJob[W, V]{*s, p, ends.S})
	return slices.Min(ends.S), slices.Max(ends.S)
}

type measureJob[W kernel.Word, V any] struct {
	sorter[W, V]
	part part
	ends []W // two for each stripe
}

func (j measureJob[W, V]) Run(_, stripe int) {
	var words [chunkLen]W
	lo, hi := ^W(0), W(0)
	for keys := j.keysOf(j.part.stripe(stripe, len(j.ends)/2)); len(keys) > 0; {
		n := min(len(keys), chunkLen)
		kernel.EncodeAny(j.isa, words[:n], keys[:n], &j.codec)
		least, greatest := kernel.BoundsAny(j.isa, words[:n])
		lo, hi, keys = min(lo, least), max(hi, greatest), keys[n:]
	}
	j.ends[2*stripe], j.ends[2*stripe+1] = lo, hi
}
