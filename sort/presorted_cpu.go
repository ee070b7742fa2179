package sort

import (
	"cmp"
	"slices"

	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file sorts the inputs that need neither digits nor partitions: short ones, and those in order or in reverse.

const (
	// insertionMax is the length up to which an insertion sort beats setting up anything faster.
	insertionMax = 16

	// blindMax is the length up to which it is not worth looking for a trend first.
	blindMax = 12

	// inlineMax is the length up to which one more call would be much of the cost.
	inlineMax = 4
)

func insertKeys[K Key](keys []K, o Order) {
	if o == Descending {
		slices.Reverse(keys) // so that keys already in order cost one comparison each
	}
	for i := 1; i < len(keys); i++ {
		key, j := keys[i], i
		for ; j > 0 && cmp.Less(key, keys[j-1]); j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = key
	}
	if o == Descending {
		slices.Reverse(keys)
	}
}

func insertPairs[K Key, V any](keys []K, values []V, o Order) {
	for i := 1; i < len(keys); i++ {
		key, value, j := keys[i], values[i], i
		for ; j > 0 && precedes(key, keys[j-1], o); j-- {
			keys[j], values[j] = keys[j-1], values[j-1]
		}
		keys[j], values[j] = key, value
	}
}

// A trend is a way in which each key may relate to the one before it.
type trend struct {
	order  Order
	strict bool // no two are equal
}

// breakIn returns the index of the first key that goes against the trend, or -1.
func breakIn[K Key](keys []K, t trend) int {
	i := 1
	switch {
	case t.strict:
		for i < len(keys) && precedes(keys[i-1], keys[i], t.order) {
			i++
		}
	case t.order == Ascending:
		for i < len(keys) && !cmp.Less(keys[i], keys[i-1]) {
			i++
		}
	default:
		for i < len(keys) && !cmp.Less(keys[i-1], keys[i]) {
			i++
		}
	}
	if i >= len(keys) {
		return -1
	}
	return i
}

// settle sorts two or more keys if they are in order or in reverse, and reports whether they were.
func settle[K Key](workers int, keys []K, o Order) bool {
	if !precedes(keys[len(keys)-1], keys[0], o) {
		return follows(workers, keys, trend{order: o})
	}
	reversed := follows(workers, keys, o.opposite(false))
	if reversed {
		reverse(workers, keys)
	}
	return reversed
}

// follows reports whether the keys follow the trend. Random ones are found out at once.
func follows[K Key](workers int, keys []K, t trend) bool {
	if breakIn(keys[:min(len(keys), workerGrain)], t) >= 0 {
		return false
	}
	if len(keys) <= workerGrain {
		return true
	}
	broken := scratch.Get[bool](workers)
	defer broken.Put()
	parallel.For(workers, workers, trendJob[K]{keys[workerGrain-1:], t, broken.S})
	return !slices.Contains(broken.S, true)
}

type trendJob[K Key] struct {
	keys   []K
	trend  trend
	broken []bool
}

func (j trendJob[K]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.keys), len(j.broken), stripe, 1)
	j.broken[stripe] = breakIn(j.keys[max(lo-1, 0):hi], j.trend) >= 0
}

// opposite returns the trend of keys that a reversal sorts. A stable sort may not reverse equal keys.
func (o Order) opposite(stable bool) trend { return trend{Descending - o, stable} }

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
