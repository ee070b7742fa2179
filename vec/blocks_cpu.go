package vec

import (
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file has what the CPU's drivers share. Each cuts its rows or elements into tasks for the workers, and a task
// into blocks for the assembly. No result depends on where those cuts fall.

const (
	// blockLen is the most elements in one assembly call. A longer row is reduced in parts of this length.
	blockLen = 4 << 10

	// These are the numbers of elements that justify one more worker: for work that costs no more than its loads and
	// stores, and for work that evaluates a polynomial.
	lightGrain, heavyGrain = 32 << 10, 8 << 10

	// taskLen is about the number of elements that stay in one core's cache between calls. Tasks are no smaller,
	// because a worker that stole one would have to move its elements to its own cache.
	taskLen = 128 << 10
)

// divide returns the workers and tasks for n elements that can be cut into at most so many parts.
func divide(cpu dev.CPU, n, parts int, grain int64) (workers, tasks int) {
	workers = parallel.Workers(min(cpu.Workers, parts), int64(n), grain)
	return workers, min(max(workers, n/taskLen/workers*workers), parts)
}

// toLineEnd returns the number of elements from the start of s to the next multiple of a cache line.
func toLineEnd[T Float](s []T) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(s))) % scratch.Align / unsafe.Sizeof(s[0]))
}

// bypassesCache reports whether dst should be written with streaming stores. An ordinary store first reads its line,
// which is wasted if the line is evicted before its next use.
func bypassesCache[T Float](isa machine.ISA, dst, x []T) bool {
	return len(dst) > streamingBytes()/mem.SizeOf[T]() && (isa == machine.AVX2 || isa == machine.AVX512) && !mem.SameStart(dst, x)
}

// streamingBytes is the size of an output that does not stay in the cache beside its input. A very large cache is
// shared among more cores than a process usually has.
var streamingBytes = func() int { return min(machine.Caches().L3/2, 32<<20) }

// An elementwise is the part of a job that cuts an output whose elements are independent.
type elementwise[T Float] struct {
	isa            machine.ISA
	workers, tasks int
	streaming      bool
	dst            []T
}

func newElementwise[T Float](cpu dev.CPU, dst []T, streaming bool, grain int64) elementwise[T] {
	workers, tasks := divide(cpu, len(dst), len(dst), grain)
	return elementwise[T]{cpu.ISA, workers, tasks, streaming, dst}
}

// eachBlock calls fill for the blocks of a task, with the position of each. All but the first start on a cache line.
func (e *elementwise[T]) eachBlock(task int, fill func(block []T, at int)) {
	lo, hi := parallel.Split(len(e.dst), e.tasks, task, scratch.Align)
	for n := toLineEnd(e.dst[lo:]); lo < hi; lo, n = lo+n, blockLen {
		if n = min(n, hi-lo); n > 0 {
			fill(e.dst[lo:lo+n], lo)
		}
	}
	if e.streaming {
		kernel.Fence(e.isa)
	}
}

// streams returns the assembly's streaming argument for a part of the output.
func (e *elementwise[T]) streams(part []T) int {
	if e.streaming && toLineEnd(part) == 0 {
		return 1
	}
	return 0
}
