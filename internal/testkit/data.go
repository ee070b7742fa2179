package testkit

import (
	"bytes"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/mem"
)

// Float is the set of floating-point types.
type Float interface{ ~float32 | ~float64 }

// Rand returns a generator seeded by the test's name, so that a failure repeats.
func Rand(tb testing.TB) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(tb.Name()))
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

// Memo returns a function that calls f once for each key, so that an oracle's work serves every backend. Its callers share
// the results, and must not change them.
func Memo[K comparable, V any](f func(K) V) func(K) V {
	var mutex sync.Mutex
	known := map[K]V{}
	return func(key K) V {
		mutex.Lock()
		defer mutex.Unlock()
		value, ok := known[key]
		if !ok {
			value = f(key)
			known[key] = value
		}
		return value
	}
}

// Uniform returns n random numbers between -1 and 1.
func Uniform[T Float](r *rand.Rand, n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(2*r.Float64() - 1)
	}
	return s
}

// Repeat returns n copies of x, which last until the test ends. It is for slices of many megabytes.
func Repeat[T Float](tb testing.TB, x T, n int) []T {
	s := mem.Cast[T](Zeros(tb, n*mem.SizeOf[T]()))
	s[0] = x
	for done := 1; done < n; done *= 2 {
		copy(s[done:], s[:done])
	}
	return s
}

// Epsilon returns the distance from 1 to the next number of type T.
func Epsilon[T Float]() float64 {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Upload copies s to a buffer on b that lasts until the test ends.
func Upload[T any](tb testing.TB, b *backend.Backend, s []T) backend.Buffer[T] {
	buffer, err := backend.Upload(b, s)
	Check(tb, err)
	tb.Cleanup(func() { Check(tb, buffer.Close()) })
	return buffer
}

// Download returns a copy of the buffer's contents.
func Download[T any](tb testing.TB, buffer backend.Buffer[T]) []T {
	s := make([]T, buffer.Len())
	Check(tb, buffer.CopyTo(s))
	return s
}

// FirstDifference returns the first index at which a and b differ in their bits, or -1 if there
// is none. Unlike ==, it tells -0 from 0 and finds a NaN equal to itself. T must have no padding.
func FirstDifference[T any](a, b []T) int {
	if bytes.Equal(mem.Cast[byte](a), mem.Cast[byte](b)) {
		return -1
	}
	shorter := min(len(a), len(b))
	for i := range shorter {
		if !bytes.Equal(mem.Cast[byte](a[i:i+1]), mem.Cast[byte](b[i:i+1])) {
			return i
		}
	}
	return shorter
}
