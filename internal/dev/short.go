package dev

import "github.com/throughput/throughput/internal/machine"

// ShortCall lets a kernel skip the call scope, in about a nanosecond. It reports whether h, or the default backend
// if h is nil, is an open CPU backend, and returns its instruction set. The kernel may then run on one worker,
// provided that it has checked what the scope would: its arguments are slices, or [Span.Wrapped] ones, their sizes
// are right, and [mem.Apart] holds between each output and the rest. In any other case it opens the scope, which
// reports the error.
//
// It is generic for the reason that [Begin] is.
func ShortCall[H *Handle](h H) (machine.ISA, bool) {
	handle := (*Handle)(h)
	if handle == nil {
		if handle = defaultHandle.Load(); handle == nil {
			return 0, false
		}
	}
	return handle.cpu.ISA, handle.kind == Tuned && !handle.closed.Load()
}
