package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/openblas"
	"github.com/throughput/throughput/blas"
)

const (
	alpha = 0.75

	// axpyBytes is an element of x read, and one of y read and written.
	axpyBytes = 12

	// axpyTolerance lets one side round the product and the other not; the sums are below 2.
	axpyTolerance = 0x1p-22
)

func axpyRows(t *harness.Table) {
	t.Kernel = "saxpy"
	t.Run(harness.Row{Work: "saxpy 16", Peer: "OpenBLAS", Where: harness.One, Within: 40 * time.Nanosecond},
		func(e *harness.Env) (harness.Pair, error) {
			// Short vectors come as slices, so this row pays for finding the default backend too.
			return axpyPair(e, 16, func(x, y []float32) func() error {
				return func() error { return blas.Axpy(alpha, x, y) }
			}), nil
		})

	// The lengths fit the first, second and third levels of cache, and then none.
	for _, n := range []int{2 << 10, 32 << 10, 1 << 20, 64 << 20} {
		row := harness.Row{Work: fmt.Sprint("saxpy ", n), Peer: "OpenBLAS", Where: harness.CPU, Unit: "GB/s", Target: 1}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			return axpyPair(e, n, func(x, y []float32) func() error {
				xs, ys := backend.Wrap(x), backend.Wrap(y)
				return func() error { return blas.AxpyOn(e.Backend, alpha, xs, ys) }
			}), nil
		})
	}
}

func axpyPair(e *harness.Env, n int, bind func(x, y []float32) func() error) harness.Pair {
	useOpenBLAS(e)
	x, y := harness.Uniform[float32](n, 1), harness.Uniform[float32](n, 2)
	ours := bind(x, y)
	return harness.Pair{
		Ours: harness.Loop(ours),
		Peer: harness.Timed(func(times int) error {
			openblas.Saxpy(times, alpha, x, y)
			return nil
		}),
		Amount: axpyBytes * float64(n) / 1e9,
		Linger: openblas.Linger,
		Check: func() error {
			want := slices.Clone(y)
			openblas.Saxpy(1, alpha, x, want)
			if err := ours(); err != nil {
				return err
			}
			return harness.Near(y, want, axpyTolerance)
		},
	}
}
