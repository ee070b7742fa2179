//go:build opencl

package main

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cufft"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/fft"
)

// sweepTarget is for the shapes around those with targets of their own.
const sweepTarget = 0.8

func deviceRows(t *harness.Table) {
	deviceRealRow(t, shape{2048}, 16384, 0.95)
	deviceRow[complex64](t, shape{4099}, 4096, 0.9)
	deviceRow[complex64](t, shape{4096, 4096}, 1, 1)

	const points = 1 << 23 // more than the L2 cache holds, with the output
	for _, s := range []shape{{8}, {64}, {100}, {127}, {1000}, {1031}, {4096}, {8192}, {10000}, {16384}, {65536}, {1 << 20}, {1080, 1920}, {128, 128, 128}} {
		deviceRow[complex64](t, s, points/s.points(), sweepTarget)
	}
	deviceRow[complex64](t, shape{1 << 24}, 1, sweepTarget)
	deviceRow[complex64](t, shape{512, 512}, 1, sweepTarget)
	for _, s := range []shape{{4096}, {4099}, {1 << 22}} {
		deviceRow[complex128](t, s, points/2/s.points(), sweepTarget)
	}
	for _, s := range []shape{{64}, {400}, {16384}, {1024, 1024}} {
		deviceRealRow(t, s, 2*points/s.points(), sweepTarget)
	}
}

func deviceRow[C complexNumber](t *harness.Table, s shape, batch int, target float64) {
	t.Run(batchRow[C](s, batch, "cuFFT", harness.GPU, target), func(e *harness.Env) (harness.Pair, error) {
		plan, err := fft.NewPlanOn[C](e.Backend, s, fft.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(plan)
		x := make([]C, s.points()*batch)
		randomize(x)
		return devicePair(e, s, x, len(x), float64(batch)*s.gigaflops(), plan.ForwardBuffer)
	})
}

func deviceRealRow(t *harness.Table, s shape, batch int, target float64) {
	t.Run(batchRow[float32](s, batch, "cuFFT", harness.GPU, target), func(e *harness.Env) (harness.Pair, error) {
		plan, err := fft.NewRealPlan32On(e.Backend, s, fft.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(plan)
		x := harness.Uniform[float32](s.points()*batch, 1)
		return devicePair(e, s, x, batch*plan.SpectrumLen(), float64(batch)*s.gigaflops()/2, plan.ForwardBuffer)
	})
}

func devicePair[T number, C complexNumber](e *harness.Env, s shape, x []T, bins int, gigaflops float64,
	forward func(backend.Buffer[C], backend.Buffer[T]) error) (harness.Pair, error) {
	peer, err := python.Use(e, cufft.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	dst, src := harness.Upload(e, make([]C, bins)), harness.Upload(e, x)
	ours := func() error { return forward(dst, src) }
	var lengths []int32
	for _, n := range s {
		lengths = append(lengths, int32(n))
	}
	return harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Peer:   peer.Run,
		Amount: gigaflops,
		Check: func() error {
			want, err := python.Result[C](peer)
			if err != nil {
				return err
			}
			got, err := harness.Result(ours, dst)
			if err != nil {
				return err
			}
			return agree(got, want, tolerance[C]())
		},
	}, peer.Prepare("fft", python.Array("x", x), python.Array("shape", lengths))
}
