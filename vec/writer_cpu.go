package vec

import (
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A writer fills one task's part of an output in order, block by block. For streaming stores, each block is made in a
// buffer that stays in the cache, and leaves it in whole cache lines while the next is made in a second buffer.
type writer[T Float] struct {
	isa            machine.ISA
	dst            []T              // what is not yet written
	memory         scratch.Block[T] // empty for ordinary stores
	current, spare []T              // its halves
	lo, hi         int              // current[lo:hi] waits to be written; it has the same place in its cache line as dst
}

// pendingLines are whole cache lines of finished output. The assembly that makes the next block copies them.
type pendingLines[T Float] struct{ to, from []T }

// part returns those of the lines that go with block i of a long row.
func (p pendingLines[T]) part(i int) pendingLines[T] {
	if i*blockLen >= len(p.to) {
		return pendingLines[T]{}
	}
	return pendingLines[T]{part(p.to, i), part(p.from, i)}
}

// newWriter returns a writer for blocks of at most maxBlock elements.
func newWriter[T Float](isa machine.ISA, dst []T, streaming bool, maxBlock int) writer[T] {
	w := writer[T]{isa: isa, dst: dst}
	if streaming {
		line := scratch.Align / mem.SizeOf[T]()
		half := (mem.CeilDiv(maxBlock, line) + 1) * line
		w.memory = scratch.Get[T](2 * half)
		w.current, w.spare = w.memory.S[:half], w.memory.S[half:]
		w.lo = (line - toLineEnd(dst)) % line
		w.hi = w.lo
	}
	return w
}

// next returns the place for the next n elements, and the lines that the caller must copy before it calls again.
func (w *writer[T]) next(n int) (block []T, pending pendingLines[T]) {
	if w.current == nil {
		block, w.dst = w.dst[:n], w.dst[n:]
		return block, pending
	}
	line := scratch.Align / mem.SizeOf[T]()
	if end := w.hi &^ (line - 1); end > 0 {
		if w.lo > 0 { // the first line is shared with another task
			w.dst = w.dst[copy(w.dst, w.current[w.lo:line]):]
			w.lo = line
		}
		pending = pendingLines[T]{w.dst[:end-w.lo], w.current[w.lo:end]}
		w.dst = w.dst[end-w.lo:]
		w.lo, w.hi = 0, copy(w.spare, w.current[end:w.hi])
		w.current, w.spare = w.spare, w.current
	}
	w.hi += n
	return w.current[w.hi-n : w.hi], pending
}

// finish writes what is left.
func (w *writer[T]) finish() {
	if w.current != nil {
		_, pending := w.next(0)
		kernel.Stream(w.isa, pending.to, pending.from)
		copy(w.dst, w.current[w.lo:w.hi])
		kernel.Fence(w.isa)
		w.memory.Put()
	}
}
