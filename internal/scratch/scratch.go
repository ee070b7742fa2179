// Package scratch provides aligned working memory: pooled for the length of a call, or made for an object's life.
//
// Element types must hold no pointers, since the collector does not scan this memory.
package scratch

import (
	"math"
	"math/bits"
	"os"
	"sync"
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
)

const (
	// Align is the alignment of every slice from this package: a cache line, and an AVX-512 vector.
	Align = 64

	hugePage  = 2 << 20   // on amd64, and on arm64 with 4 KiB pages
	smallMax  = 256 << 10 // up to this size blocks are cached per core; beyond it, an idle one on every core costs too much
	classBits = 3         // eight size classes for each power of two waste at most an eighth
)

// A Block is pooled memory. Put it back exactly once, and do not use S afterwards.
type Block[T any] struct {
	S     []T
	chunk *chunk
}

type chunk struct {
	bytes []byte
	stale bool // idle in the largePool since before the last sweep
}

var small [smallClasses]sync.Pool

// smallClasses counts the classes up to smallMax, which is Align << 12.
const smallClasses = (12 - classBits + 1) << classBits

// Get returns n elements with arbitrary contents. It allocates only when the pool has nothing suitable.
// It panics with a [Shortage] if the process cannot have them.
func Get[T any](n int) Block[T] {
	size := sizeOf[T](n)
	if size == 0 {
		return Block[T]{S: make([]T, n)}
	}
	c := getChunk(size)
	return Block[T]{S: mem.Cast[T](c.bytes)[:n:n], chunk: c}
}

// Put returns the block to the pool. It does nothing for the zero Block.
func (b Block[T]) Put() {
	if b.chunk != nil {
		putChunk(b.chunk)
	}
}

// Make returns n zeroed elements that the collector frees. It panics like [Get].
func Make[T any](n int) []T {
	size := sizeOf[T](n)
	if size == 0 {
		return make([]T, n)
	}
	if size < checkFrom && !mayAllocate(size) {
		panic(Shortage(size))
	}
	return mem.Cast[T](allocate(size))[:n:n]
}

// Slice is the built-in make, for any element type, but panics like [Get] where that would end the process.
func Slice[T any](n int) []T {
	if size := sizeOf[T](n); !mayAllocate(size) {
		panic(Shortage(size))
	}
	return make([]T, n)
}

// Append is the built-in append, but panics like [Get] where that would end the process.
func Append[T any](s []T, more ...T) []T {
	if len(s)+len(more) > cap(s) {
		s = append(Slice[T](len(s) + len(s)/2 + len(more))[:0], s...)
	}
	return append(s, more...)
}

// Clone is [Slice] with a copy of s.
func Clone[T any](s []T) []T { return append(Slice[T](len(s))[:0], s...) }

func sizeOf[T any](n int) int {
	size, ok := byteCount[T](n)
	if n < 0 {
		panic("scratch: negative size")
	} else if !ok {
		panic(Shortage(float64(n) * float64(unsafe.Sizeof(*new(T)))))
	}
	return size
}

// byteCount returns the size of n elements, and reports whether it can be rounded up and aligned without overflow.
func byteCount[T any](n int) (int, bool) {
	var elem T
	hi, size := bits.Mul(uint(n), uint(unsafe.Sizeof(elem)))
	return int(size), n >= 0 && hi == 0 && size <= math.MaxInt/8*7
}

// class returns the index and the capacity of the smallest size class that holds size bytes.
func class(size int) (index, capacity int) {
	lines := uint(size-1) / Align
	shift := max(bits.Len(lines)-classBits-1, 0)
	step := int(lines >> shift)
	return shift<<classBits + step, (step + 1) << shift * Align
}

func getChunk(size int) *chunk {
	index, capacity := class(size)
	var c *chunk
	if capacity <= smallMax {
		c, _ = small[index].Get().(*chunk)
	} else {
		c = large.take(capacity)
	}
	if c == nil {
		c = &chunk{bytes: allocate(capacity)}
	}
	return c
}

func putChunk(c *chunk) {
	if len(c.bytes) > smallMax {
		large.put(c)
		return
	}
	index, _ := class(len(c.bytes))
	small[index].Put(c)
}

// allocate returns zeroed, aligned memory.
func allocate(size int) []byte {
	if size >= checkFrom && !available(size) {
		panic(Shortage(size))
	}
	if size < hugePage || !hugePages {
		return aligned(size, Align)
	}
	// Only whole, aligned huge pages count. The padding is never touched, so it costs no memory.
	b := aligned(size, hugePage)
	adviseHuge(b[:size&^(os.Getpagesize()-1)])
	return b
}

func aligned(size, align int) []byte {
	padding := align - 1
	if size >= checkFrom && int64(size) > largest.Load() {
		largest.Store(int64(size))
		if size >= headroomFrom && !canMap(size+min(size+heapSlack, math.MaxInt-size)) {
			padding += headroom
		}
	}
	b := make([]byte, size+padding)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) & uintptr(align-1))
	return b[skip : skip+size : skip+size]
}
