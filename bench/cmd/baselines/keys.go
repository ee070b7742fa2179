package main

import (
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

// Both sides begin by copying the keys.
func radixSort(*harness.Env) (harness.Pair, error) {
	keys := keygen.Keys[uint32](keygen.Uniform, 2<<20, 1)
	got, want := slices.Clone(keys), slices.Clone(keys)
	return pair(func() error {
		copy(got, keys)
		return sort.KeysOn(naive, backend.Wrap(got), sort.Ascending)
	}, func() {
		copy(want, keys)
		plainSort(want)
	}, func() error { return harness.Equal(got, want) }), nil
}

func plainSort(keys []uint32) {
	spare := make([]uint32, len(keys))
	for shift := uint(0); shift < 32; shift += 8 {
		var next [256]int
		for _, key := range keys {
			next[byte(key>>shift)]++
		}
		total := 0
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		for _, key := range keys {
			spare[next[byte(key>>shift)]] = key
			next[byte(key>>shift)]++
		}
		keys, spare = spare, keys
	}
}

func search(e *harness.Env) (harness.Pair, error) {
	keys, queries := keygen.Keys[uint32](keygen.Uniform, 4<<20, 1), keygen.Keys[uint32](keygen.Uniform, 128<<10, 2)
	slices.Sort(keys)
	tree, err := sort.NewTreeOn(naive, backend.Wrap(keys))
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(tree)
	got, want := make([]int32, len(queries)), make([]int32, len(queries))
	return pair(func() error { return tree.LowerBounds(got, queries) }, func() {
		for i, query := range queries {
			at, _ := slices.BinarySearch(keys, query)
			want[i] = int32(at)
		}
	}, func() error { return harness.Equal(got, want) }), nil
}
