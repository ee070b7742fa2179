package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// This file is a quicksort whose partitions and leaves run in vector registers, as those of Highway's vqsort do.
// quicksorter.sort treats a range according to its size:
//
//  1. Above l1Bytes, partitionInPlace partitions it a block at a time.
//  2. Up to l1Bytes, sortInL1 partitions it out of place, between two temporary buffers.
//  3. Up to networkLen words, it is a leaf, and a bitonic sorting network (kernel.SortShort) finishes it.
//
// With narrow vectors, a uniformly distributed range that fits the L2 cache goes to binSort instead. pivot_cpu.go
// chooses the pivots, and quick_parallel_cpu.go divides the work among workers.

const (
	// l1Bytes is the size of a range that, together with a copy, about fills an L1 cache.
	l1Bytes = 16 << 10

	// blockBytes is how much partitionInPlace reads at a time. Two blocks must fit in l1Bytes.
	blockBytes = 2 << 10
)

// neonQuicksortBytes is two sorting networks' worth of words. With more, llvm-mca estimates that NEON's partitions
// lose to binSort.
const neonQuicksortBytes = 512

// hasQuicksort reports whether the instruction set has vectors wide enough to quicksort so many bytes of words.
func hasQuicksort(isa machine.ISA, bytes int) bool {
	return isa == machine.AVX2 || isa == machine.AVX512 || isa == machine.NEON && bytes <= neonQuicksortBytes
}

// quicksortBeatsBins reports whether the vectors are so wide that the quicksort is faster than binSort at every length.
func quicksortBeatsBins(isa machine.ISA) bool { return isa == machine.AVX512 }

// A quicksorter is the scratch memory and settings of one goroutine's quicksort.
type quicksorter[W wideWord] struct {
	isa        machine.ISA
	codec      kernel.Codec
	networkLen int // the most words that the sorting network takes
	block      scratch.Block[W]
	sample     []W
	bufs       [3][]W // the caller's words, and two temporary buffers
}

// prepare takes scratch memory for sorting up to n words. The caller must call q.block.Put.
func (q *quicksorter[W]) prepare(isa machine.ISA, n int, codec *kernel.Codec) {
	q.isa, q.codec, q.networkLen = isa, *codec, kernel.MaxShort[W](isa)
	bufLen := min(n, l1Bytes/mem.SizeOf[W]()) + q.networkLen
	q.block = getScratch[W](q.networkLen + 2*bufLen)
	q.sample, q.bufs[1], q.bufs[2] = q.block.S[:q.networkLen], q.block.S[q.networkLen:][:bufLen], q.block.S[q.networkLen+bufLen:]
}

// quicksort sorts keys in place.
func quicksort[W wideWord](isa machine.ISA, keys []W, codec *kernel.Codec) {
	encode(isa, keys, codec)
	if len(keys) <= kernel.MaxShort[W](isa) {
		kernel.SortShort(isa, keys, keys, 0)
		decode(isa, keys, codec)
		return
	}
	var q quicksorter[W]
	q.prepare(isa, len(keys), codec)
	defer q.block.Put()
	e := unknownRange[W](len(keys))
	if n := len(keys); n > q.networkLen && n <= maxLeaf {
		e.lo, e.hi = kernel.BoundsAny(isa, keys) // cheap in the cache, and lets the first pivot be interpolated
		e.uniformSplits = 1
	}
	q.sort(keys, e)
}

// sortByNetwork sorts src, which fits the network and lies from lo to hi, into dst, which may be the same slice.
//
// The minimum of 64-bit integers costs two or three times that of floats on every instruction set. Positive floats
// order as their bits do, so words are moved into their range where they fit it.
func sortByNetwork[W wideWord](isa machine.ISA, dst, src []W, lo, hi W) {
	const leastNormal, infinity uint64 = 1 << 52, 0x7ff << 52
	if mem.SizeOf[W]() == 8 && uint64(hi-lo) < infinity-leastNormal {
		kernel.SortShortFloats(isa, dst, src, W(leastNormal-uint64(lo)))
	} else {
		kernel.SortShort(isa, dst, src, 0)
	}
}

