package main

import (
	"bytes"
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/opencv"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
)

func countRows(t *harness.Table) {
	t.Kernel = "hist"
	t.Run(besideOpenCV("count noise", 1.2), func(e *harness.Env) (harness.Pair, error) {
		return countPair(e, noise[uint8](width, height, 1))
	})
	t.Run(besideOpenCV("count constant", 2), func(e *harness.Env) (harness.Pair, error) {
		return countPair(e, constant(width, height))
	})
}

func constant(width, height int) conv.Image[uint8] {
	return conv.Image[uint8]{Pix: bytes.Repeat([]byte{77}, width*height), Width: width, Height: height, Channels: 1, Stride: width}
}

func prepareCount(peer *python.Peer, m conv.Image[uint8], channel, threads int) error {
	return peer.Prepare("count", append(opencv.Image(m, threads), python.Int("channel", channel))...)
}

func countPair(e *harness.Env, m conv.Image[uint8]) (harness.Pair, error) {
	peer, err := python.Use(e, opencv.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	counts := backend.Wrap(make([]uint64, 256))
	ours := func() error { return hist.CountOn(e.Backend, counts, backend.Wrap(m.Pix)) }
	return harness.Pair{
		Ours:   harness.Loop(ours),
		Peer:   peer.Run,
		Amount: gigapixels,
		Linger: opencv.Linger,
		Check: func() error {
			got, err := harness.Result(ours, counts)
			want, errPeer := python.Result[uint64](peer)
			return errors.Join(err, errPeer, harness.Equal(got, want))
		},
	}, prepareCount(peer, m, 0, e.Threads)
}
