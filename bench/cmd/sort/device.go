package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cupysort"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/bench/peer/searchsorted"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

const (
	deviceLen     = 1 << 26
	deviceQueries = 1 << 24
)

func deviceRows(t *harness.Table) {
	t.Kernel = "sort"
	for _, n := range []int{1 << 16, 1 << 20, 1 << 23} {
		deviceSortRow[uint32](t, n)
	}
	deviceSortRow[float32](t, deviceLen)
	deviceSortRow[int16](t, 1<<23)
	deviceSortRow[int64](t, 1<<21)
	deviceSortRow[float64](t, 1<<25)
	deviceArgsortRow[float32](t, 1<<25)
	deviceArgsortRow[int64](t, 1<<20)
	t.Kernel = "search"
	t.Run(harness.Row{
		Work: fmt.Sprintf("search %d int32", deviceLen), Peer: "PyTorch",
		Where: harness.GPU, Unit: "Mqueries/s", Target: 2,
	}, deviceSearchPair)
}

type deviceKey interface {
	int16 | int32 | uint32 | int64 | float32 | float64
}

// deviceSortRow has us copy the keys and sort the copy, as CuPy does.
func deviceSortRow[K deviceKey](t *harness.Table, n int) {
	t.Run(sortRow[K](n, "CuPy", harness.GPU, 1), func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, cupysort.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		data := keygen.Keys[K](keygen.Uniform, n, 1)
		input, keys := harness.Upload(e, data), harness.Upload(e, data)
		ours := func() error {
			return errors.Join(backend.Copy(e.Backend, keys, input), sort.KeysOn(e.Backend, keys, sort.Ascending))
		}
		return devicePair(e, peer, ours, keys), peer.Prepare("sort", python.Array("keys", data))
	})
}

func deviceArgsortRow[K deviceKey](t *harness.Table, n int) {
	row := sortRow[K](n, "CuPy", harness.GPU, 1)
	row.Work = "arg" + row.Work
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, cupysort.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Note("CuPy's argsort gives 64-bit indices, and ours 32-bit ones")
		data := keygen.Keys[K](keygen.Uniform, n, 1)
		keys, perm := harness.Upload(e, data), harness.Upload(e, make([]int32, n))
		ours := func() error { return sort.ArgsortOn(e.Backend, perm, keys, sort.Ascending) }
		return devicePair(e, peer, ours, perm), peer.Prepare("argsort", python.Array("keys", data))
	})
}

// deviceSearchPair has signed keys, since PyTorch searches no others of 32 bits.
func deviceSearchPair(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, searchsorted.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	keys, tree, err := uniformTree[int32](e, deviceLen)
	if err != nil {
		return harness.Pair{}, err
	}
	data := keygen.Keys[int32](keygen.Uniform, deviceQueries, 2)
	queries, dst := harness.Upload(e, data), harness.Upload(e, data)
	ours := func() error { return tree.LowerBoundsBuffer(dst, queries) }
	return devicePair(e, peer, ours, dst), peer.Prepare("lower_bounds", python.Array("keys", keys), python.Array("queries", data))
}

func devicePair[T deviceKey](e *harness.Env, peer *python.Peer, ours func() error, output backend.Buffer[T]) harness.Pair {
	return harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Peer:   peer.Run,
		Amount: float64(output.Len()) / 1e6,
		Check: func() error {
			want, err := python.Result[T](peer)
			if err != nil {
				return err
			}
			got, err := harness.Result(ours, output)
			return errors.Join(err, harness.Equal(got, want))
		},
	}
}
