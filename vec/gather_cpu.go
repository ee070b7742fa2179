package vec

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// gatherLen is the most elements in one assembly call, each of which may miss the cache.
const gatherLen = 2 << 10

const (
	shortGatherBytes = 2 << 10 // of an output that skips the call scope
	minGatherWords   = 32      // below which a plain loop ends before the elements' type is known
)

// gatherShortCut gathers a few elements. If there are more, or the arguments might be invalid, it does nothing and
// reports false.
func gatherShortCut[V any](isa machine.ISA, dst, src []V, index []int32) bool {
	if !short(len(index)) || len(dst) != len(index) || len(dst)*mem.SizeOf[V]() > shortGatherBytes ||
		!mem.Apart(dst, src) || !mem.Apart(dst, index) || !allBelow(isa, mem.Cast[uint32](index), len(src)) {
		return false
	}
	if len(index) >= minGatherWords && isWord[V]() {
		gatherWords(isa, dst, src, index, 0)
	} else {
		gatherNaive(dst, src, index)
	}
	return true
}

// allBelow reports whether a block of indices, taken without their signs, are all those of one of n elements.
func allBelow(isa machine.ISA, index []uint32, n int) bool {
	return int64(kernel.GreatestIndex(isa, index)) < min(int64(n), math.MaxInt32+1)
}

// indicesWithin reports whether every index is that of one of n elements.
func indicesWithin(cpu dev.CPU, index []int32, n int) bool {
	workers, tasks := divide(cpu, len(index), len(index), lightGrain)
	greatest := scratch.Get[uint32](tasks)
	defer greatest.Put()
	parallel.For(workers, tasks, indexJob{cpu.ISA, greatest.S, mem.Cast[uint32](index)})
	return allBelow(cpu.ISA, greatest.S, n)
}

// An indexJob finds the greatest index of each task. Without its sign, a negative index is a huge one.
type indexJob struct {
	isa             machine.ISA
	greatest, index []uint32
}

func (j indexJob) Run(_, task int) {
	greatest := uint32(0)
	for lo, hi := parallel.Split(len(j.index), len(j.greatest), task, 1); lo < hi; lo += blockLen {
		greatest = max(greatest, kernel.GreatestIndex(j.isa, j.index[lo:lo+min(blockLen, hi-lo)]))
	}
	j.greatest[task] = greatest
}

func gatherCPU[V any](cpu dev.CPU, dst, src []V, index []int32) {
	size := mem.SizeOf[V]()
	job := gatherJob[V]{isa: cpu.ISA, dst: dst, src: src, index: index, words: isWord[V]()}
	if len(src)*size > machine.Caches().L2 {
		job.prefetch = 1
	}
	const bytesPerUnit = 16 // copying so much costs about as much as fetching one more element
	var workers int
	workers, job.tasks = divide(cpu, len(dst)*(1+size/bytesPerUnit), len(dst), heavyGrain)
	parallel.For(workers, job.tasks, job)
}

type gatherJob[V any] struct {
	isa             machine.ISA
	dst, src        []V
	index           []int32
	tasks, prefetch int
	words           bool
}

func (j gatherJob[V]) Run(_, task int) {
	lo, hi := parallel.Split(len(j.dst), j.tasks, task, 1)
	for lo < hi {
		n := min(gatherLen, hi-lo)
		if dst, index := j.dst[lo:lo+n], j.index[lo:lo+n]; j.words {
			gatherWords(j.isa, dst, j.src, index, j.prefetch)
		} else {
			gatherNaive(dst, j.src, index)
		}
		lo += n
	}
}

// isWord reports whether elements of type V can be moved as integers.
func isWord[V any]() bool {
	var v *V
	size := unsafe.Sizeof(*v)
	return (size == 4 || size == 8) && unsafe.Alignof(*v) == size && !mem.HasPointers(reflect.TypeFor[V]())
}

func gatherWords[V any](isa machine.ISA, dst, src []V, index []int32, prefetch int) {
	if mem.SizeOf[V]() == 4 {
		kernel.Gather(isa, mem.Cast[uint32](dst), mem.Cast[uint32](src), index, prefetch)
	} else {
		kernel.Gather(isa, mem.Cast[uint64](dst), mem.Cast[uint64](src), index, prefetch)
	}
}
