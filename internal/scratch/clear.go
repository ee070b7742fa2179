package scratch

import "unsafe"

// clearChunk is a number of bytes that clear zeroes in well under 100 µs.
const clearChunk = 256 << 10

// Clear is clear for a slice that may be long. Go cannot preempt the built-in, so the collector would wait for all of it.
func Clear[T any](s []T) {
	step := clearChunk/max(int(unsafe.Sizeof(s[0])), 1) + 1
	for ; len(s) > step; s = s[step:] {
		clearPart(s[:step])
	}
	clear(s)
}

// clearPart is not inlined, because a function's entry is a preemption point.
//
//go:noinline
func clearPart[T any](s []T) { clear(s) }
