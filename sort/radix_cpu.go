package sort

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file drives a most-significant-digit (MSD) radix sort. It takes these steps:
//
//  1. digit_cpu.go chooses a digit, which maps each word to one of up to 65,536 bins. It uses a sample of the keys, so
//     that skewed keys get a finer digit.
//  2. count_cpu.go computes the histogram of the digit. If each word has its own bin and there are no values, a
//     counting sort finishes the work.
//  3. split_cpu.go groups consecutive bins into buckets of about equal size, and scatters the elements to their
//     buckets in one pass through memory. A bucket that is still too large for the L2 cache goes back to step 1.
//  4. leaf_cpu.go sorts each bucket in the cache. It passes the keys, or for pairs 32-bit tags, to words_cpu.go, which
//     chooses between the quicksort and the bucket sort of bins_cpu.go. Both end in a sorting network.

// radixSort sorts keys as unsigned integers of the same size, so that key types of one size share their code.
func radixSort[K Key, V any](cpu dev.CPU, mode sortMode, keys []K, values []V, codec kernel.Codec) {
	switch mem.SizeOf[K]() {
	case 1:
		radixSortWords(cpu, mode, mem.Cast[uint8](keys), values, codec)
	case 2:
		radixSortWords(cpu, mode, mem.Cast[uint16](keys), values, codec)
	case 4:
		radixSortWords(cpu, mode, mem.Cast[uint32](keys), values, codec)
	default:
		radixSortWords(cpu, mode, mem.Cast[uint64](keys), values, codec)
	}
}

// A radixSorter holds the arrays of one radix sort. The keys and the values each have two buffers, and every split
// moves a segment from one to the other.
type radixSorter[W kernel.Word, V any] struct {
	isa    machine.ISA
	mode   sortMode
	codec  kernel.Codec
	keys   [2][]W
	values [2][]V
}

// The indices of the two buffers.
const (
	callerBuf = iota // the caller's slices, which hold the input and receive the output
	tempBuf          // scratch memory of the same length
)

// A segment is a range of positions that holds the right elements, but not yet in order, and perhaps in the
// temporary buffer.
type segment struct {
	lo, hi   int
	buf      int  // callerBuf or tempBuf
	isBucket bool // it is the result of a split, and not the whole input
}

func (p segment) len() int { return p.hi - p.lo }

// stripe returns the i-th of n nearly equal parts of p.
func (p segment) stripe(i, n int) segment {
	lo, hi := parallel.Split(p.len(), n, i, kernel.MinVector)
	p.lo, p.hi = p.lo+lo, p.lo+hi
	return p
}

// minKeysPerValue is the number of keys for each value of a small type from which counting them is the fastest sort.
const minKeysPerValue = 2

// radixSortWords takes temporary buffers, if the input needs them, and sorts.
func radixSortWords[W kernel.Word, V any](cpu dev.CPU, mode sortMode, keys []W, values []V, codec kernel.Codec) {
	s := radixSorter[W, V]{isa: cpu.ISA, mode: mode, codec: codec, keys: [2][]W{keys}, values: [2][]V{values, values}}
	all := segment{hi: len(keys)}
	small := s.mode == keysOnly && kernel.Bits[W]() < 32
	switch {
	case small && (len(keys)/minKeysPerValue >= 1<<kernel.Bits[W]() || !s.isLeaf(1, all)):
		s.countingSort(cpu.Workers, all, digit[W]{last: ^W(0)})
		return
	case small || s.mode == keysOnly && s.isLeaf(cpu.Workers, all):
		s.sortLeaf(all)
		return
	}
	tempKeys, tempValues := scratch.Get[W](len(keys)), getTemp[V](len(values))
	defer tempKeys.Put()
	defer tempValues.put()
	s.keys[tempBuf], s.values[tempBuf] = tempKeys.S, tempValues.s
	s.sort(cpu.Workers, all)
}

