package sort

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// With AVX2 or AVX-512, keys of four or eight bytes that have no values go to the quicksort in
// quick_cpu.go. Everything else is sorted from the most significant digit down:
//
//  1. split_cpu.go moves the keys, in one pass through memory, into buckets that fit a cache.
//     digit_cpu.go picks the digit from a sample, so that skewed keys give even buckets too.
//  2. bucket_cpu.go hands each bucket's keys, or tags that stand for its pairs, to words_cpu.go.
//  3. words_cpu.go uses the quicksort or bins_cpu.go, which scatters them once more, into bins of
//     about a dozen, and sorts several bins at a time in vector registers.

const (
	// workerGrain is the keys that pay for one more worker: about 100 µs.
	workerGrain = 32 << 10

	// maxLeaf keeps an assembly call over a bucket near 100 µs.
	maxLeaf = 128 << 10

	// quickWorkers is the most workers for which the quicksort is faster at any length: a split does
	// half as much work again, and a partition in memory is a tenth of the whole sort.
	quickWorkers = 4
)

func workersFor(limit, n int) int { return parallel.Workers(limit, int64(n), workerGrain) }

// A goal is what a sort must deliver.
type goal int

const (
	sortedKeys  goal = iota // there are no values
	sortedPairs             // keys and values, stably
	permutation             // the values are the keys' indices, and the keys must not change
)

func keysCPU[K Key](cpu dev.CPU, keys []K, o Order) {
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	if len(keys) < 2 || settle(cpu.Workers, keys, o) {
		return
	}
	switch codec := losslessCodec[K](o); {
	case len(keys) <= blindMax, len(keys) <= insertionMax && !partitions(cpu.ISA):
		insertKeys(keys, o)
	case mem.SizeOf[K]() == 4 && prefersQuicksort(cpu, 4*len(keys)):
		quicksortTogether(cpu.ISA, cpu.Workers, mem.Cast[uint32](keys), &codec)
	case mem.SizeOf[K]() == 8 && prefersQuicksort(cpu, 8*len(keys)):
		quicksortTogether(cpu.ISA, cpu.Workers, mem.Cast[uint64](keys), &codec)
	default:
		radixSort(cpu, sortedKeys, keys, make([]none, len(keys)), codec)
	}
}

// prefersQuicksort reports whether partitions beat a split for so many bytes of keys. They take less
// work, but the first few leave most workers idle.
func prefersQuicksort(cpu dev.CPU, bytes int) bool {
	return partitions(cpu.ISA) && (cpu.Workers <= quickWorkers || bytes < streamBytes)
}

func pairsCPU[K Key, V any](cpu dev.CPU, keys []K, values []V, o Order) {
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	switch {
	case len(keys) <= insertionMax:
		insertPairs(keys, values, o)
	case follows(cpu.Workers, keys, trend{order: o}):
	case follows(cpu.Workers, keys, o.opposite(true)):
		reverse(cpu.Workers, keys)
		reverse(cpu.Workers, values)
	default:
		radixSort(cpu, sortedPairs, keys, values, stableCodec[K](o))
	}
}

func argsortCPU[K Key](cpu dev.CPU, perm []int32, keys []K, o Order) {
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	parallel.For(cpu.Workers, cpu.Workers, iotaJob{perm, cpu.Workers})
	switch {
	case len(keys) <= insertionMax:
		var copied [insertionMax]K
		insertPairs(copied[:copy(copied[:], keys)], perm, o)
	case follows(cpu.Workers, keys, trend{order: o}):
	case follows(cpu.Workers, keys, o.opposite(true)):
		reverse(cpu.Workers, perm)
	default:
		radixSort(cpu, permutation, keys, perm, stableCodec[K](o))
	}
}

type iotaJob struct {
	perm    []int32
	stripes int
}

func (j iotaJob) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.perm), j.stripes, stripe, 1)
	for i := range j.perm[lo:hi] {
		j.perm[lo+i] = int32(lo + i)
	}
}

// radixSort forgets all about K but its size and its codec.
func radixSort[K Key, V any](cpu dev.CPU, g goal, keys []K, values []V, codec kernel.Codec) {
	switch mem.SizeOf[K]() {
	case 1:
		runSorter(cpu, g, mem.Cast[uint8](keys), values, codec)
	case 2:
		runSorter(cpu, g, mem.Cast[uint16](keys), values, codec)
	case 4:
		runSorter(cpu, g, mem.Cast[uint32](keys), values, codec)
	default:
		runSorter(cpu, g, mem.Cast[uint64](keys), values, codec)
	}
}

// A sorter moves pairs back and forth between two sides: the caller's slices and spare ones.
type sorter[W kernel.Word, V any] struct {
	isa    machine.ISA
	goal   goal
	codec  kernel.Codec
	keys   [2][]W
	values [2][]V
}

