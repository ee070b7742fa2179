package sort

import (
	"math"
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
)

const (
	// leafEighths is how full a network is meant to be. The rest is for the pivots' errors.
	leafEighths = 7

	// aimedLeaves is the number of networks from which halving a range is as good as aiming.
	aimedLeaves = 16

	minSample      = 16
	wordsPerSample = 128
)

// An extent is what the quicksort knows about a range of words.
type extent[W fullWord] struct {
	lo, hi W // no word lies outside

	// evenSplits counts the latest splits that came out as they would for evenly spread keys. If it is
	// positive, a pivot is interpolated between lo and hi, which is cheaper and more exact than a sample.
	evenSplits int32

	// tries is the splits left before every pivot halves lo to hi. That bounds the depth of the
	// recursion, for any input, by twice the bits of the length plus the bits of a word.
	tries int32
}

// anyExtent returns the extent of n words that have not been looked at.
func anyExtent[W fullWord](n int) extent[W] {
	return extent[W]{hi: ^W(0), tries: 2 * int32(bits.Len(uint(n)))}
}

// split returns the extents of the k words below a pivot, and of the rest of n.
func (e extent[W]) split(p pivot[W], k, n int) (below, above extent[W]) {
	even := int32(0)
	if math.Abs(p.share*float64(n)-float64(k)) < float64(min(k, n-k))/4 {
		even = e.evenSplits + 1
	}
	return extent[W]{e.lo, p.word - 1, even, e.tries - 1}, extent[W]{p.word, e.hi, even, e.tries - 1}
}

// A pivot lies above an extent's lo and not above its hi, so both sides get a narrower extent. Words
// that equal lo thus soon have a range to themselves, and need no more work.
type pivot[W fullWord] struct {
	word  W
	share float64 // of evenly spread keys that would lie below it; NaN if that makes no sense
}

func (q *quicksorter[W]) pivot(words []W, e extent[W]) pivot[W] {
	if e.tries <= 0 {
		return pivot[W]{word: e.lo + (e.hi-e.lo)/2 + 1}
	}
	share := q.aim(len(words))
	if e.evenSplits > 0 {
		return pivot[W]{min(max(q.interpolate(e, share), e.lo+1), e.hi), share}
	}
	sample := q.few[:min(max(len(words)/wordsPerSample, minSample), q.short)]
	for i := range sample {
		sample[i] = words[scattered(i, len(words))]
	}
	kernel.SortShort(q.isa, q.few, sample)
	word := max(sample[int(share*float64(len(sample)))], e.lo+1)
	return pivot[W]{word, q.shareBelow(e, word)}
}

// aim returns the share of n words that should lie below the pivot, so that they end in few networks.
func (q *quicksorter[W]) aim(n int) float64 {
	leaf := q.short * leafEighths / 8
	switch {
	case n >= aimedLeaves*leaf:
		return 0.5
	case n < leaf+leaf/2: // a network of half the size takes the rest
		return 2.0 / 3
	}
	leaves := uint32(n-1)/uint32(leaf) + 1
	return float64(leaves/2) / float64(leaves)
}

// interpolate returns the word of the key that lies a share of the way from e.lo to e.hi.
func (q *quicksorter[W]) interpolate(e extent[W], share float64) W {
	if !q.floats() {
		return e.lo + 2*W(int64(share*half(e.hi-e.lo)))
	}
	key := (1-share)*q.float(e.lo) + share*q.float(e.hi)
	if mem.SizeOf[W]() == 4 {
		return kernel.WordOf(&q.codec, W(math.Float32bits(float32(key))))
	}
	return kernel.WordOf(&q.codec, W(math.Float64bits(key)))
}

// shareBelow undoes interpolate.
func (q *quicksorter[W]) shareBelow(e extent[W], word W) float64 {
	if !q.floats() {
		return half(word-e.lo) / half(e.hi-e.lo)
	}
	lo := q.float(e.lo)
	return (q.float(word) - lo) / (q.float(e.hi) - lo)
}

// half fits a signed integer, which converts without a branch.
func half[W fullWord](x W) float64 { return float64(int64(x / 2)) }

func (q *quicksorter[W]) floats() bool { return q.codec.Magnitude != 0 }

// float returns the key of a word.
func (q *quicksorter[W]) float(word W) float64 {
	key := kernel.KeyOf(&q.codec, word)
	if mem.SizeOf[W]() == 4 {
		return float64(math.Float32frombits(uint32(key)))
	}
	return math.Float64frombits(uint64(key))
}

// evenWords reports whether the words themselves seem evenly spread. Those of even floats are so only
// over a few powers of two.
func (q *quicksorter[W]) evenWords(e extent[W]) bool {
	return e.evenSplits >= 2 && (!q.floats() || uint64(e.hi-e.lo) <= 2*nanCount[W]())
}

// scattered returns the place of sample i among n keys. Places are not evenly spaced, lest the keys be periodic.
func scattered(i, n int) int {
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	at, _ := bits.Mul64(uint64(i)*golden, uint64(n))
	return int(at)
}
