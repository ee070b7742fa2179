package main

import (
	"fmt"
	"math"
	"sync"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/mkl"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/scratch"
)

const order = 4096

// weights holds numbers that a bfloat16 keeps exactly, so that both forms have the peer's result. Like ours, the peer's
// copy is in huge pages.
var weights = sync.OnceValue(func() []float32 {
	b := scratch.Make[float32](order * order)
	for i, v := range harness.Uniform[float32](len(b), 2) {
		b[i] = float32(math.Round(128*float64(v)) / 128)
	}
	return b
})

type product struct {
	m, n, k  int
	bfloat16 bool
}

func packedRows(t *harness.Table) {
	for _, bfloat16 := range []bool{false, true} {
		for _, p := range []product{
			{m: 1, n: order, k: order}, {m: 2, n: order, k: order}, {m: 4, n: order, k: order}, {m: 8, n: order, k: order},
			{m: 16, n: order, k: order}, {m: 128, n: 1536, k: 384}, {m: 2048, n: 384, k: 1536},
		} {
			p.bfloat16 = bfloat16
			row := harness.Row{Work: fmt.Sprintf("packed %d×%d×%d", p.m, p.n, p.k), Peer: "MKL", Where: harness.CPU, Unit: "GFLOP/s", Target: 1.1}
			if bfloat16 {
				row.Work, row.Target = row.Work+" bfloat16", 1.8
			}
			if p.n != order {
				row.Target = 0
			}
			t.Run(row, p.besideMKL)
			row.Peer, row.Where, row.Target = "Gemm", harness.GPU, 0
			t.Run(row, p.besideGemm)
		}
	}
}

// pair leaves the peer to the caller, but for its result.
func (p product) pair(e *harness.Env, a, c backend.Buffer[float32], peer func() ([]float32, error)) (harness.Pair, error) {
	packed, err := blas.PackOn(e.Backend, blas.NoTrans, p.k, p.n, backend.Wrap(weights()), p.n, blas.PackOptions{BFloat16: p.bfloat16})
	e.Keep(packed)
	ours := func() error { return packed.MulBuffer(p.m, 1, a, p.k, 0, c, p.n) }
	return harness.Pair{
		Ours: harness.Queued(e.Backend, ours), Amount: 2e-9 * float64(p.m) * float64(p.n) * float64(p.k),
		Check: agrees(ours, c, peer, 4*harness.Epsilon[float32]()*float64(p.k)),
	}, err
}

func (p product) besideMKL(e *harness.Env) (harness.Pair, error) {
	library, err := mkl.Use(e)
	if err != nil {
		return harness.Pair{}, err
	}
	peer, err := cblas.Gemm[float32](library, false, false, p.m, p.n, p.k, p.k, p.n)
	if err != nil {
		return harness.Pair{}, err
	}
	a, c, want := between[float32](p.m*p.k, -1, 1, 1), scratch.Make[float32](p.m*p.n), scratch.Make[float32](p.m*p.n)
	pair, err := p.pair(e, backend.Wrap(a), backend.Wrap(c), func() ([]float32, error) {
		peer(1, a, weights(), want)
		return want, nil
	})
	pair.Linger, pair.Peer = library.Linger, harness.Timed(func(times int) error {
		peer(times, a, weights(), want)
		return nil
	})
	return pair, err
}

func (p product) besideGemm(e *harness.Env) (harness.Pair, error) {
	a, b := harness.Upload(e, harness.Uniform[float32](p.m*p.k, 1)), harness.Upload(e, weights()[:p.k*p.n])
	c, want := harness.Upload(e, make([]float32, p.m*p.n)), harness.Upload(e, make([]float32, p.m*p.n))
	peer := func() error {
		return blas.GemmOn(e.Backend, blas.NoTrans, blas.NoTrans, p.m, p.n, p.k, 1, a, p.k, b, p.n, 0, want, p.n)
	}
	pair, err := p.pair(e, a, c, func() ([]float32, error) { return harness.Result(peer, want) })
	pair.Peer = harness.Queued(e.Backend, peer)
	return pair, err
}
