// Command gonum times gonum's matrix operations with package gonumblas beside the same ones with
// gonum's own BLAS. Run it with -h for the flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas/gonumblas"
)

// targetOrder is the size that the operations' own targets are set for.
const targetOrder = 1000

var order = flag.Int("n", targetOrder, "order of the large matrices")

// An operation returns the call to time, and one that gives numbers to compare after it.
type operation struct {
	name   string
	target float64
	bind   func(a *mat.Dense, s *mat.SymDense) (run func() error, result func() []float64)
}

var operations = []operation{
	{"Mul", 4, func(a *mat.Dense, _ *mat.SymDense) (func() error, func() []float64) {
		var c mat.Dense
		return func() error { c.Mul(a, a); return nil }, func() []float64 { return c.RawMatrix().Data }
	}},
	{"LU", 2.5, func(a *mat.Dense, _ *mat.SymDense) (func() error, func() []float64) {
		var lu mat.LU
		return func() error { lu.Factorize(a); return nil }, func() []float64 {
			var u mat.TriDense
			lu.UTo(&u)
			return u.RawTriangular().Data
		}
	}},
	{"Cholesky", 2.5, func(_ *mat.Dense, s *mat.SymDense) (func() error, func() []float64) {
		var c mat.Cholesky
		return func() error { return succeeded(c.Factorize(s)) }, func() []float64 { return mat.DenseCopyOf(c.RawU()).RawMatrix().Data }
	}},
	{"QR", 2.5, func(a *mat.Dense, _ *mat.SymDense) (func() error, func() []float64) {
		var qr mat.QR
		return func() error { qr.Factorize(a); return nil }, func() []float64 {
			var r mat.Dense
			qr.RTo(&r)
			return r.RawMatrix().Data
		}
	}},
	{"Inverse", 2.5, func(a *mat.Dense, _ *mat.SymDense) (func() error, func() []float64) {
		var inverse mat.Dense
		return func() error { return inverse.Inverse(a) }, func() []float64 { return inverse.RawMatrix().Data }
	}},
	svd("SVD values", mat.SVDNone),
	eigenSym("EigenSym values", false),
	svd("SVD vectors", mat.SVDThin),
	eigenSym("EigenSym vectors", true),
}

func svd(name string, kind mat.SVDKind) operation {
	return operation{name, 1.5, func(a *mat.Dense, _ *mat.SymDense) (func() error, func() []float64) {
		var f mat.SVD
		return func() error { return succeeded(f.Factorize(a, kind)) }, func() []float64 { return f.Values(nil) }
	}}
}

func eigenSym(name string, vectors bool) operation {
	return operation{name, 1.5, func(_ *mat.Dense, s *mat.SymDense) (func() error, func() []float64) {
		var f mat.EigenSym
		return func() error { return succeeded(f.Factorize(s, vectors)) }, func() []float64 { return f.Values(nil) }
	}}
}

func succeeded(ok bool) error {
	if !ok {
		return errors.New("the factorisation failed")
	}
	return nil
}

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "gonum"
		for _, n := range []int{4, 8, 16, 32, max(*order, 1)} {
			for _, op := range operations {
				row := harness.Row{Work: fmt.Sprint(op.name, " ", n), Peer: "gonum", Where: harness.CPU, Target: 1}
				if n == targetOrder {
					row.Target = op.target
				}
				t.Run(row, func(e *harness.Env) (harness.Pair, error) { return pair(e, op, n), nil })
			}
		}
		return nil
	})
}

func pair(e *harness.Env, op operation, n int) harness.Pair {
	e.LimitGoThreads()
	e.Describe(harness.Module("gonum.org/v1/gonum"))
	a := mat.NewDense(n, n, harness.Uniform[float64](n*n, 1))
	s := mat.NewSymDense(n, harness.Uniform[float64](n*n, 2))
	for i := range n {
		s.SetSym(i, i, float64(n)) // which makes it positive definite
	}
	run, result := op.bind(a, s)
	with := func(impl blas.Float64) harness.Side {
		return harness.Loop(func() error {
			blas64.Use(impl)
			return run()
		})
	}
	ours, stock := with(gonumblas.Implementation{}), with(gonum.Implementation{})
	return harness.Pair{Ours: ours, Peer: stock, Check: func() error {
		if _, err := stock(1); err != nil {
			return err
		}
		want := slices.Clone(result())
		if _, err := ours(1); err != nil {
			return err
		}
		return harness.Near(result(), want, 1e-9*math.Max(slices.Max(want), -slices.Min(want)))
	}}
}
