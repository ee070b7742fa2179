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

var order = flag.Int("device-n", targetOrder, "order of the matrices beside CLBlast; a slow device needs less")

func deviceRows(t *harness.Table) {
	t.Kernel = "sgemm"
	n := max(*order, 1)
	clblastRow := deviceRow[float32](square(n), "CLBlast", 1.3)
	if n != targetOrder {
		clblastRow.Target = 0
	}
	t.Run(clblastRow, func(e *harness.Env) (harness.Pair, error) {
		a, b := harness.Uniform[float32](n*n, 1), harness.Uniform[float32](n*n, 2)
		peer, err := clblast.NewSgemm(e.DeviceName(), n, a, b)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(peer)
		e.Describe(clblast.Version())
		return deviceGemmPair(e, square(n), a, b, harness.Timed(peer.Run), peer.Result), nil
	})

	cublasRow[float32](t, square(4096), 1.15)
	for _, s := range []shape{square(1000), square(4099), {m: 128, n: 3072, k: 768}, {m: 64, n: 64, k: 65536}} {
		cublasRow[float32](t, s, 0.97)
	}
	cublasRow[float64](t, square(4096), 0.85)
	for _, s := range deviceShapes {
		cublasRow[float32](t, s, sweepTarget)
	}
	for _, s := range deviceShapes[:5] {
		cublasRow[float64](t, s, sweepTarget)
	}

	t.Kernel = "saxpy"
	const length = 64 << 20
	t.Run(harness.Row{Work: fmt.Sprint("saxpy ", length), Peer: "device copy", Where: harness.GPU, Unit: "GB/s", Target: 0.9},
		func(e *harness.Env) (harness.Pair, error) { return deviceAxpyPair(e, length) })
}

// deviceShapes lie around those with targets of their own, and must reach sweepTarget.
var deviceShapes = []shape{
	square(512), square(1500), square(2049), {m: 2048, n: 2048, k: 2048, transB: true}, {m: 4096, n: 4096, k: 64},
	square(256), {m: 2048, n: 2048, k: 2048, transA: true}, {m: 8, n: 4096, k: 4096}, {m: 4096, n: 16, k: 4096},
	{m: 2048, n: 1536, k: 384}, {m: 4096, n: 4096, k: 8},
}

const sweepTarget = 0.8

func deviceRow[T harness.Float](s shape, peer string, target float64) harness.Row {
	r := row[T](s, peer, target)
	r.Where, r.Sweep, r.Size = harness.GPU, "", 0
	return r
}

func cublasRow[T harness.Float](t *harness.Table, s shape, target float64) {
	t.Run(deviceRow[T](s, "cuBLAS", target), func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, cublas.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		a, b, flag := harness.Uniform[T](s.m*s.k, 1), harness.Uniform[T](s.k*s.n, 2), map[bool]int{true: 1}
		err = peer.Prepare("gemm", python.Array("a", a), python.Array("b", b), python.Int("m", s.m), python.Int("n", s.n), python.Int("k", s.k),
			python.Int("trans_a", flag[s.transA]), python.Int("trans_b", flag[s.transB]))
		return deviceGemmPair(e, s, a, b, peer.Run, func() ([]T, error) { return python.Result[T](peer) }), err
	})
}

func deviceGemmPair[T harness.Float](e *harness.Env, s shape, a, b []T, peer harness.Side, result func() ([]T, error)) harness.Pair {
	c := harness.Upload(e, make([]T, s.m*s.n))
	ours := gemm(e.Backend, s, harness.Upload(e, a), harness.Upload(e, b), c)
	return harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Peer:   peer,
		Amount: s.gigaflops(),
		Check: func() error {
			want, err := result()
			if err != nil {
				return err
			}
			got, err := harness.Result(ours, c)
			if err != nil {
				return err
			}
			return harness.Near(got, want, tolerance[T](s))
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
