package main

import (
	"bytes"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/opencv"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
)

func countRows(t *harness.Table) {
	t.Kernel = "hist"
	t.Run(besideOpenCV("count noise", 1.2), func(e *harness.Env) (harness.Pair, error) {
		return countPair(e, noise[uint8](width, height, 1)), nil
	})
	t.Run(besideOpenCV("count constant", 2), func(e *harness.Env) (harness.Pair, error) {
		return countPair(e, constant(width, height)), nil
	})
}

func constant(width, height int) conv.Image[uint8] {
	return conv.Image[uint8]{Pix: bytes.Repeat([]byte{77}, width*height), Width: width, Height: height, Channels: 1, Stride: width}
}

func countPair(e *harness.Env, m conv.Image[uint8]) harness.Pair {
	useOpenCV(e)
	counts := backend.Wrap(make([]uint64, 256))
	ours := func() error { return hist.CountOn(e.Backend, counts, backend.Wrap(m.Pix)) }
	return harness.Pair{
		Ours: harness.Loop(ours),
		Peer: harness.Timed(func(times int) error {
			opencv.Count(times, m, 0)
			return nil
		}),
		Amount: gigapixels,
		Linger: opencv.Linger,
		Check: func() error {
			got, err := harness.Result(ours, counts)
			if err != nil {
				return err
			}
			return harness.Equal(got, opencv.Count(1, m, 0))
		},
	}
}
