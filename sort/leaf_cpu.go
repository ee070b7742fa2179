package sort

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// This file sorts the leaves of the radix sort, which are the segments that fit the cache.
//
// Keys with values are sorted indirectly. Each pair gets a tag: a uint32 with the leading bits of its word in the
// high bits, and its index in the low bits. The tags are sorted, and the pairs are then gathered in that order. No
// two tags are equal, so the result is stable even though the sort of the tags is not.

// maxTags is the most pairs in a leaf. It leaves 17 bits of a tag for the word; with fewer, too many ties would have
// to be broken afterwards.
const maxTags = 32 << 10

// sortLeaf sorts a segment that fits the cache into the caller's slices.
func (s *radixSorter[W, V]) sortLeaf(p segment) {
	dst, src := s.keys[callerBuf][p.lo:p.hi], s.keysOf(p)
	switch {
	case s.mode != keysOnly:
		s.sortByTags(p)
	case kernel.Bits[W]() < 32:
		sortNarrowKeys(s.isa, dst, src, &s.codec)
	case kernel.Bits[W]() == 32:
		sortKeys(s.isa, mem.Cast[uint32](dst), mem.Cast[uint32](src), &s.codec)
	default:
		sortKeys(s.isa, mem.Cast[uint64](dst), mem.Cast[uint64](src), &s.codec)
	}
}

// sortNarrowKeys sorts keys of one or two bytes that are too few for a counting sort, by widening them to 32 bits.
func sortNarrowKeys[W kernel.Word](isa machine.ISA, dst, src []W, codec *kernel.Codec) {
	block := getScratch[uint32](len(src))
	defer block.Put()
	words := block.S[:len(src)]
	mask := kernel.WordOf(codec, W(0)) // an integer's codec only inverts bits
	for i, key := range src {
		words[i] = uint32(key ^ mask)
	}
	sortWords(isa, words)
	for i, word := range words {
		dst[i] = W(word) ^ mask
	}
}

// getScratch returns scratch memory for at least n elements. Rounding n up to a power of two lets successive buckets
// reuse one block, which therefore stays in the cache.
func getScratch[T any](n int) scratch.Block[T] { return scratch.Get[T](1 << bits.Len(uint(n-1))) }

// sortByTags is sortLeaf for keys with values.
func (s *radixSorter[W, V]) sortByTags(p segment) {
	n := p.len()
	wordBlock, tagBlock := getScratch[W](n), getScratch[uint32](n)
	defer wordBlock.Put()
	defer tagBlock.Put()
	t := tagSorter[W]{s.isa, wordBlock.S[:n], bits.Len(uint(n - 1))}
	tags := tagBlock.S[:n]

	kernel.EncodeAny(s.isa, t.words, s.keysOf(p), &s.codec)
	lo, hi := kernel.BoundsAny(s.isa, t.words)
	if lo == hi {
		s.copyToOutput(1, p)
		return
	}
	for i := range tags {
		tags[i] = uint32(i)
	}
	t.sort(tags, lo, hi)

	if s.mode != permutation {
		gather(s.keys, p, tags, t.indexMask())
	}
	if mem.SizeOf[V]() > 0 {
		gather(s.values, p, tags, t.indexMask())
	}
}

// gather writes the elements of p to the caller's buffer, in the order of the tags.
func gather[T any](bufs [2][]T, p segment, tags []uint32, indexMask uint32) {
	dst, src := bufs[callerBuf][p.lo:p.hi], bufs[tempBuf][p.lo:p.hi]
	if p.buf == callerBuf {
		copy(src, dst)
	} else {
		copy(dst, src) // a sequential copy loads both into the cache much faster than the random reads below
	}
	for i, tag := range tags[:len(dst)] {
		dst[i] = src[tag&indexMask]
	}
}

// A tagSorter sorts tags by the words that their indices refer to.
type tagSorter[W kernel.Word] struct {
	isa       machine.ISA
	words     []W
	indexBits int
}

func (t *tagSorter[W]) indexMask() uint32 { return 1<<(t.indexBits&31) - 1 }

// sort fills in the high bits of tags, whose words lie between lo and hi, and sorts them. If the words have more
// significant bits than a tag holds, it then sorts each run of ties by the remaining bits.
func (t *tagSorter[W]) sort(tags []uint32, lo, hi W) {
	words, mask, indexBits := t.words, t.indexMask(), t.indexBits&31
	droppedBits := digitOver(lo, hi, 32-indexBits).shift & 63
	for i, tag := range tags {
		tags[i] = uint32((words[tag&mask]-lo)>>droppedBits)<<indexBits | tag&mask
	}
	sortWords(t.isa, tags)
	if droppedBits == 0 {
		return
	}
	for first, end := nextTie(tags, mask); first < end; first, end = nextTie(tags, mask) {
		t.breakTie(tags[first:end])
		tags = tags[end:]
	}
}

// nextTie returns the first run of two or more tags that differ only in their indices, or an empty one.
func nextTie(tags []uint32, indexMask uint32) (first, end int) {
	for i := 1; i < len(tags); i++ {
		if tags[i]^tags[i-1] <= indexMask {
			for end = i + 1; end < len(tags) && tags[end]^tags[i] <= indexMask; {
				end++
			}
			return i - 1, end
		}
	}
	return 0, 0
}

// breakTie sorts, by their whole words, tags whose high bits are equal. They arrive in the order of their indices.
func (t *tagSorter[W]) breakTie(tags []uint32) {
	words, mask := t.words, t.indexMask()
	if len(tags) <= insertionMax {
		for i := 1; i < len(tags); i++ {
			for j := i; j > 0 && words[tags[j]&mask] < words[tags[j-1]&mask]; j-- {
				tags[j], tags[j-1] = tags[j-1], tags[j]
			}
		}
		return
	}
	lo, hi := ^W(0), W(0)
	for _, tag := range tags {
		lo, hi = min(lo, words[tag&mask]), max(hi, words[tag&mask])
	}
	if lo < hi {
		t.sort(tags, lo, hi)
	}
}
