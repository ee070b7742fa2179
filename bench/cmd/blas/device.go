//go:build opencl

package main

import (
	"flag"
	"fmt"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/clblast"
	"github.com/throughput/throughput/bench/peer/cublas"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/measure/limit"
)

// targetOrder is the size of product that the targets are set for.
const targetOrder = 4096

var order = flag.Int("device-n", targetOrder, "order of the matrices on the device; a slow device needs less")

func deviceRows(t *harness.Table) {
	t.Kernel = "sgemm"
	n := max(*order, 1)
	deviceRow := func(peer string, target float64) harness.Row {
		r := row[float32](square(n), peer, target)
		r.Where, r.Sweep, r.Size = harness.GPU, "", 0
		if n != targetOrder {
			r.Target = 0
		}
		return r
	}

	t.Run(deviceRow("CLBlast", 1.3), func(e *harness.Env) (harness.Pair, error) {
		a, b := harness.Uniform[float32](n*n, 1), harness.Uniform[float32](n*n, 2)
		peer, err := clblast.NewSgemm(e.DeviceName(), n, a, b)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(peer)
		e.Describe(clblast.Version())
		return deviceGemmPair(e, n, a, b, harness.Timed(peer.Run), peer.Result), nil
	})

	t.Run(deviceRow("cuBLAS", 0.78), func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, cublas.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		a, b := harness.Uniform[float32](n*n, 1), harness.Uniform[float32](n*n, 2)
		err = peer.Prepare("sgemm", python.Array("a", a), python.Array("b", b), python.Int("n", n))
		result := func() ([]float32, error) { return python.Result[float32](peer) }
		return deviceGemmPair(e, n, a, b, peer.Run, result), err
	})

	t.Kernel = "saxpy"
	const length = 64 << 20
	t.Run(harness.Row{Work: fmt.Sprint("saxpy ", length), Peer: "device copy", Where: harness.GPU, Unit: "GB/s", Target: 0.9},
		func(e *harness.Env) (harness.Pair, error) { return deviceAxpyPair(e, length) })
}

func deviceGemmPair(e *harness.Env, n int, a, b []float32, peer harness.Side, result func() ([]float32, error)) harness.Pair {
	c := harness.Upload(e, make([]float32, n*n))
	ours := gemm(e.Backend, square(n), harness.Upload(e, a), harness.Upload(e, b), c)
	return harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Peer:   peer,
		Amount: square(n).gigaflops(),
		Check: func() error {
			want, err := result()
			if err != nil {
				return err
			}
			got, err := harness.Result(ours, c)
			if err != nil {
				return err
			}
			return harness.Near(got, want, tolerance[float32](square(n)))
		},
	}
}

// deviceAxpyPair sets SAXPY beside a copy over as much memory, and checks it against a plain loop.
func deviceAxpyPair(e *harness.Env, n int) (harness.Pair, error) {
	x, y := harness.Uniform[float32](n, 1), harness.Uniform[float32](n, 2)
	xs, ys := harness.Upload(e, x), harness.Upload(e, y)
	ours := func() error { return blas.AxpyOn(e.Backend, alpha, xs, ys) }
	pair := harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Amount: axpyBytes * float64(n) / 1e9,
		Check: func() error {
			got, err := harness.Result(ours, ys)
			if err != nil {
				return err
			}
			for i := range y {
				y[i] += alpha * x[i]
			}
			return harness.Near(got, y, axpyTolerance)
		},
	}
	return pair.BesideBandwidth(e, limit.Copy, 8*int64(n))
}