// sort sorts words in place, and decodes them into keys while they are still in the cache.
func (q *quicksorter[W]) sort(words []W, e rangeInfo[W]) {
	switch n := len(words); {
	case e.lo == e.hi:
		if !q.codec.Identity() {
			fill(words, kernel.KeyOf(&q.codec, e.lo))
		}
		return
	case n <= q.networkLen:
		sortByNetwork(q.isa, words, words, e.lo, e.hi)
	case q.prefersBinSort(n, e):
		binSortInPlace(q.isa, words)
	case n*mem.SizeOf[W]() <= l1Bytes:
		q.bufs[callerBuf] = words
		q.sortInL1(callerBuf, 0, n, e)
	default:
		k, below, above := q.partitionInPlace(words, e)
		q.sort(words[:k], below)
		q.sort(words[k:], above)
		return
	}
	decode(q.isa, words, &q.codec)
}

// prefersBinSort reports whether binSort is faster than the partitions that it would replace. It needs uniformly
// distributed words, and its scatter takes about as long as four partitions with four lanes or five with eight.
func (q *quicksorter[W]) prefersBinSort(n int, e rangeInfo[W]) bool {
	return n >= q.networkLen*q.networkLen/4 && n <= wordsInL2[W]() && !quicksortBeatsBins(q.isa) && q.uniformWords(e)
}

// sortInL1 sorts words start to end of buffer buf into the caller's buffer. Each partition moves them to the other
// temporary buffer.
func (q *quicksorter[W]) sortInL1(buf, start, end int, e rangeInfo[W]) {
	for end-start > q.networkLen && e.lo < e.hi {
		src := q.bufs[buf][start:end]
		pivot := q.choosePivot(src, &e)
		if e.lo == e.hi {
			break
		}
		buf = 1 + buf&1 // 0 and 2 go to 1, and 1 goes to 2
		k := kernel.Partition(q.isa, q.bufs[buf][start:end], src, pivot.word, kernel.Forwards)
		below, above := e.split(pivot, k, len(src))
		q.sortInL1(buf, start, start+k, below)
		start, e = start+k, above
	}
	if dst := q.bufs[callerBuf][start:end]; e.lo == e.hi {
		fill(dst, e.lo)
	} else {
		sortByNetwork(q.isa, dst, q.bufs[buf][start:end], e.lo, e.hi)
	}
}

// partitionInPlace partitions more than l1Bytes of words, and returns the number k of those below the pivot.
//
// It first copies a block from each end to a temporary buffer, which leaves two blocks of free space. It then always
// reads the next block from the end that has less free space, so that each end has space for a whole block of
// output. The saved blocks are partitioned last.
func (q *quicksorter[W]) partitionInPlace(words []W, e rangeInfo[W]) (k int, below, above rangeInfo[W]) {
	pivot, block := q.choosePivot(words, &e), blockBytes/mem.SizeOf[W]()
	if e.lo == e.hi {
		return 0, e, e
	}
	first, last := block+len(words)%kernel.MinVector, len(words)-block // bounds of the words yet to be read
	saved := append(append(q.bufs[1][:0], words[:first]...), words[last:]...)
	left, right := 0, len(words) // bounds of the positions yet to be written
	for first < last {
		n := min(block, last-first)
		if first-left <= right-last {
			k = kernel.Partition(q.isa, words[left:right], words[first:first+n], pivot.word, kernel.Forwards)
			first += n
		} else {
			k = kernel.Partition(q.isa, words[left:right], words[last-n:last], pivot.word, kernel.Backwards)
			last -= n
		}
		left, right = left+k, right-(n-k)
	}
	k = left + kernel.Partition(q.isa, words[left:right], saved, pivot.word, kernel.Forwards)
	below, above = e.split(pivot, k, len(words))
	return k, below, above
}
