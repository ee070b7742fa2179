package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tphakala/simd/f32"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
)

const (
	alpha = 0.75

	// axpyBytes is an element of x read, and one of y read and written.
	axpyBytes = 12

	// axpyTolerance lets one side round the product and the other not; the sums are below 2.
	axpyTolerance = 0x1p-22
)

// short is the lengths at which the call's own cost shows. They come as slices, so our side pays for finding the
// default backend too.
var short = []int{4, 16, 61, 256}

// A saxpy is a peer's y += alpha·x, repeated.
type saxpy = func(times int, alpha float32, x, y []float32)

func axpyRow(n int, peer string) harness.Row {
	r := harness.Row{Work: fmt.Sprint("saxpy ", n), Peer: peer, Where: harness.One, Unit: "GB/s", Sweep: "saxpy", Size: n}
	switch {
	case n > slices.Max(short):
		r.Where, r.Target = harness.CPU, 1
	case n == 16:
		r.Within = 40 * time.Nanosecond
	}
	return r
}

func axpyRows(t *harness.Table, l library) {
	t.Kernel = "saxpy"
	// The longer ones fit the first, second and third levels of cache, and then none.
	for _, n := range slices.Concat(short, []int{2 << 10, 32 << 10, 1 << 20, 64 << 20}) {
		t.Run(axpyRow(n, l.name), func(e *harness.Env) (harness.Pair, error) {
			loaded, err := l.use(e)
			if err != nil {
				return harness.Pair{}, err
			}
			peer, err := loaded.Saxpy()
			pair := axpyPair(e, n, peer)
			pair.Linger = loaded.Linger
			return pair, err
		})
	}
}

func axpyPair(e *harness.Env, n int, peer saxpy) harness.Pair {
	x, y := harness.Uniform[float32](n, 1), harness.Uniform[float32](n, 2)
	xs, ys := backend.Wrap(x), backend.Wrap(y)
	ours := harness.Loop(func() error { return blas.AxpyOn(e.Backend, alpha, xs, ys) })
	if slices.Contains(short, n) {
		ours = harness.Timed(func(times int) (err error) {
			for i := 0; i < times && err == nil; i++ {
				err = blas.Axpy(alpha, x, y)
			}
			return err
		})
	}
	return harness.Pair{
		Ours: ours,
		Peer: harness.Timed(func(times int) error {
			peer(times, alpha, x, y)
			return nil
		}),
		Amount: axpyBytes * float64(n) / 1e9,
		Check: func() error {
			want := slices.Clone(y)
			peer(1, alpha, x, want)
			if _, err := ours(1); err != nil {
				return err
			}
			return harness.Near(y, want, axpyTolerance)
		},
	}
}

func shortVectorRows(t *harness.Table) {
	const name = "tphakala/simd"
	t.Kernel = "saxpy"
	for _, n := range slices.Concat(short, []int{2 << 10}) {
		r := axpyRow(n, name)
		r.Where = harness.One
		t.Run(r, func(e *harness.Env) (harness.Pair, error) {
			e.Describe(harness.Module("github.com/" + name))
			return axpyPair(e, n, func(times int, alpha float32, x, y []float32) {
				for range times {
					f32.AddScaled(y, alpha, x)
				}
			}), nil
		})
	}
	for _, n := range []int{4, 16, 61, 128, 256, 768, 2 << 10} {
		r := harness.Row{Work: fmt.Sprint("sdot ", n), Peer: name, Where: harness.One, Unit: "GB/s", Sweep: "sdot", Size: n}
		r.Target = map[int]float64{128: 0.85, 768: 0.95}[n]
		t.Run(r, func(e *harness.Env) (harness.Pair, error) {
			e.Describe(harness.Module("github.com/" + name))
			return dotPair(n), nil
		})
	}
}

func dotPair(n int) harness.Pair {
	x, y := harness.Uniform[float32](n, 1), harness.Uniform[float32](n, 2)
	var got, want float32
	ours := harness.Timed(func(times int) (err error) {
		for i := 0; i < times && err == nil; i++ {
			got, err = blas.Dot(x, y)
		}
		return err
	})
	peer := harness.Timed(func(times int) error {
		for range times {
			want = f32.DotProduct(x, y)
		}
		return nil
	})
	return harness.Pair{Ours: ours, Peer: peer, Amount: 8 * float64(n) / 1e9, Check: func() error {
		_, err := ours(1)
		_, errPeer := peer(1)
		return errors.Join(err, errPeer, harness.Near([]float32{got}, []float32{want}, tolerance[float32](shape{k: n})))
	}}
}
