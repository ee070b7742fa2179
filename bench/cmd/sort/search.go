package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

// hostQueries touch far more of a large tree than any cache holds.
const hostQueries = 1 << 20

func searchRows(t *harness.Table) {
	t.Kernel = "search"
	searchRow[uint32](t, targetLen, 15)
	searchRow[uint32](t, 4<<10, 6)
	searchRow[uint64](t, targetLen, 0)
	searchRow[uint64](t, 4<<10, 0)
}

// uniformTree returns n sorted keys and their tree, which lasts until the row is done.
func uniformTree[K sort.Key](e *harness.Env, n int) ([]K, *sort.Tree[K], error) {
	keys := keygen.Keys[K](keygen.Uniform, n, 1)
	if err := sort.KeysOn(e.Backend, backend.Wrap(keys), sort.Ascending); err != nil {
		return nil, nil, err
	}
	tree, err := sort.NewTreeOn(e.Backend, backend.Wrap(keys))
	if err == nil {
		e.Keep(tree)
	}
	return keys, tree, err
}

func searchRow[K sort.Key](t *harness.Table, n int, target float64) {
	row := harness.Row{
		Work: fmt.Sprintf("search %d %T", n, K(0)), Peer: "slices.BinarySearch",
		Where: harness.One, Unit: "Mqueries/s", Target: target,
	}
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		keys, tree, err := uniformTree[K](e, n)
		queries := keygen.Keys[K](keygen.Uniform, hostQueries, 2)
		got, want := make([]int32, hostQueries), make([]int32, hostQueries)
		ours := func() error { return tree.LowerBounds(got, queries) }
		peer := func() error {
			for i, query := range queries {
				at, _ := slices.BinarySearch(keys, query)
				want[i] = int32(at)
			}
			return nil
		}
		return harness.Pair{
			Ours: harness.Loop(ours), Peer: harness.Loop(peer), Amount: hostQueries / 1e6,
			Check: func() error { return errors.Join(ours(), peer(), harness.Equal(got, want)) },
		}, err
	})
}
