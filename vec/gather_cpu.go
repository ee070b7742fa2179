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

// indicesWithin reports whether every index is that of one of n elements.
func indicesWithin(cpu dev.CPU, index []int32, n int) bool {
	workers, tasks := divide(cpu, len(index), len(index), lightGrain)
	greatest := scratch.Get[uint32](tasks)
	defer greatest.Put()
	parallel.For(workers, tasks, indexJob{cpu.ISA, greatest.S, mem.Cast[uint32](index)})
	return int64(kernel.GreatestIndex(cpu.ISA, greatest.S)) < min(int64(n), math.MaxInt32+1)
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
	job := gatherJob[V]{isa: cpu.ISA, dst: dst, src: src, index: index}
	job.words = (size == 4 || size == 8) && int(unsafe.Alignof(dst[0])) == size && !mem.HasPointers(reflect.TypeFor[V]())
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
	words           bool // the elements can be moved as integers
}

func (j gatherJob[V]) Run(_, task int) {
	lo, hi := parallel.Split(len(j.dst), j.tasks, task, 1)
	for lo < hi {
		n := min(gatherLen, hi-lo)
		switch dst, index := j.dst[lo:lo+n], j.index[lo:lo+n]; {
		case j.words && mem.SizeOf[V]() == 4:
			kernel.Gather(j.isa, mem.Cast[uint32](dst), mem.Cast[uint32](j.src), index, j.prefetch)
		case j.words:
			kernel.Gather(j.isa, mem.Cast[uint64](dst), mem.Cast[uint64](j.src), index, j.prefetch)
		default:
			gatherNaive(dst, j.src, index)
		}
		lo += n
	}
}
