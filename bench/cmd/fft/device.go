//go:build opencl

package main

import (
	"fmt"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cufft"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/fft"
)

func deviceRows(t *harness.Table) {
	deviceRow[complex64](t, 4096, 16384, 0.8)
	deviceRow[complex128](t, 4096, 16384, 0.8)
	deviceRow[complex64](t, 1<<24, 1, 0.5)
	deviceRow[complex128](t, 1<<24, 1, 0.5)
	deviceRow[complex64](t, 1000, 16384, 0)
}

func deviceRow[C complexNumber](t *harness.Table, n, batch int, target float64) {
	r := row[C](shape{n}, "cuFFT", harness.GPU, target)
	if batch > 1 {
		r.Work += fmt.Sprintf(", %d times", batch)
	}
	t.Run(r, func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, cufft.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		plan, err := fft.NewPlanOn[C](e.Backend, []int{n}, fft.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(plan)

		x := make([]C, n*batch)
		dst := harness.Upload(e, x)
		randomize(x)
		src := harness.Upload(e, x)
		ours := func() error { return plan.ForwardBuffer(dst, src) }
		return harness.Pair{
			Ours:   harness.Queued(e.Backend, ours),
			Peer:   peer.Run,
			Amount: float64(batch) * shape{n}.gigaflops(),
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
		}, peer.Prepare("fft", python.Array("x", x), python.Int("n", n))
	})
}
