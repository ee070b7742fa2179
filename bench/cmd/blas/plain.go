package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
)

// plainRows are the calls that come closest to losing to plain Go. A tiny one may take 15 ns longer than the loop, and
// must be faster once that takes 50 ns.
func plainRows(t *harness.Table) {
	t.Kernel = "sgemm"
	for _, n := range []int{2, 3, 4, 5} {
		r := row[float32](square(n), "plain loop", 0)
		if r.Unit = ""; n >= 4 {
			r.Target = 1
		}
		t.Run(r, func(e *harness.Env) (harness.Pair, error) {
			return gemmPair(e, square(n), func(times int, a, b, c []float32) {
				for range times {
					plainGemm(n, a, b, c)
				}
			}), nil
		})
	}
	const rows = 1_000_000
	r := harness.Row{Work: fmt.Sprintf("sgemv %dx1 T", rows), Peer: "naive", Where: harness.CPU, Unit: "GB/s", Target: 1}
	t.Run(r, func(e *harness.Env) (harness.Pair, error) {
		a, x := backend.Wrap(harness.Uniform[float32](rows, 1)), backend.Wrap(harness.Uniform[float32](rows, 2))
		side := func(on *backend.Backend, y []float32) harness.Side {
			return harness.Loop(func() error { return blas.GemvOn(on, blas.Trans, rows, 1, 1, a, 1, x, 0, backend.Wrap(y)) })
		}
		got, want := make([]float32, 1), make([]float32, 1)
		pair := harness.Pair{Ours: side(e.Backend, got), Peer: side(backend.Naive(), want), Amount: 8 * rows / 1e9}
		pair.Check = func() error {
			_, err := pair.Ours(1)
			_, peerErr := pair.Peer(1)
			return errors.Join(err, peerErr, harness.Near(got, want, tolerance[float32](shape{k: rows})))
		}
		return pair, nil
	})
}

func plainGemm(n int, a, b, c []float32) {
	for i := range n {
		row := c[i*n:][:n]
		clear(row)
		for p, factor := range a[i*n:][:n] {
			for j, v := range b[p*n:][:n] {
				row[j] += factor * v
			}
		}
	}
}
