package main

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cusparse"
	"github.com/throughput/throughput/bench/peer/eigen"
	"github.com/throughput/throughput/bench/peer/mkl"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/limit"
)

// A product is y = a·x, set up on a row's backend.
type product struct {
	a   *sparse.CSR[float64]
	x   []float64
	y   backend.Buffer[float64]
	run func() error
}

func productRow(t *harness.Table, in input, row harness.Row, pair func(*harness.Env, product) (harness.Pair, error)) {
	row.Work, row.Unit = "spmv "+in.name, "GB/s"
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		a, err := in.load()
		if err != nil {
			return harness.Pair{}, err
		}
		m, err := sparse.NewMatrixOn(e.Backend, a)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(m)
		x := harness.Uniform[float64](a.Cols, 1)
		xs, y := harness.Upload(e, x), harness.Upload(e, make([]float64, a.Rows))
		return pair(e, product{a, x, y, func() error { return m.MulVecBuffer(1, xs, 0, y) }})
	})
}

// bytes counts CSR's arrays, x and y, each once.
func (p product) bytes() int64 {
	return 12*int64(len(p.a.Values)) + 12*int64(p.a.Rows) + 8*int64(p.a.Cols)
}

func (p product) byLoop() ([]float64, error) {
	y := make([]float64, p.a.Rows)
	for i := range y {
		for j := p.a.RowPtr[i]; j < p.a.RowPtr[i+1]; j++ {
			y[i] += p.a.Values[j] * p.x[p.a.ColIdx[j]]
		}
	}
	return y, nil
}

// beside pairs the product with a peer, and checks it against a result.
func (p product) beside(e *harness.Env, peer harness.Side, result func() ([]float64, error)) harness.Pair {
	check := func() error {
		want, err := result()
		if err != nil {
			return err
		}
		got, err := harness.Result(p.run, p.y)
		if err != nil {
			return err
		}
		var largest float64
		for _, v := range want {
			largest = max(largest, math.Abs(v))
		}
		return harness.Near(got, want, 1e-12*largest)
	}
	return harness.Pair{Ours: harness.Queued(e.Backend, p.run), Peer: peer, Amount: float64(p.bytes()) / 1e9, Check: check}
}

// besideCall pairs the product with a peer that sets y, the given number of times.
func (p product) besideCall(e *harness.Env, multiply func(times int, x, y []float64) error) harness.Pair {
	y := make([]float64, p.a.Rows)
	return p.beside(e, harness.Timed(func(times int) error { return multiply(times, p.x, y) }),
		func() ([]float64, error) { return y, multiply(1, p.x, y) })
}

func libraryRows(t *harness.Table, in input) {
	productRow(t, in, harness.Row{Peer: "Eigen", Where: harness.One, Target: 0.95}, func(e *harness.Env, p product) (harness.Pair, error) {
		l, err := eigen.Load()
		if err != nil {
			return harness.Pair{}, err
		}
		e.Describe(l.Version())
		return p.besideCall(e, func(times int, x, y []float64) error {
			l.MulVec(times, p.a, x, y)
			return nil
		}), nil
	})
	productRow(t, in, harness.Row{Peer: "MKL", Where: harness.CPU, Target: 0.95}, func(e *harness.Env, p product) (harness.Pair, error) {
		l, err := mkl.Use(e)
		if err != nil {
			return harness.Pair{}, err
		}
		m, err := mkl.NewMatrix(l.Library, p.a)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(m)
		if !m.Optimized {
			e.Describe(l.Version + ", which lacks mkl_sparse_optimize")
		}
		pair := p.besideCall(e, m.MulVec)
		pair.Linger = l.Linger
		return pair, nil
	})
}

func bandwidthRow(t *harness.Table, in input, target float64) {
	productRow(t, in, harness.Row{Peer: "bandwidth", Where: harness.All, Target: target}, func(e *harness.Env, p product) (harness.Pair, error) {
		return p.beside(e, nil, p.byLoop).BesideBandwidth(e, limit.Read|limit.Copy, p.bytes())
	})
}

func scalingRow(t *harness.Table, in input) {
	productRow(t, in, harness.Row{Peer: "one thread", Where: harness.All}, func(e *harness.Env, p product) (harness.Pair, error) {
		one, err := backend.CPU(backend.Options{Workers: 1, ISA: t.ISA})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(one)
		m, err := sparse.NewMatrixOn(one, p.a)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(m)
		x, err := backend.Upload(one, p.x)
		y := backend.Wrap(make([]float64, p.a.Rows))
		return p.beside(e, harness.Loop(func() error { return m.MulVecBuffer(1, x, 0, y) }), p.byLoop), err
	})
}

func deviceRow(t *harness.Table, in input) {
	productRow(t, in, harness.Row{Peer: "cuSPARSE", Where: harness.GPU, Target: 1}, func(e *harness.Env, p product) (harness.Pair, error) {
		peer, err := python.Use(e, cusparse.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		err = peer.Prepare("spmv", python.Array("row_ptr", p.a.RowPtr), python.Array("col_idx", p.a.ColIdx),
			python.Array("values", p.a.Values), python.Array("x", p.x))
		return p.beside(e, peer.Run, func() ([]float64, error) { return python.Result[float64](peer) }), err
	})
}
