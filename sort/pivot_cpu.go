package sort

import (
	"math"
	"math/bits"
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
)

const (
	// leafSixteenths is the target length of a leaf, in sixteenths of the sorting network's capacity. The rest allows for
	// inexact pivots.
	leafSixteenths = 15

	// medianFromLeaves is the length of a range, in leaves, from which the median is as good a pivot as any.
	medianFromLeaves = 16

	minSample      = 16
	wordsPerSample = 128
)

// A rangeInfo is what the quicksort knows about a range of words.
type rangeInfo[W wideWord] struct {
	lo, hi W // no word lies outside

	// uniformSplits counts the latest consecutive partitions that came out as they would for uniformly distributed
	// keys. If it is positive, the pivot is interpolated between lo and hi, which is cheaper and more exact than
	// sampling.
	uniformSplits int32

	// depthBudget is the number of partitions left before every pivot becomes the midpoint of lo and hi. That bounds
	// the depth of the recursion, for any input, by twice the bits of the length plus the bits of a word.
	depthBudget int32
}

// unknownRange returns the rangeInfo of n words about which nothing is known.
func unknownRange[W wideWord](n int) rangeInfo[W] {
	return rangeInfo[W]{hi: ^W(0), depthBudget: 2 * int32(bits.Len(uint(n)))}
}

// split returns the rangeInfo of each side of a partition that put k of n words below the pivot.
func (e rangeInfo[W]) split(p pivot[W], k, n int) (below, above rangeInfo[W]) {
	uniform := int32(0)
	if math.Abs(p.fraction*float64(n)-float64(k)) < float64(min(k, n-k))/4 {
		uniform = e.uniformSplits + 1
	}
	return rangeInfo[W]{e.lo, p.word - 1, uniform, e.depthBudget - 1}, rangeInfo[W]{p.word, e.hi, uniform, e.depthBudget - 1}
}

// A pivot is greater than its range's lo and at most its hi, so both sides get narrower bounds. Repeated words thus
// soon have a range with lo equal to hi, which needs no more work.
type pivot[W wideWord] struct {
	word     W
	fraction float64 // of uniformly distributed keys that would lie below it; NaN if undefined
}

// choosePivot returns the midpoint of the bounds, an interpolated pivot or a sampled one, as e directs. If the words may
// all be equal, it first finds their true bounds. There is no pivot if that makes the bounds equal.
func (q *quicksorter[W]) choosePivot(words []W, e *rangeInfo[W]) pivot[W] {
	if e.depthBudget <= 0 {
		return pivot[W]{word: e.lo + (e.hi-e.lo)/2 + 1}
	}
	fraction := q.targetFraction(len(words))
	if e.uniformSplits > 0 {
		return pivot[W]{min(max(q.interpolate(*e, fraction), e.lo+1), e.hi), fraction}
	}
	sample := q.sample[:min(max(len(words)/wordsPerSample, minSample), q.networkLen)]
	for i := range sample {
		sample[i] = words[sampleIndex(i, len(words))]
	}
	kernel.SortShort(q.isa, sample, sample, 0)
	at := int(fraction * float64(len(sample)))
	word := sample[at]
	if sample[0] == sample[len(sample)-1] {
		e.lo, e.hi = word, word
		for rest := range slices.Chunk(words, maxLeaf) {
			lo, hi := kernel.BoundsAny(q.isa, rest)
			e.lo, e.hi = min(e.lo, lo), max(e.hi, hi)
		}
	}
	if word != sample[at-1] && word != sample[at+1] {
		return pivot[W]{word, q.fractionBelow(*e, word)}
	}

	// The word is repeated, and its copies go to the side that then comes nearer to its share.
	first, _ := slices.BinarySearch(sample, word)
	end := at
	for end < len(sample) && sample[end] == word {
		end++
	}
	if word == e.lo || word < e.hi && (first == 0 || end < len(sample) && end-at < at-first) {
		word++
	}
	return pivot[W]{word, math.NaN()}
}

// targetFraction returns the fraction of n words that should lie below the pivot, so that the recursion ends in few,
// nearly full leaves.
func (q *quicksorter[W]) targetFraction(n int) float64 {
	leaf := q.networkLen * leafSixteenths / 16
	switch {
	case n >= medianFromLeaves*leaf:
		return 0.5
	case n < leaf+leaf/2: // a network of half the size takes the rest
		return 2.0 / 3
	}
	leaves := uint32(n-1)/uint32(leaf) + 1
	return float64(leaves/2) / float64(leaves)
}

// interpolate returns the word of the key that lies the given fraction of the way from e.lo to e.hi.
func (q *quicksorter[W]) interpolate(e rangeInfo[W], fraction float64) W {
	if !q.hasFloatKeys() {
		return e.lo + 2*W(int64(fraction*half(e.hi-e.lo)))
	}
	key := (1-fraction)*q.floatKey(e.lo) + fraction*q.floatKey(e.hi)
	if mem.SizeOf[W]() == 4 {
		return kernel.WordOf(&q.codec, W(math.Float32bits(float32(key))))
	}
	return kernel.WordOf(&q.codec, W(math.Float64bits(key)))
}

// fractionBelow is the inverse of interpolate.
func (q *quicksorter[W]) fractionBelow(e rangeInfo[W], word W) float64 {
	if !q.hasFloatKeys() {
		return half(word-e.lo) / half(e.hi-e.lo)
	}
	lo := q.floatKey(e.lo)
	return (q.floatKey(word) - lo) / (q.floatKey(e.hi) - lo)
}

// half returns x/2 as a float. The half fits a signed integer, which converts without a branch.
func half[W wideWord](x W) float64 { return float64(int64(x / 2)) }

func (q *quicksorter[W]) hasFloatKeys() bool { return q.codec.Magnitude != 0 }

// floatKey returns the key of a word.
func (q *quicksorter[W]) floatKey(word W) float64 {
	return kernel.Float(kernel.KeyOf(&q.codec, word))
}

// uniformWords reports whether the words, as opposed to the keys, seem uniformly distributed. The words of uniform
// floats are uniform only within a few powers of two.
func (q *quicksorter[W]) uniformWords(e rangeInfo[W]) bool {
	return e.uniformSplits >= 2 && (!q.hasFloatKeys() || uint64(e.hi-e.lo) <= 2*nanCount[W]())
}

// sampleIndex returns the index of sample i among n keys. The indices follow a golden-ratio sequence, because a
// fixed stride would sample periodic keys badly.
func sampleIndex(i, n int) int {
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	at, _ := bits.Mul64(uint64(i)*golden, uint64(n))
	return int(at)
}
