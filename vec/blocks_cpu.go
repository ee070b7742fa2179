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

	// stagedBytes is the size of a block that goes through a writer's buffer. A small one lets the processor overlap
	// its stores with the loads of the next.
	stagedBytes = 1 << 10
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

// A writer fills one task's part of an output in order, block by block. For streaming stores, each block is made in a
// buffer that stays in the L1 cache, and leaves it in whole cache lines.
type writer[T Float] struct {
	isa    machine.ISA
	dst    []T              // what is not yet written
	buffer scratch.Block[T] // empty for ordinary stores
	lo, hi int              // buffer[lo:hi] waits to be written; it has the same place in its cache line as dst
}

// newWriter returns a writer for blocks of at most maxBlock elements.
func newWriter[T Float](isa machine.ISA, dst []T, streaming bool, maxBlock int) writer[T] {
	w := writer[T]{isa: isa, dst: dst}
	if streaming {
		line := scratch.Align / mem.SizeOf[T]()
		w.buffer = scratch.Get[T](maxBlock + line)
		w.lo = (line - toLineEnd(dst)) % line
		w.hi = w.lo
	}
	return w
}

// next returns the place for the next n elements. It is valid until the next call.
func (w *writer[T]) next(n int) []T {
	if w.buffer.S == nil {
		block := w.dst[:n]
		w.dst = w.dst[n:]
		return block
	}
	w.writeLines()
	w.hi += n
	return w.buffer.S[w.hi-n : w.hi]
}

func (w *writer[T]) writeLines() {
	line, buffer := scratch.Align/mem.SizeOf[T](), w.buffer.S
	end := w.hi &^ (line - 1)
	if end == 0 {
		return
	}
	if w.lo > 0 { // the first line is shared with another task
		w.dst = w.dst[copy(w.dst, buffer[w.lo:line]):]
		w.lo = line
	}
	kernel.Stream(w.isa, mem.Cast[uint32](w.dst[:end-w.lo]), mem.Cast[uint32](buffer[w.lo:end]))
	w.dst = w.dst[end-w.lo:]
	w.lo, w.hi = 0, copy(buffer, buffer[end:w.hi])
}

// finish writes what is left.
func (w *writer[T]) finish() {
	if w.buffer.S != nil {
		w.writeLines()
		copy(w.dst, w.buffer.S[w.lo:w.hi])
		kernel.Fence(w.isa)
		w.buffer.Put()
	}
}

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
	size := blockLen
	if e.streaming {
		size = stagedBytes / mem.SizeOf[T]()
	}
	w := newWriter(e.isa, e.dst[lo:hi], e.streaming, size)
	for n := toLineEnd(e.dst[lo:]); lo < hi; lo, n = lo+n, size {
		if n = min(n, hi-lo); n > 0 {
			fill(w.next(n), lo)
		}
	}
	w.finish()
}
