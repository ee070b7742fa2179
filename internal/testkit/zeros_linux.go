package testkit

import (
	"testing"

	"golang.org/x/sys/unix"
)

// Zeros returns n bytes that last until the test ends, and take no memory until they are written. The built-in make
// cannot promise that: it clears the whole slice if the heap has used any part of it before.
func Zeros(tb testing.TB, n int) []byte {
	zeros, err := unix.Mmap(-1, 0, n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	Check(tb, err)
	tb.Cleanup(func() { Check(tb, unix.Munmap(zeros)) })
	_ = unix.Madvise(zeros, unix.MADV_HUGEPAGE) // a hint, which saves a fault for each small page
	return zeros
}
