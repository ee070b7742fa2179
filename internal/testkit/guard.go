package testkit

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/mem"
)

// A Placement is a place for a kernel's data that brings out one kind of fault.
type Placement int

// The placements. The guards are pages that crash the test when they are touched; systems
// other than Unix have none.
const (
	BeforeGuard Placement = iota // host memory that ends at a guard
	AfterGuard                   // host memory that begins at one
	Resident                     // the backend's own memory
	Misaligned                   // the same, as a slice that starts at element 1
)

// Placements lists every Placement.
var Placements = []Placement{BeforeGuard, AfterGuard, Resident, Misaligned}

func (p Placement) String() string {
	return [...]string{"before a guard", "after a guard", "resident", "misaligned"}[p]
}

// Place returns a buffer for b that holds a copy of s and lasts until the test ends.
func Place[T any](tb testing.TB, b *backend.Backend, p Placement, s []T) backend.Buffer[T] {
	switch p {
	case BeforeGuard:
		return backend.Wrap(Guard(tb, s))
	case AfterGuard:
		return backend.Wrap(GuardStart(tb, s))
	case Resident:
		return Upload(tb, b, s)
	case Misaligned:
		return Upload(tb, b, append(make([]T, 1), s...)).Slice(1, 1+len(s))
	}
	panic(fmt.Sprint("testkit: no placement ", int(p)))
}

// Guard returns a copy of s that ends where an unreadable page begins. It lasts until the test
// ends. T must hold no pointers.
func Guard[T any](tb testing.TB, s []T) []T {
	size := len(mem.Cast[byte](s))
	pages := guardedPages(tb, size)
	return copyTo(pages[len(pages)-size:], s)
}

// GuardStart is like [Guard], but the copy begins where an unreadable page ends.
func GuardStart[T any](tb testing.TB, s []T) []T {
	return copyTo(guardedPages(tb, len(mem.Cast[byte](s))), s)
}

func copyTo[T any](memory []byte, s []T) []T {
	if len(s) == 0 {
		return nil
	}
	copy(memory, mem.Cast[byte](s))
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(s))
}
