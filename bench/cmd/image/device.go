package main

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/bincount"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/measure/limit"
)

func deviceRows(t *harness.Table) {
	t.Kernel = "conv"
	const side = 8192
	t.Run(harness.Row{Work: fmt.Sprint("filter 5x5 float32 ", side), Peer: "device copy", Where: harness.GPU, Unit: "GB/s", Target: 0.6},
		func(e *harness.Env) (harness.Pair, error) {
			pair := randomWeights[float32](5, 5, conv.Mirror).onDevice(e, noise[float32](side, side, 1))
			pair.Amount = 8 * side * side / 1e9
			return pair.BesideBandwidth(e, limit.Copy, 8*side*side)
		})

	t.Kernel = "bilat"
	for _, channels := range []int{1, 3} {
		deviceBilateralRow[uint8](t, channels)
		deviceBilateralRow[float32](t, channels)
	}

	t.Kernel = "hist"
	deviceCountRow(t, "count noise", func() []uint8 { return noise[uint8](width, height, 1).Pix })
	deviceCountRow(t, "count constant", func() []uint8 { return constant(width, height).Pix })
}

// onDevice returns our side of a pair, with resident images and a check against the CPU backend.
func (f filter[T]) onDevice(e *harness.Env, src conv.Image[T]) harness.Pair {
	want := blank(src)
	in, out := src.With(harness.Upload(e, src.Pix)), src.With(harness.Upload(e, want.Pix))
	ours := func() error { return f.ours(e.Backend, out, in) }
	return harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Amount: gigapixels,
		Check: func() error {
			got, err := harness.Result(ours, out.Pix)
			if err != nil {
				return err
			}
			if err := f.ours(backend.Default(), want.Wrap(), src.Wrap()); err != nil {
				return err
			}
			return harness.Near(got, want.Pix, f.tolerance)
		},
	}
}

func deviceBilateralRow[T pixel](t *harness.Table, channels int) {
	work := fmt.Sprintf("bilateral %T %s", T(0), channelNames[channels])
	t.Run(harness.Row{Work: work, Peer: "CPU backend", Where: harness.GPU, Unit: unit, Target: 20}, func(e *harness.Env) (harness.Pair, error) {
		cpu, err := backend.CPU(backend.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(cpu)
		e.Describe(cpu.String())
		f, src := bilateral[T](bilateralRadius, conv.Mirror), scene[T](channels)
		pair, dst := f.onDevice(e, src), blank(src)
		pair.Peer = harness.Loop(func() error { return f.ours(cpu, dst.Wrap(), src.Wrap()) })
		return pair, nil
	})
}

func deviceCountRow(t *harness.Table, work string, makeData func() []uint8) {
	t.Run(harness.Row{Work: work, Peer: "PyTorch", Where: harness.GPU, Unit: unit, Target: 4}, func(e *harness.Env) (harness.Pair, error) {
		peer, err := python.Use(e, bincount.Script)
		if err != nil {
			return harness.Pair{}, err
		}
		data := makeData()
		counts, resident := harness.Upload(e, make([]uint64, 256)), harness.Upload(e, data)
		ours := func() error { return hist.CountOn(e.Backend, counts, resident) }
		return harness.Pair{
			Ours:   harness.Queued(e.Backend, ours),
			Peer:   peer.Run,
			Amount: float64(len(data)) / 1e9,
			Check: func() error {
				want, err := python.Result[uint64](peer)
				if err != nil {
					return err
				}
				got, err := harness.Result(ours, counts)
				if err != nil {
					return err
				}
				return harness.Equal(got, want)
			},
		}, peer.Prepare("bincount", python.Array("data", data))
	})
}
