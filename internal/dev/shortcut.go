package dev

import (
	"unsafe"

	"github.com/throughput/throughput/internal/machine"
)

// shortBytes is the size up to which opening a call is a noticeable part of streaming through a vector.
const shortBytes = 32 << 10

// ShortCut reports whether a call on two vectors may skip its scope, and run on one worker with the returned
// instruction set. That needs an open CPU backend and short wrapped slices of one length that lie apart, so that
// the scope would have nothing to refuse or to do.
func ShortCut[T any](h *Handle, x, y Span[T]) (machine.ISA, bool) {
	if h == nil {
		if h = defaultHandle.Load(); h == nil {
			return 0, false
		}
	}
	size := uintptr(x.len) * unsafe.Sizeof(*x.host)
	gap := uintptr(unsafe.Pointer(x.host)) - uintptr(unsafe.Pointer(y.host))
	plain := x.owner == nil && y.owner == nil && x.len == y.len && size <= shortBytes && min(gap, -gap) >= size
	return h.cpu.ISA, plain && h.kind == Tuned && !h.closed.Load()
}

// Wrapped returns the slice that a span which [ShortCut] accepted wraps.
func (s Span[T]) Wrapped() []T { return unsafe.Slice(s.host, s.len) }
