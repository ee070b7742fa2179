package sort

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// This file chooses the algorithm for a sort on the CPU. Most algorithms work on words: a word is a key encoded as
// an unsigned integer of the same size and order (key.go). A stripe is one worker's contiguous share of an array.
//
//   - A few keys get an insertion sort (insertion_cpu.go) or one sorting network (short_cpu.go).
//   - Keys that are already in order, or in reverse, are found by one scan (presorted_cpu.go).
//   - If few keys are out of order, only those are sorted, and then merged with the rest (nearly_cpu.go).
//   - With AVX2 or AVX-512, keys of four or eight bytes without values get a vectorised quicksort (quick_cpu.go),
//     unless many workers share a large input.
//   - Everything else gets a most-significant-digit (MSD) radix sort (radix_cpu.go).

const (
	// workerGrain is the number of keys, about 100 µs of work, that justifies one more worker.
	workerGrain = 32 << 10

	// maxLeaf is the most keys in one assembly call. Such a call cannot be preempted, and this keeps it near 100 µs.
	maxLeaf = 128 << 10

	// maxQuicksortWorkers is the most workers with which the quicksort beats the radix sort at every length. The
	// radix sort does 1.5 times the work, but the quicksort's first partition is serial and a tenth of its total.
	maxQuicksortWorkers = 4
)

func workersFor(limit, n int) int { return parallel.Workers(limit, int64(n), workerGrain) }

// A sortMode says which outputs a sort must produce.
type sortMode int

const (
	keysOnly      sortMode = iota // there are no values
	keysAndValues                 // keys and values, stably
	permutation                   // the values are the keys' indices, and the keys must not change
)

func keysCPU[K Key](cpu dev.CPU, keys []K, o Order) {
	if len(keys) <= shortLen {
		sortShort(cpu.ISA, keys, o)
		return
	}
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	if sortIfPresorted(cpu.Workers, keys, o) {
		return
	}
	// Many workers beat the serial scan. But it orders NaNs and zeros in its own way, which must not depend on their number.
	scans := (len(keys) >= alwaysScanned || mayBePresorted(keys)) && (cpu.Workers <= maxQuicksortWorkers || isFloat[K]())
	if !scans || !sortIfNearlySorted(cpu, keys, o) {
		sortUnordered(cpu, keys, o)
	}
}

func sortUnordered[K Key](cpu dev.CPU, keys []K, o Order) {
	switch codec := losslessCodec[K](o); {
	case len(keys) <= insertionMax:
		insertKeys(keys, o)
	case mem.SizeOf[K]() == 4 && prefersQuicksort[K](cpu, len(keys)):
		parallelQuicksort(cpu.ISA, cpu.Workers, mem.Cast[uint32](keys), &codec)
	case mem.SizeOf[K]() == 8 && prefersQuicksort[K](cpu, len(keys)):
		parallelQuicksort(cpu.ISA, cpu.Workers, mem.Cast[uint64](keys), &codec)
	default:
		radixSort(cpu, keysOnly, keys, make([]none, len(keys)), codec)
	}
}

// prefersQuicksort reports whether the quicksort beats the radix sort for n keys. It does less work,
// but its first few partitions leave most workers idle.
func prefersQuicksort[K Key](cpu dev.CPU, n int) bool {
	size := mem.SizeOf[K]()
	longest := streamBytes / size
	switch {
	case cpu.ISA != machine.AVX512:
	case size == 4: // it is about level on uniform bits, and twice as fast on skewed keys
		longest = 8 << 20
	case isFloat[K](): // their exponents are nearly always skewed
		longest = 2 << 20
	}
	return hasQuicksort(cpu.ISA, n*size) && (cpu.Workers <= maxQuicksortWorkers || n < longest)
}

func pairsCPU[K Key, V any](cpu dev.CPU, keys []K, values []V, o Order) {
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	switch {
	case len(keys) <= insertionMax:
		insertPairs(keys, values, o)
	case isOrdered(cpu.Workers, keys, ordering{order: o}):
	case isOrdered(cpu.Workers, keys, o.opposite(true)):
		reverse(cpu.Workers, keys)
		reverse(cpu.Workers, values)
	default:
		radixSort(cpu, keysAndValues, keys, values, stableCodec[K](o))
	}
}

func argsortCPU[K Key](cpu dev.CPU, perm []int32, keys []K, o Order) {
	if len(keys) <= insertionMax {
		insertPositions(perm, keys, o)
		return
	}
	cpu.Workers = workersFor(cpu.Workers, len(keys))
	parallel.For(cpu.Workers, cpu.Workers, iotaJob{perm, cpu.Workers})
	switch {
	case isOrdered(cpu.Workers, keys, ordering{order: o}):
	case isOrdered(cpu.Workers, keys, o.opposite(true)):
		reverse(cpu.Workers, perm)
	default:
		radixSort(cpu, permutation, keys, perm, stableCodec[K](o))
	}
}

// An iotaJob sets perm[i] to i.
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
