package sort

import (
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
		room := max(n, Reach[W](isa))
		src, dst := testkit.Guard(t, randomWords[W](random.Uint64, room))[:n], testkit.Guard(t, make([]W, room))
		if SortShort(isa, dst, src); !slices.Equal(dst[:n], sorted(src)) {
			t.Fatalf("%x becomes %x", src, dst[:n])
		}
	}
}
