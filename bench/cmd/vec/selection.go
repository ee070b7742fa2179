package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/numpy"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/bench/peer/torch"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

type selection struct {
	rows, cols, k int
	keygen.Distribution
}

func selectionRows(t *harness.Table) {
	for _, s := range []selection{
		{1, 200_000, 10, keygen.Uniform}, {1, 200_000, 10, keygen.Sorted}, {1, 200_000, 100, keygen.Uniform}, {1, 200_000, 1000, keygen.Uniform},
		{1, 2000, 10, keygen.Uniform}, {1, 10_000_000, 10, keygen.Uniform}, {64, 50_000, 50, keygen.Uniform},
		{4096, 1000, 5, keygen.Uniform}, {16384, 64, 2, keygen.Uniform},
	} {
		work := fmt.Sprintf("top %d of %d×%d %s", s.k, s.rows, s.cols, s.Distribution)
		cpu := harness.Row{Work: work, Peer: "NumPy", Where: harness.One, Unit: "Mkeys/s"}
		device := harness.Row{Work: work, Peer: "PyTorch", Where: harness.GPU, Unit: "Mkeys/s"}
		if s.k == 10 && s.cols == 200_000 {
			cpu.Target, device.Target = 3, 1
		}
		t.Run(cpu, func(e *harness.Env) (harness.Pair, error) { return s.pair(e, numpy.Select) })
		t.Run(device, func(e *harness.Env) (harness.Pair, error) { return s.pair(e, torch.Script) })
	}
	for _, n := range []int{10_000, 1_000_000} {
		t.Run(harness.Row{Work: fmt.Sprint("median of ", n), Peer: "NumPy", Where: harness.One, Unit: "Mkeys/s"},
			func(e *harness.Env) (harness.Pair, error) { return medianPair(e, n) })
	}
}

// pair compares the keys that the sides choose, since they break ties differently.
func (s selection) pair(e *harness.Env, script string) (harness.Pair, error) {
	peer, err := python.Use(e, script)
	if err != nil {
		return harness.Pair{}, err
	}
	data := keygen.Keys[float32](s.Distribution, s.rows*s.cols, 1)
	keys, index := harness.Upload(e, data), harness.Upload(e, make([]int32, s.rows*s.k))
	ours := func() error { return sort.TopKOn(e.Backend, index, keys, s.k, sort.Descending) }
	return harness.Pair{Ours: harness.Queued(e.Backend, ours), Peer: peer.Run, Amount: float64(len(data)) / 1e6, Check: func() error {
		want, errPeer := python.Result[float32](peer)
		positions, err := harness.Result(ours, index)
		var got []float32
		for i, at := range positions {
			got = append(got, data[i/s.k*s.cols+int(at)])
		}
		return errors.Join(errPeer, err, harness.Equal(got, want))
	}}, peer.Prepare("topk", python.Array("keys", data), python.Int("rows", s.rows), python.Int("k", s.k), python.Int("threads", e.Threads))
}

func medianPair(e *harness.Env, n int) (harness.Pair, error) {
	peer, err := python.Use(e, numpy.Select)
	if err != nil {
		return harness.Pair{}, err
	}
	data, got := keygen.Keys[float32](keygen.Uniform, n, 1), make([]float32, 1)
	keys := harness.Upload(e, data)
	ours := func() (err error) {
		got[0], err = sort.KthOn(e.Backend, keys, n/2, sort.Ascending)
		return err
	}
	return harness.Pair{Ours: harness.Loop(ours), Peer: peer.Run, Amount: float64(n) / 1e6, Check: func() error {
		want, err := python.Result[float32](peer)
		return errors.Join(err, ours(), harness.Equal(got, want))
	}}, peer.Prepare("kth", python.Array("keys", data), python.Int("k", n/2))
}
