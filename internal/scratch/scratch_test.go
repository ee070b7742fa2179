package scratch

import (
	"math"
	"slices"
	"sync"
	"testing"
	"unsafe"
)

var sizes = []int{0, 1, 15, 16, 17, 1000, smallMax / 4, smallMax/4 + 1, hugePage/4 + 3}

func checkShape(t *testing.T, s []float32, n int) {
	t.Helper()
	if len(s) != n || cap(s) != n || n > 0 && uintptr(unsafe.Pointer(&s[0]))%Align != 0 {
		t.Errorf("asked for %d: len %d, cap %d, at %p", n, len(s), cap(s), s)
	}
}

func TestMake(t *testing.T) {
	for _, n := range sizes {
		s := Make[float32](n)
		checkShape(t, s, n)
		if slices.ContainsFunc(s, func(v float32) bool { return v != 0 }) {
			t.Errorf("%d elements are not all zero", n)
		}
	}
}

func TestBlocksAreExclusive(t *testing.T) {
	var wg sync.WaitGroup
	for g := range 8 {
		wg.Go(func() {
			for _, n := range slices.Repeat(sizes, 3) {
				b := Get[float32](n)
				checkShape(t, b.S, n)
				for i := range b.S {
					b.S[i] = float32(g)
				}
				if slices.ContainsFunc(b.S, func(v float32) bool { return v != float32(g) }) {
					t.Errorf("a block of %d is shared", n)
				}
				b.Put()
			}
		})
	}
	wg.Wait()
	Block[int]{}.Put()
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	for _, n := range sizes {
		if got := testing.AllocsPerRun(200, func() { Get[float32](n).Put() }); got != 0 {
			t.Errorf("%d elements: %v allocations", n, got)
		}
	}
}

func TestClasses(t *testing.T) {
	lastIndex, lastCapacity := -1, 0
	for size := 1; size <= smallMax; size++ {
		index, capacity := class(size)
		grew := size > lastCapacity
		if capacity < size || capacity > size+size/8+Align || grew && index != lastIndex+1 || !grew && index != lastIndex {
			t.Fatalf("class(%d) = %d, %d after %d, %d", size, index, capacity, lastIndex, lastCapacity)
		}
		lastIndex, lastCapacity = index, capacity
	}
	if lastIndex != smallClasses-1 {
		t.Errorf("the last small class is %d of %d", lastIndex, smallClasses)
	}
}

func TestLargePoolDropsIdleChunks(t *testing.T) {
	var s largePool
	for size := 100; size < 1000; size += 10 {
		if s.take(size) != nil {
			t.Fatalf("got a chunk for %d bytes", size)
		}
		s.put(&chunk{bytes: make([]byte, size)})
	}
	defer s.timer.Stop()
	if len(s.chunks) != 1 {
		t.Errorf("growing sizes left %d chunks", len(s.chunks))
	}
	s.sweep()
	s.put(s.take(600))
	s.sweep()
	if len(s.chunks) != 1 {
		t.Error("a chunk in use was dropped")
	}
	s.sweep()
	if len(s.chunks) != 0 || s.armed {
		t.Error("an idle chunk was kept")
	}
}

func TestFits(t *testing.T) {
	if !Fits[float64](1<<20) || !Fits[float64](0) {
		t.Errorf("8 MiB do not fit in %d bytes", Limit())
	}
	for _, n := range []int{-1, math.MaxInt, math.MaxInt/4 + 1, int(Limit()/8) + 1} {
		if Fits[float64](n) {
			t.Errorf("%d elements fit", n)
		}
	}
}
