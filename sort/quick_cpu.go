package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// This file is a quicksort whose partitions and leaves run in vector registers, as those of
// Highway's vqsort do. pivot_cpu.go chooses its pivots.

const (
	// nearBytes of words, and a copy, about fill a first-level cache.
	nearBytes = 16 << 10

	// blockBytes is what a partition in place takes at a time. Two blocks must fit in nearBytes.
	blockBytes = 2 << 10
)

// partitions reports whether the instruction set has vectors wide enough for the quicksort.
func partitions(isa machine.ISA) bool { return isa == machine.AVX2 || isa == machine.AVX512 }

// outrunsBins reports whether a vector holds 16 words. Partitions then beat bins at every length.
func outrunsBins[W fullWord](isa machine.ISA) bool {
	return isa == machine.AVX512 && mem.SizeOf[W]() == 4
}

// A quicksorter belongs to one goroutine.
type quicksorter[W fullWord] struct {
	isa   machine.ISA
	codec kernel.Codec
	short int // the most words that a network sorts
	room  scratch.Block[W]
	few   []W    // for a sample, or a network's output
	sides [3][]W // home, and two spares with slack for a network
}

// prepare makes room for up to n words. The caller must put it back.
func (q *quicksorter[W]) prepare(isa machine.ISA, n int, codec *kernel.Codec) {
	q.isa, q.codec, q.short = isa, *codec, kernel.MaxShort[W](isa)
	side := min(n, nearBytes/mem.SizeOf[W]()) + q.short
	q.room = working[W](q.short + 2*side)
	q.few, q.sides[1], q.sides[2] = q.room.S[:q.short], q.room.S[q.short:][:side], q.room.S[q.short+side:]
}

// quicksort sorts keys in place.
func quicksort[W fullWord](isa machine.ISA, keys []W, codec *kernel.Codec) {
	encode(isa, keys, codec)
	if len(keys) <= kernel.MaxShort[W](isa) && len(keys) >= kernel.Reach[W](isa) {
		kernel.SortShort(isa, keys, keys)
		decode(isa, keys, codec)
		return
	}
	var q quicksorter[W]
	q.prepare(isa, len(keys), codec)
	defer q.room.Put()
	e := anyExtent[W](len(keys))
	if n := len(keys); n > q.short && n <= maxLeaf {
		e.lo, e.hi = kernel.BoundsAny(isa, keys) // cheap in the cache, and keys are often even within them
		e.evenSplits = 1
	}
	q.sort(keys, e)
}

// sort sorts words in place, and turns them back into keys while they are in the cache.
func (q *quicksorter[W]) sort(words []W, e extent[W]) {
	switch n := len(words); {
	case e.lo == e.hi:
		if !q.codec.Identity() {
			fill(words, kernel.KeyOf(&q.codec, e.lo))
		}
		return
	case n <= q.short:
		kernel.SortShort(q.isa, q.few, q.few[:copy(q.few, words)])
		copy(words, q.few)
	case q.binsPay(n, e):
		binSortInPlace(q.isa, words)
	case n*mem.SizeOf[W]() <= nearBytes:
		q.sides[home] = words
		q.sortNear(home, 0, n, e)
	default:
		k, below, above := q.split(words, e)
		q.sort(words[:k], below)
		q.sort(words[k:], above)
		return
	}
	decode(q.isa, words, &q.codec)
}

// binsPay reports whether one scatter into bins beats the partitions that it replaces. It needs
// evenly spread words, and takes about as long as four partitions by four lanes or five by eight.
func (q *quicksorter[W]) binsPay(n int, e extent[W]) bool {
	return n >= q.short*q.short/4 && n <= cachedWords[W]() && !outrunsBins[W](q.isa) && q.evenWords(e)
}

// sortNear sorts a range of one side into home. Words go back and forth between the spare sides, and
// ranges finish from left to right, so a network may write past the end of its own.
func (q *quicksorter[W]) sortNear(side, start, end int, e extent[W]) {
	for end-start > q.short && e.lo < e.hi {
		src := q.sides[side][start:end]
		side = 1 + side&1
		pivot := q.pivot(src, e)
		k := kernel.Partition(q.isa, q.sides[side][start:end], src, pivot.word, kernel.Forwards)
		below, above := e.split(pivot, k, len(src))
		q.sortNear(side, start, start+k, below)
		start, e = start+k, above
	}
	switch dst, src := q.sides[home][start:], q.sides[side][start:end]; {
	case e.lo == e.hi:
		fill(dst[:len(src)], e.lo)
	case len(dst) >= kernel.Reach[W](q.isa):
		kernel.SortShort(q.isa, dst, src)
	default:
		kernel.SortShort(q.isa, q.few, src)
		copy(dst, q.few[:len(src)])
	}
}

// split partitions more than nearBytes of words in place, and returns how many are below the pivot.
//
// Setting a block aside at each end leaves two blocks of room. Reading on at the end that has less
// leaves the other enough for a whole block.
func (q *quicksorter[W]) split(words []W, e extent[W]) (k int, below, above extent[W]) {
	pivot, block := q.pivot(words, e), blockBytes/mem.SizeOf[W]()
	first, last := block+len(words)%kernel.MinVector, len(words)-block // of the words yet to be read
	aside := append(append(q.sides[1][:0], words[:first]...), words[last:]...)
	left, right := 0, len(words) // of the places yet to be written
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
	k = left + kernel.Partition(q.isa, words[left:right], aside, pivot.word, kernel.Forwards)
	below, above = e.split(pivot, k, len(words))
	return k, below, above
}