// The sides.
const (
	home = iota
	away
)

// A part is a range that holds the right pairs, but is yet to be sorted and to reach home.
type part struct {
	lo, hi int
	side   int
	nested bool // it comes from a split
}

func (p part) len() int { return p.hi - p.lo }

// stripe returns one of n even shares of p.
func (p part) stripe(i, n int) part {
	lo, hi := parallel.Split(p.len(), n, i, kernel.MinVector)
	p.lo, p.hi = p.lo+lo, p.lo+hi
	return p
}

func runSorter[W kernel.Word, V any](cpu dev.CPU, g goal, keys []W, values []V, codec kernel.Codec) {
	s := sorter[W, V]{isa: cpu.ISA, goal: g, codec: codec, keys: [2][]W{keys}, values: [2][]V{values, values}}
	all := part{hi: len(keys)}
	switch {
	case s.goal == sortedKeys && kernel.Bits[W]() < 32 && len(keys) >= 1<<kernel.Bits[W]()/8:
		s.countingSort(cpu.Workers, all, digit[W]{last: ^W(0)})
		return
	case s.goal == sortedKeys && s.isLeaf(cpu.Workers, all):
		s.sortLeaf(all)
		return
	}
	spareKeys, spareValues := scratch.Get[W](len(keys)), borrow[V](len(values))
	defer spareKeys.Put()
	defer spareValues.put()
	s.keys[away], s.values[away] = spareKeys.S, spareValues.s
	s.sort(cpu.Workers, all)
}

// keysOf returns the keys of a part. For a permutation, those of every bucket stay away from home.
func (s *sorter[W, V]) keysOf(p part) []W {
	if s.goal == permutation && p.nested {
		p.side = away
	}
	return s.keys[p.side][p.lo:p.hi]
}

func (s *sorter[W, V]) valuesOf(p part) []V { return s.values[p.side][p.lo:p.hi] }

// cachedWords returns the most words that fit a core's cache along with a copy.
func cachedWords[W kernel.Word]() int { return min(machine.Caches().L2/(2*mem.SizeOf[W]()), maxLeaf) }

// leafLimit returns the most keys that need no split.
func (s *sorter[W, V]) leafLimit() int {
	if s.goal != sortedKeys {
		return min(cachedWords[W](), maxTags)
	}
	return cachedWords[W]()
}

// isLeaf reports whether p needs no split, either for the cache or for the workers.
func (s *sorter[W, V]) isLeaf(workers int, p part) bool {
	return workers == 1 && p.len() <= s.leafLimit()
}

func (s *sorter[W, V]) sort(workers int, p part) {
	workers = workersFor(workers, p.len())
	if s.isLeaf(workers, p) {
		s.sortLeaf(p)
		return
	}
	switch d, exact := s.chooseDigit(workers, p); {
	case exact && d.last == 0:
		s.moveHome(workers, p)
	case exact && d.shift == 0 && s.goal == sortedKeys:
		s.countingSort(workers, p, d)
	default:
		bounds := scratch.Get[int](2*s.bucketsFor(workers, p) + 2)
		defer bounds.Put()
		s.sortBuckets(workers, 1-p.side, s.split(workers, p, d, bounds.S))
	}
}

// sortBuckets gives each bucket to one worker, but for those so large that all must share them.
func (s *sorter[W, V]) sortBuckets(workers, side int, bounds []int) {
	buckets := len(bounds) - 1
	job := bucketsJob[W, V]{*s, side, bounds, (bounds[buckets] - bounds[0]) / min(2*workers, buckets)}
	for i := range buckets {
		if p := job.bucket(i); p.len() > job.fairShare {
			s.sort(workers, p)
		}
	}
	parallel.For(workers, buckets, job)
}

type bucketsJob[W kernel.Word, V any] struct {
	sorter[W, V]
	side      int
	bounds    []int
	fairShare int
}

func (j *bucketsJob[W, V]) bucket(i int) part { return part{j.bounds[i], j.bounds[i+1], j.side, true} }

func (j bucketsJob[W, V]) Run(_, i int) {
	if p := j.bucket(i); p.len() > 0 && p.len() <= j.fairShare {
		j.sort(1, p)
	}
}

// moveHome finishes a part that is in order.
func (s *sorter[W, V]) moveHome(workers int, p part) {
	if p.side != home {
		parallel.For(workers, workers, homeJob[W, V]{*s, p, workers})
	}
}

type homeJob[W kernel.Word, V any] struct {
	sorter[W, V]
	part    part
	stripes int
}

func (j homeJob[W, V]) Run(_, stripe int) {
	p := j.part.stripe(stripe, j.stripes)
	copy(j.values[home][p.lo:], j.valuesOf(p))
	if j.goal != permutation {
		copy(j.keys[home][p.lo:], j.keysOf(p))
	}
}
