package main

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/probe"
)

// openBare opens the row's device again, without the library.
func openBare(e *harness.Env) (*probe.Bare, error) {
	bare, err := probe.Open((*dev.Handle)(e.Backend).Info())
	if err == nil {
		e.Keep(bare)
	}
	return bare, err
}

func copyRows(t *harness.Table) {
	t.Run(harness.Row{Work: "upload 256 MB", Peer: "plain write", Where: harness.GPU, Unit: "GB/s", Target: 2},
		func(e *harness.Env) (harness.Pair, error) { return copyPair(e, true) })
	t.Run(harness.Row{Work: "download 256 MB", Peer: "plain read", Where: harness.GPU, Unit: "GB/s"},
		func(e *harness.Env) (harness.Pair, error) { return copyPair(e, false) })
}

func copyPair(e *harness.Env, up bool) (harness.Pair, error) {
	const size = 256 << 20
	bare, err := openBare(e)
	if err != nil {
		return harness.Pair{}, err
	}
	data, back := make([]byte, size), make([]byte, size)
	ours, peer := harness.Upload(e, data), bare.Buffer(size, false)
	rand.NewChaCha8([32]byte{}).Read(data)

	upload, download := func() error { return ours.CopyFrom(data) }, func() error { return ours.CopyTo(back) }
	write := func() error {
		bare.Write(peer, data)
		return bare.Finish()
	}
	read := func() error {
		bare.Read(back, peer)
		return bare.Err()
	}
	roundTrip := func(there, again func() error) error {
		clear(back)
		if err := cmp.Or(there(), again()); err != nil || bytes.Equal(back, data) {
			return err
		}
		return errors.New("what came back differs from what was sent")
	}
	pair := harness.Pair{
		Ours:   harness.Loop(download),
		Peer:   harness.Loop(read),
		Amount: size / 1e9,
		Check:  func() error { return cmp.Or(roundTrip(upload, download), roundTrip(write, read)) },
	}
	if up {
		pair.Ours, pair.Peer = harness.Loop(upload), harness.Loop(write)
	}
	return pair, nil
}

// A smallCall is a call on resident buffers, with a check of its result.
type smallCall func(e *harness.Env) (call, check func() error)

func smallCallRows(t *harness.Table) {
	for _, row := range []struct {
		work  string
		call  smallCall
		waits bool
	}{
		{"small saxpy, queued", smallAxpy, false},
		{"small saxpy, awaited", smallAxpy, true},
		{"small gaussian, queued", gaussianOf(4), false},
	} {
		t.Run(harness.Row{Work: row.work, Peer: "bare enqueue", Where: harness.GPU},
			func(e *harness.Env) (harness.Pair, error) { return smallCallPair(e, row.call, row.waits) })
	}
}

const smallLen = 1024

func smallCallPair(e *harness.Env, small smallCall, waits bool) (harness.Pair, error) {
	bare, err := openBare(e)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Describe("a bare enqueue is of a SAXPY whose arguments are already set. A small call should take at most 10 µs longer.")
	x, y := bare.Buffer(4*smallLen, false), bare.Buffer(4*smallLen, false)
	bare.Write(x, make([]byte, 4*smallLen))
	bare.Write(y, make([]byte, 4*smallLen))
	k := bare.Kernel("axpy", x, y)
	enqueue := func(n int) error {
		for range n {
			bare.Launch(k, smallLen, 64)
		}
		return bare.Finish()
	}
	call, check := small(e)
	pair := harness.Pair{Ours: harness.Queued(e.Backend, call), Peer: harness.Timed(enqueue), Check: check}
	if waits {
		pair.Ours = harness.Loop(func() error { return cmp.Or(call(), e.Backend.Sync()) })
		pair.Peer = harness.Loop(func() error { return enqueue(1) })
	}
	return pair, enqueue(1)
}

func smallAxpy(e *harness.Env) (call, check func() error) {
	data := harness.Uniform[float32](smallLen, 1)
	x, y := harness.Upload(e, data), harness.Upload(e, make([]float32, smallLen))
	call = func() error { return blas.AxpyOn(e.Backend, 1, x, y) }
	return call, func() error {
		got, err := harness.Result(call, y)
		if err != nil {
			return err
		}
		return harness.Equal(got, data)
	}
}

// gaussianOf blurs a flat square, which leaves it as it is.
func gaussianOf(side int) smallCall {
	return func(e *harness.Env) (call, check func() error) {
		flat := slices.Repeat([]uint8{100}, side*side)
		src, dst := harness.Upload(e, flat), harness.Upload(e, make([]uint8, len(flat)))
		call = func() error {
			return conv.GaussianOn(e.Backend, probe.Gray(dst, side, side), probe.Gray(src, side, side), 3, 1, conv.Mirror)
		}
		return call, func() error {
			got, err := harness.Result(call, dst)
			if err != nil {
				return err
			}
			return harness.Equal(got, flat)
		}
	}
}
