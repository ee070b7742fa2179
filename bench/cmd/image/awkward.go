package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/hist"
)

// awkwardCountRows are histograms whose set-up could outweigh their data.
func awkwardCountRows(t *harness.Table) {
	t.Kernel = "hist"
	for columns := 1; columns <= 3; columns++ {
		row := harness.Row{Work: fmt.Sprintf("count %d of an image's columns", columns), Peer: "naive", Where: harness.One, Target: 1}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			m := hist.Image[uint8](noise[uint8](64, 4096, 1))
			m.Width = columns
			got, want := make([]uint64, 256), make([]uint64, 256)
			ours := func() error { return hist.CountChannelsOn(e.Backend, backend.Wrap(got), m.Wrap()) }
			naive := func() error { return hist.CountChannelsOn(backend.Naive(), backend.Wrap(want), m.Wrap()) }
			return harness.Pair{Ours: harness.Loop(ours), Peer: harness.Loop(naive), Check: func() error {
				return errors.Join(ours(), naive(), harness.Equal(got, want))
			}}, nil
		})
	}

	t.Run(harness.Row{Work: "1,000 weights into 1M bins", Peer: "plain loop", Where: harness.One}, func(e *harness.Env) (harness.Pair, error) {
		const bins = 1 << 20
		data, weights := harness.Uniform[float64](1000, 1), harness.Uniform[float64](1000, 2)
		got, want := make([]float64, bins), make([]float64, bins)
		ours := func() error {
			return hist.WeightedUniformOn(e.Backend, backend.Wrap(got), backend.Wrap(data), backend.Wrap(weights), -1, 1)
		}
		plain := func() error {
			clear(want)
			for i, x := range data {
				want[min(int((x+1)/2*bins), bins-1)] += weights[i]
			}
			return nil
		}
		return harness.Pair{Ours: harness.Loop(ours), Peer: harness.Loop(plain), Check: func() error {
			return errors.Join(ours(), plain(), harness.Near(got, want, 1e-15))
		}}, nil
	})
}
