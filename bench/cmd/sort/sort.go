package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/numpy"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/bench/peer/vqsort"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

// targetLen is the number of keys that the targets are set for.
const targetLen = 16 << 20

func sortRow[K sort.Key](n int, peer string, where harness.Where, target float64) harness.Row {
	return harness.Row{Work: fmt.Sprintf("sort %d %T", n, K(0)), Peer: peer, Where: where, Unit: "Mkeys/s", Target: target}
}

// sorting returns a side that sorts a fresh copy of input in keys.
func sorting[K sort.Key](keys, input []K, run func([]K) error) harness.Side {
	return harness.Fresh(func() error {
		copy(keys, input)
		return nil
	}, harness.Loop(func() error { return run(keys) }))
}

func oursOn[K sort.Key](e *harness.Env) func([]K) error {
	return func(keys []K) error { return sort.KeysOn(e.Backend, backend.Wrap(keys), sort.Ascending) }
}

// uniformKeys returns the input for sorts of n keys. Short slices come many to a call, so that the processor cannot
// learn a sort's branches.
func uniformKeys[K sort.Key](n int) []K {
	return keygen.Keys[K](keygen.Uniform, max(n, (1<<16)/n*n), 1)
}

// ourRuns returns a pair that lacks its peer, in which we sort each run of n keys of the input in keys.
func ourRuns[K sort.Key](keys, input []K, n int, ours func([]K) error) harness.Pair {
	return harness.Pair{Amount: float64(len(keys)) / 1e6, Ours: sorting(keys, input, func(keys []K) (err error) {
		for ; len(keys) > 0 && err == nil; keys = keys[n:] {
			err = ours(keys[:n])
		}
		return err
	})}
}

// keysPair has both sides sort uniform keys as slices of length n.
func keysPair[K sort.Key](n int, ours func([]K) error, peer func(keys []K, n int)) harness.Pair {
	return inputPair(uniformKeys[K](n), n, ours, peer)
}

func inputPair[K sort.Key](input []K, n int, ours func([]K) error, peer func(keys []K, n int)) harness.Pair {
	keys := slices.Clone(input)
	pair := ourRuns(keys, input, n, ours)
	pair.Peer = sorting(keys, input, func(keys []K) error {
		peer(keys, n)
		return nil
	})
	pair.Check = func() error {
		_, peerErr := pair.Peer(1)
		want := slices.Clone(keys)
		_, err := pair.Ours(1)
		return errors.Join(peerErr, err, harness.Equal(keys, want))
	}
	return pair
}

func standardSort[K sort.Key](keys []K, n int) {
	for ; len(keys) > 0; keys = keys[n:] {
		slices.Sort(keys[:n])
	}
}

// simdRows times the vectorised sorts of Highway and NumPy, which both use one thread.
func simdRows(t *harness.Table) {
	for _, n := range []int{100, 200, 256, 300, 1000, 30_000, 1_000_000} {
		target := 0.0
		if n <= 256 {
			target = 1
		}
		simdRow[uint32](t, n, harness.One, target)
		simdRow[float32](t, n, harness.One, target)
		simdRow[uint64](t, n, harness.One, target)
		simdRow[float64](t, n, harness.One, target)
	}
	repeatedRow[uint32](t)
	repeatedRow[float64](t)
	nearlySortedRow(t, 1)
	nearlySortedRow(t, 1000)
	simdRow[uint32](t, targetLen, harness.One, 1)
	simdRow[float32](t, targetLen, harness.One, 1)
	simdRow[uint64](t, targetLen, harness.One, 0)
	simdRow[float64](t, targetLen, harness.One, 0)
	simdRow[uint32](t, targetLen, harness.All, 5.0/16*float64(runtime.GOMAXPROCS(0))) // 5 on 16 cores
}

func simdRow[K uint32 | float32 | uint64 | float64](t *harness.Table, n int, where harness.Where, target float64) {
	row := sortRow[K](n, "vqsort", where, target)
	row.Sweep, row.Size = fmt.Sprintf("sort %T", K(0)), n
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		peer, version, err := vqsort.Load[K](t.ISA)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Describe(version + ", always on one thread")
		return keysPair(n, oursOn[K](e), peer), nil
	})
	row.Peer = "NumPy"
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, numpy.Sort)
		if err != nil {
			return harness.Pair{}, err
		}
		input := uniformKeys[K](n)
		keys := slices.Clone(input)
		pair := ourRuns(keys, input, n, oursOn[K](e))
		pair.Peer = peer.Run
		pair.Check = func() error {
			want, peerErr := python.Result[K](peer)
			_, err := pair.Ours(1)
			return errors.Join(peerErr, err, harness.Equal(keys, want))
		}
		return pair, peer.Prepare("sort", python.Array("keys", input), python.Int("n", n))
	})
}

