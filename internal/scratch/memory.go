package scratch

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Fits reports whether n elements are within [Limit], and the system would now give the process that much more.
// Go cannot recover from a failed allocation, so callers ask first and return ErrOutOfMemory.
func Fits[T any](n int) bool {
	size, ok := byteCount[T](n)
	return ok && (size >= checkFrom && large.holds(size) || mayAllocate(size))
}

const (
	// checkFrom is the size from which asking the system for memory costs little beside zeroing it.
	checkFrom = 1 << 20

	// Smaller long-lived allocations are checked each time that they have added up to checkEvery bytes.
	checkEvery = 16 << 20

	// heapSlack is what the heap may reserve beyond an allocation: it grows by aligned arenas of 64 MiB.
	heapSlack = 3 << 26

	// headroom is added to the largest allocation so far, if that is over headroomFrom and a second one would not
	// fit. It is never touched. Once the block is freed, another of its size then fits there even if a few small
	// objects have been allocated in that space.
	headroom, headroomFrom = 32 << 20, 128 << 20
)

// largest is the size of the largest allocation so far.
var largest atomic.Int64

// unchecked is the total size of the small allocations since the system was last asked.
var unchecked atomic.Int64

// mayAllocate reports whether a possibly long-lived allocation can go ahead.
func mayAllocate(size int) bool {
	if size < checkFrom && unchecked.Add(int64(size)) < checkEvery {
		return true
	}
	ok := available(size)
	if ok {
		unchecked.Store(0)
	}
	return ok
}

func available(size int) bool {
	if int64(size) > Limit() {
		return false
	}
	if canMap(size + min(size/128+heapSlack, math.MaxInt-size)) {
		return true
	}
	// The heap never returns addresses to the system, but it reuses those of a block that has been freed.
	if int64(size) > max(largest.Load(), checkFrom) {
		return false
	}
	large.empty()
	debug.FreeOSMemory() // and not just a collection, after which the runtime's scavenger would hold parts of the block
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapIdle >= uint64(size)+headroom/2
}

// A Shortage is the panic of [Get] and [Make] for so many bytes that the process cannot have. The call scope turns it
// into an error.
type Shortage float64

func (s Shortage) Error() string {
	return fmt.Sprintf("%.0f bytes of working memory are more than this process can have", float64(s))
}

// FitsBytes is [Fits] for a size that an int may not hold.
func FitsBytes(size int64) bool { return size <= math.MaxInt && Fits[byte](int(size)) }

// Limit returns the bytes of memory that this process could have: the machine's, its container's if that is less,
// and no more than an int can count.
func Limit() int64 { return limit() }

// unknownMemory is the limit where the system reports none. It refuses only absurd sizes.
const unknownMemory = 1 << 40

var limit = sync.OnceValue(func() int64 {
	return int64(min(systemMemory(), math.MaxInt))
})
