package sort

import (
	"cmp"
	"slices"

	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file detects input that is already sorted or reversed.

// An ordering is a condition that every key and its successor must meet.
type ordering struct {
	order  Order
	strict bool // no two are equal
}

// firstUnordered returns the index of the first key that violates the ordering, or -1.
func firstUnordered[K Key](keys []K, t ordering) int {
	i := 1
	switch {
	case t.strict:
		for i < len(keys) && precedes(keys[i-1], keys[i], t.order) {
			i++
		}
	case t.order == Ascending:
		for ; i+4 <= len(keys); i += 4 { // a NaN leaves the rest to the next loop
			if k := keys[i-1 : i+4 : i+4]; !(k[0] <= k[1] && k[1] <= k[2] && k[2] <= k[3] && k[3] <= k[4]) {
				break
			}
		}
		for i < len(keys) && !cmp.Less(keys[i], keys[i-1]) {
			i++
		}
	default:
		for ; i+4 <= len(keys); i += 4 {
			if k := keys[i-1 : i+4 : i+4]; !(k[0] >= k[1] && k[1] >= k[2] && k[2] >= k[3] && k[3] >= k[4]) {
				break
			}
		}
		for i < len(keys) && !cmp.Less(keys[i-1], keys[i]) {
			i++
		}
	}
	if i >= len(keys) {
		return -1
	}
	return i
}

// sortIfPresorted sorts two or more keys if they are in order or in reverse, and reports whether they were.
func sortIfPresorted[K Key](workers int, keys []K, o Order) bool {
	if !precedes(keys[len(keys)-1], keys[0], o) {
		return isOrdered(workers, keys, ordering{order: o})
	}
	reversed := isOrdered(workers, keys, o.opposite(false))
	if reversed {
		reverse(workers, keys)
	}
	return reversed
}

// isOrdered reports whether all the keys meet the ordering. It checks a prefix first, so that random keys are
// rejected before any worker starts.
func isOrdered[K Key](workers int, keys []K, t ordering) bool {
	if firstUnordered(keys[:min(len(keys), workerGrain)], t) >= 0 {
		return false
	}
	if len(keys) <= workerGrain {
		return true
	}
	unordered := scratch.Get[bool](workers)
	defer unordered.Put()
	parallel.For(workers, workers, orderedJob[K]{keys[workerGrain-1:], t, unordered.S})
	return !slices.Contains(unordered.S, true)
}

type orderedJob[K Key] struct {
	keys      []K
	ordering  ordering
	unordered []bool
}

func (j orderedJob[K]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.keys), len(j.unordered), stripe, 1)
	j.unordered[stripe] = firstUnordered(j.keys[max(lo-1, 0):hi], j.ordering) >= 0
}

// opposite returns the ordering of keys that a reversal puts in order o. It is strict for a stable sort, which must
// not reverse equal keys.
func (o Order) opposite(stable bool) ordering { return ordering{Descending - o, stable} }

func reverse[T any](workers int, s []T) {
	if workers == 1 {
		slices.Reverse(s)
		return
	}
	parallel.For(workers, workers, reverseJob[T]{s, workers})
}

type reverseJob[T any] struct {
	s       []T
	stripes int
}

func (j reverseJob[T]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.s)/2, j.stripes, stripe, 1)
	for s, mirror := j.s, len(j.s)-1-lo; lo < hi; lo, mirror = lo+1, mirror-1 {
		s[lo], s[mirror] = s[mirror], s[lo]
	}
}