func repeatedRow[K uint32 | float64](t *harness.Table) {
	const n, distinct = 1_000_000, 100
	row := sortRow[K](n, "vqsort", harness.One, 1)
	row.Work += fmt.Sprintf(", %d distinct", distinct)
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		peer, version, err := vqsort.Load[K](t.ISA)
		e.Describe(version + ", always on one thread")
		values, input := keygen.Keys[K](keygen.Uniform, distinct, 1), make([]K, n)
		for i, choice := range keygen.Keys[uint32](keygen.Uniform, n, 2) {
			input[i] = values[choice%distinct]
		}
		return inputPair(input, n, oursOn[K](e), peer), err
	})
}

func nearlySortedRow(t *harness.Table, swaps int) {
	const n = 300_000
	row := sortRow[int64](n, "slices.Sort", harness.One, 1)
	row.Work += fmt.Sprintf(", sorted but for %d of its pairs", swaps)
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		input, places := keygen.Keys[int64](keygen.Sorted, n, 1), keygen.Keys[uint32](keygen.Uniform, 2*swaps, 2)
		for pair := range slices.Chunk(places, 2) {
			input[pair[0]%n], input[pair[1]%n] = input[pair[1]%n], input[pair[0]%n]
		}
		return inputPair(input, n, oursOn[int64](e), standardSort[int64]), nil
	})
}

// distributionRows sets our time on each distribution beside our time on uniform keys.
func distributionRows[K uint32 | float32](t *harness.Table) {
	for _, d := range keygen.Distributions[1:] {
		row := sortRow[K](targetLen, "ours, uniform", harness.CPU, 1/1.5)
		row.Work += " " + string(d)
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			input, keys := keygen.Keys[K](d, targetLen, 1), make([]K, targetLen)
			ours := sorting(keys, input, oursOn[K](e))
			return harness.Pair{
				Ours:   ours,
				Peer:   sorting(keys, keygen.Keys[K](keygen.Uniform, targetLen, 1), oursOn[K](e)),
				Amount: targetLen / 1e6,
				Check: func() error {
					want := slices.Clone(input)
					slices.Sort(want)
					_, err := ours(1)
					return errors.Join(err, harness.Equal(keys, want))
				},
			}, nil
		})
	}
}

func standardRows(t *harness.Table) {
	for _, n := range []int{2, 3, 5, 12, 17, 65} {
		shortRow[uint32](t, n)
		shortRow[float64](t, n)
		shortRow[int16](t, n)
	}
	longRows(t, 1<<20, 5, 10)
}

func longRows(t *harness.Table, n int, keysTarget, pairsTarget float64) {
	t.Run(sortRow[uint64](n, "slices.Sort", harness.One, keysTarget), func(e *harness.Env) (harness.Pair, error) {
		return keysPair(n, oursOn[uint64](e), standardSort), nil
	})
	row := sortRow[uint32](n, "slices.SortStableFunc", harness.One, pairsTarget)
	row.Work += " pairs"
	t.Run(row, func(e *harness.Env) (harness.Pair, error) { return stablePair(e, n), nil })
}

// shortRow times the plain form, so it pays for finding the default backend too.
func shortRow[K sort.Key](t *harness.Table, n int) {
	t.Run(sortRow[K](n, "slices.Sort", harness.One, 1), func(*harness.Env) (harness.Pair, error) {
		return keysPair(n, func(keys []K) error { return sort.Keys(keys, sort.Ascending) }, standardSort), nil
	})
}

func stablePair(e *harness.Env, n int) harness.Pair {
	type record struct{ key, value uint32 }
	input := keygen.Keys[uint32](keygen.Uniform, n, 1)
	keys, values, records := make([]uint32, n), make([]uint32, n), make([]record, n)
	ours := harness.Fresh(func() error {
		for i, key := range input {
			keys[i], values[i] = key, uint32(i)
		}
		return nil
	}, harness.Loop(func() error { return sort.PairsOn(e.Backend, backend.Wrap(keys), backend.Wrap(values), sort.Ascending) }))
	peer := harness.Fresh(func() error {
		for i, key := range input {
			records[i] = record{key, uint32(i)}
		}
		return nil
	}, harness.Loop(func() error {
		slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.key, b.key) })
		return nil
	}))
	return harness.Pair{Ours: ours, Peer: peer, Amount: float64(n) / 1e6, Check: func() error {
		_, err := ours(1)
		_, peerErr := peer(1)
		got := make([]record, n)
		for i := range got {
			got[i] = record{keys[i], values[i]}
		}
		return errors.Join(err, peerErr, harness.Equal(got, records))
	}}
}
