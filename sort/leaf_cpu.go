package sort

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A tag stands for a pair while its bucket is sorted: the leading bits of its word, above its
// index. Tags differ, so any sort of them is stable.

// maxTags leaves 17 bits for the word. With fewer, too many ties would have to be broken afterwards.
const maxTags = 32 << 10

// sortLeaf sorts a part that fits the cache, and brings it home.
func (s *sorter[W, V]) sortLeaf(p part) {
	dst, src := s.keys[home][p.lo:p.hi], s.keysOf(p)
	switch {
	case s.goal != sortedKeys:
		s.sortByTags(p)
	case kernel.Bits[W]() < 32:
		sortNarrowKeys(s.isa, dst, src, &s.codec)
	case kernel.Bits[W]() == 32:
		sortKeys(s.isa, mem.Cast[uint32](dst), mem.Cast[uint32](src), &s.codec)
	default:
		sortKeys(s.isa, mem.Cast[uint64](dst), mem.Cast[uint64](src), &s.codec)
	}
}

// sortNarrowKeys widens keys of one or two bytes that are too few for a counting sort.
func sortNarrowKeys[W kernel.Word](isa machine.ISA, dst, src []W, codec *kernel.Codec) {
	room := working[uint32](len(src))
	defer room.Put()
	words := room.S[:len(src)]
	mask := kernel.WordOf(codec, W(0)) // an integer's codec only inverts bits
	for i, key := range src {
		words[i] = uint32(key ^ mask)
	}
	sortWords(isa, words)
	for i, word := range words {
		dst[i] = W(word) ^ mask
	}
}

// working returns room for at least n elements. Its few sizes let one block serve bucket after
// bucket, and so stay in the cache.
func working[T any](n int) scratch.Block[T] { return scratch.Get[T](1 << bits.Len(uint(n-1))) }

func (s *sorter[W, V]) sortByTags(p part) {
	n := p.len()
	wordRoom, tagRoom := working[W](n), working[uint32](n)
	defer wordRoom.Put()
	defer tagRoom.Put()
	t := tagger[W]{s.isa, wordRoom.S[:n], bits.Len(uint(n - 1))}
	tags := tagRoom.S[:n]

	kernel.EncodeAny(s.isa, t.words, s.keysOf(p), &s.codec)
	lo, hi := kernel.BoundsAny(s.isa, t.words)
	if lo == hi {
		s.moveHome(1, p)
		return
	}
	for i := range tags {
		tags[i] = uint32(i)
	}
	t.sort(tags, lo, hi)

	if s.goal != permutation {
		gather(s.keys, p, tags, t.indexMask())
	}
	if mem.SizeOf[V]() > 0 {
		gather(s.values, p, tags, t.indexMask())
	}
}

// gather brings the elements of p home in the order of the tags.
func gather[T any](sides [2][]T, p part, tags []uint32, indexMask uint32) {
	dst, src := sides[home][p.lo:p.hi], sides[away][p.lo:p.hi]
	if p.side == home {
		copy(src, dst)
	} else {
		copy(dst, src) // brings both into the cache much faster than the jumps below would
	}
	for i, tag := range tags[:len(dst)] {
		dst[i] = src[tag&indexMask]
	}
}

// A tagger sorts the tags of some words.
type tagger[W kernel.Word] struct {
	isa       machine.ISA
	words     []W
	indexBits int
}

func (t *tagger[W]) indexMask() uint32 { return 1<<(t.indexBits&31) - 1 }

// sort orders tags whose words lie between lo and hi.
func (t *tagger[W]) sort(tags []uint32, lo, hi W) {
	words, mask, indexBits := t.words, t.indexMask(), t.indexBits&31
	dropped := digitOver(lo, hi, 32-indexBits).shift & 63
	for i, tag := range tags {
		tags[i] = uint32((words[tag&mask]-lo)>>dropped)<<indexBits | tag&mask
	}
	sortWords(t.isa, tags)
	if dropped == 0 {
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

// breakTie orders tags that agree in the bits they had room for, and are in the order of their indices.
func (t *tagger[W]) breakTie(tags []uint32) {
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
