package main

import (
	"fmt"

	"github.com/tphakala/simd/f32"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/mkl"
	"github.com/throughput/throughput/internal/scratch"
	"github.com/throughput/throughput/vec"
)

// between returns n seeded numbers from lo to hi, which start on a cache line.
func between[T harness.Float](n int, lo, hi T, seed uint64) []T {
	x := scratch.Make[T](n)
	for i, v := range harness.Uniform[T](n, seed) {
		x[i] = lo + (hi-lo)*(v+1)/2
	}
	return x
}

func mathRows[T harness.Float](t *harness.Table) {
	for _, f := range []struct {
		ours             vec.Unary
		peer             string
		lo, hi, greatest T
	}{
		{vec.Exp, "Exp", -10, 3, 21}, {vec.Log, "Ln", 0.001, 1000, 7}, {vec.Tanh, "Tanh", -5, 5, 1}, {vec.Erf, "Erf", -4, 4, 1},
		{vec.Sin, "Sin", -100, 100, 1},
	} {
		for _, n := range []int{2 << 10, 32 << 10} { // in the first and the second level of cache
			row := harness.Row{Work: fmt.Sprintf("%v %d %T", f.ours, n, T(0)), Peer: "MKL", Where: harness.One, Unit: "G/s", Target: 1}
			t.Run(row, func(e *harness.Env) (harness.Pair, error) {
				library, err := mkl.Use(e)
				if err != nil {
					return harness.Pair{}, err
				}
				peer, err := mkl.VectorMath[T](library, f.peer)
				x, y := between(n, f.lo, f.hi, 1), scratch.Make[T](n)
				ours := func() error { return vec.MapOn(e.Backend, backend.Wrap(y), backend.Wrap(x), f.ours) }
				return harness.Pair{
					Ours: harness.Loop(ours), Amount: float64(n) / 1e9,
					Peer: harness.Timed(func(times int) error {
						peer(times, y, x)
						return nil
					}),
					Check: agrees(ours, backend.Wrap(y), func() ([]T, error) {
						want := make([]T, n)
						peer(1, want, x)
						return want, nil
					}, 8*harness.Epsilon[T]()*float64(f.greatest)),
				}, err
			})
		}
	}
}

// shortRows has the plain forms, so our side pays for finding the default backend too.
func shortRows(t *harness.Table) {
	const name = "tphakala/simd"
	type slice = []float32
	unary := func(f vec.Unary) func(dst, x, _ slice) error {
		return func(dst, x, _ slice) error { return vec.Map(dst, x, f) }
	}
	binary := func(f vec.Binary) func(dst, x, y slice) error {
		return func(dst, x, y slice) error { return vec.Zip(dst, x, y, f) }
	}
	reduction := func(f vec.Reduction) func(dst, x, _ slice) error {
		return func(dst, x, _ slice) error { return vec.Reduce(dst[:1], x, f) }
	}
	for _, f := range []struct {
		name string
		ours func(dst, x, y slice) error
		peer func(dst, x, y slice)
	}{
		{"Add", binary(vec.Add), func(dst, x, y slice) { f32.Add(dst, x, y) }},
		{"Div", binary(vec.Div), func(dst, x, y slice) { f32.Div(dst, x, y) }},
		{"Sum", reduction(vec.Sum), func(dst, x, _ slice) { dst[0] = f32.Sum(x) }},
		{"Greatest", reduction(vec.Greatest), func(dst, x, _ slice) { dst[0] = f32.Max(x) }},
		{"ReLU", unary(vec.ReLU), func(dst, x, _ slice) { f32.ReLU(dst, x) }},
		{"Exp", unary(vec.Exp), func(dst, x, _ slice) { f32.Exp(dst, x) }},
		{"Log", unary(vec.Log), func(dst, x, _ slice) { f32.Log(dst, x) }},
		{"Tanh", unary(vec.Tanh), func(dst, x, _ slice) { f32.Tanh(dst, x) }},
		{"Sigmoid", unary(vec.Sigmoid), func(dst, x, _ slice) { f32.Sigmoid(dst, x) }},
	} {
		for _, n := range []int{128, 1000} {
			row := harness.Row{Work: fmt.Sprint(f.name, " ", n, " float32"), Peer: name, Where: harness.One, Target: 0.9}
			t.Run(row, func(e *harness.Env) (harness.Pair, error) {
				e.Describe(harness.Module("github.com/" + name))
				x, y, dst := between[float32](n, 0.01, 1, 1), between[float32](n, 1, 2, 2), scratch.Make[float32](n)
				return harness.Pair{
					Ours: harness.Timed(func(times int) (err error) {
						for i := 0; i < times && err == nil; i++ {
							err = f.ours(dst, x, y)
						}
						return err
					}),
					Peer: harness.Timed(func(times int) error {
						for range times {
							f.peer(dst, x, y)
						}
						return nil
					}),
					Check: agrees(func() error { return f.ours(dst, x, y) }, backend.Wrap(dst), func() (slice, error) {
						want := make(slice, n)
						f.peer(want, x, y)
						return want, nil
					}, 1e-3), // the peer's polynomials are short
				}, nil
			})
		}
	}
}
