package vec

import (
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A writer fills one task's part of an output in order, block by block. For streaming stores, each block is made in a
// buffer that stays in the cache, and leaves it in whole cache lines.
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