// keysOf returns the keys of a segment. Argsort must not write to the caller's keys, so after the first split its
// keys are always in the temporary buffer, whichever buffer holds the values.
func (s *radixSorter[W, V]) keysOf(p segment) []W {
	if s.mode == permutation && p.isBucket {
		p.buf = tempBuf
	}
	return s.keys[p.buf][p.lo:p.hi]
}

func (s *radixSorter[W, V]) valuesOf(p segment) []V { return s.values[p.buf][p.lo:p.hi] }

// wordsInL2 returns the most words that fit the L2 cache together with a copy of them.
func wordsInL2[W kernel.Word]() int { return min(machine.Caches().L2/(2*mem.SizeOf[W]()), maxLeaf) }

// leafLimit returns the most keys that sortLeaf takes.
func (s *radixSorter[W, V]) leafLimit() int {
	if s.mode != keysOnly {
		return min(wordsInL2[W](), maxTags)
	}
	return wordsInL2[W]()
}

// isLeaf reports whether p can be sorted without a split: it fits the cache, and only one worker is to sort it.
func (s *radixSorter[W, V]) isLeaf(workers int, p segment) bool {
	return workers == 1 && p.len() <= s.leafLimit()
}

// sort sorts a segment into the caller's slices. It is the recursive step of the radix sort.
func (s *radixSorter[W, V]) sort(workers int, p segment) {
	workers = workersFor(workers, p.len())
	if s.isLeaf(workers, p) {
		s.sortLeaf(p)
		return
	}
	switch d, exact := s.chooseDigit(workers, p); {
	case exact && d.last == 0: // all the keys are equal
		s.copyToOutput(workers, p)
	case exact && d.shift == 0 && s.mode == keysOnly: // each word has its own bin
		s.countingSort(workers, p, d)
	default:
		bounds := scratch.Get[int](2*s.bucketsFor(workers, p) + 2)
		defer bounds.Put()
		s.sortBuckets(workers, 1-p.buf, s.split(workers, p, d, bounds.S))
	}
}

// sortBuckets sorts the buckets that a split has made. All workers sort each oversized bucket together, and then the
// other buckets are shared out, one worker to a bucket.
func (s *radixSorter[W, V]) sortBuckets(workers, buf int, bounds []int) {
	buckets := len(bounds) - 1
	job := bucketsJob[W, V]{*s, buf, bounds, (bounds[buckets] - bounds[0]) / min(2*workers, buckets)}
	for i := range buckets {
		if p := job.bucket(i); p.len() > job.maxSerial {
			s.sort(workers, p)
		}
	}
	parallel.For(workers, buckets, job)
}

// A bucketsJob sorts one bucket in each task, and skips those longer than maxSerial.
type bucketsJob[W kernel.Word, V any] struct {
	sorter    radixSorter[W, V]
	buf       int
	bounds    []int
	maxSerial int
}

func (j *bucketsJob[W, V]) bucket(i int) segment {
	return segment{j.bounds[i], j.bounds[i+1], j.buf, true}
}

func (j bucketsJob[W, V]) Run(_, i int) {
	if p := j.bucket(i); p.len() > 0 && p.len() <= j.maxSerial {
		j.sorter.sort(1, p)
	}
}

// copyToOutput copies a sorted segment to the caller's slices, unless it is there already.
func (s *radixSorter[W, V]) copyToOutput(workers int, p segment) {
	if p.buf != callerBuf {
		parallel.For(workers, workers, copyJob[W, V]{*s, p, workers})
	}
}

type copyJob[W kernel.Word, V any] struct {
	sorter  radixSorter[W, V]
	segment segment
	stripes int
}

func (j copyJob[W, V]) Run(_, stripe int) {
	p := j.segment.stripe(stripe, j.stripes)
	copy(j.sorter.values[callerBuf][p.lo:], j.sorter.valuesOf(p))
	if j.sorter.mode != permutation {
		copy(j.sorter.keys[callerBuf][p.lo:], j.sorter.keysOf(p))
	}
}
