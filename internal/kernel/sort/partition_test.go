package sort

import (
	"cmp"
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/testkit"
)

// Package sort gives NEON's routines only short inputs, so the rest of their contracts is tested here.
func TestPartitionAndSortShort(t *testing.T) {
	for _, isa := range machine.Available() {
		t.Run(isa.String(), func(t *testing.T) {
			checkPartition[uint32](t, isa)
			checkPartition[uint64](t, isa)
			checkSortShort[uint32](t, isa)
			checkSortShort[uint64](t, isa)
			checkSortShortFloats[uint32](t, isa, 0xff<<23)
			checkSortShortFloats[uint64](t, isa, 0x7ff<<52)
		})
	}
}

// randomWords returns words from the whole range, with some repeated and some at its ends.
func randomWords[W ~uint32 | ~uint64](next func() uint64, n int) []W {
	words := make([]W, n)
	for i := range words {
		words[i] = []W{W(next()), W(next()), words[i/2], ^W(0)}[next()%4]
	}
	return words
}

func sorted[W Word](words ...[]W) []W { return slices.Sorted(slices.Values(slices.Concat(words...))) }

func checkPartition[W ~uint32 | ~uint64](t *testing.T, isa machine.ISA) {
	random := testkit.Rand(t)
	check := func(n, spare, direction int) {
		src, gap := testkit.Guard(t, randomWords[W](random.Uint64, n)), testkit.Guard(t, make([]W, n+spare))
		pivot, want := src[random.IntN(n)], sorted(src)
		below, _ := slices.BinarySearch(want, pivot)
		k := Partition(isa, gap, src, pivot, direction)
		if k != below || !slices.Equal(sorted(gap[:k]), want[:k]) || !slices.Equal(sorted(gap[spare+k:]), want[k:]) {
			t.Fatalf("%d words of %d bits in direction %d: %d are below the pivot, want %d, or the sides are wrong",
				n, Bits[W](), direction, k, below)
		}
	}
	for n := 2 * MinVector; n < 200; n++ {
		check(n, 0, Forwards)
		if n%MinVector == 0 {
			check(n, MinVector, Forwards)
			check(n, MinVector, Backwards)
		}
	}
}

func checkSortShort[W ~uint32 | ~uint64](t *testing.T, isa machine.ISA) {
	random := testkit.Rand(t)
	for n := 1; n <= MaxShort[W](isa); n++ {
		src, dst := testkit.Guard(t, randomWords[W](random.Uint64, n)), testkit.Guard(t, make([]W, n))
		flip := []W{0, SignBit[W](), ^W(0)}[random.IntN(3)]
		want := slices.SortedFunc(slices.Values(src), func(a, b W) int { return cmp.Compare(a^flip, b^flip) })
		if SortShort(isa, dst, src, flip); !slices.Equal(dst, want) {
			t.Fatalf("%x becomes %x, with flip %x", src, dst, flip)
		}
	}
}

// checkSortShortFloats has zeros of both signs and infinities, which must keep their bits, and then a NaN.
func checkSortShortFloats[W ~uint32 | ~uint64](t *testing.T, isa machine.ISA, infinity W) {
	random, sign := testkit.Rand(t), SignBit[W]()
	for n := 1; n <= MaxShort[W](isa); n++ {
		src, dst, offset := testkit.Guard(t, make([]W, n)), testkit.Guard(t, make([]W, n)), W(random.Uint64())
		for i := range src {
			magnitude := []W{W(random.Uint64()) % infinity, W(random.Uint64()) % infinity, 0, 1, infinity}[random.IntN(5)]
			src[i] = (magnitude | W(random.Uint64())&sign) - offset
		}
		byValue := func(a, b W) int { return cmp.Compare(Float(a+offset), Float(b+offset)) }
		if SortShortFloats(isa, dst, src, offset) != 1 || !slices.IsSortedFunc(dst, byValue) || !slices.Equal(sorted(dst), sorted(src)) {
			t.Fatalf("%x becomes %x, with offset %x", src, dst, offset)
		}
		src[random.IntN(n)] = infinity + 1 - offset
		if before := slices.Clone(src); SortShortFloats(isa, src, src, offset) != 0 || !slices.Equal(src, before) {
			t.Fatalf("%x holds a NaN with offset %x, and is taken", before, offset)
		}
	}
}
