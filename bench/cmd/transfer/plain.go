package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/hist"
)

// plainCallRows time calls on slices, which is what a program gets from the tag alone.
func plainCallRows(t *harness.Table) {
	for _, size := range []int{16 << 20, 64 << 20, 256 << 20} {
		row := harness.Row{Peer: "pinned transfer", Where: harness.GPU, Unit: "GB/s", Target: 0.75}
		row.Work = fmt.Sprintf("plain saxpy, %d MB a vector", size>>20)
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			call, check := plainAxpy(e, size/4)
			return besidePinned(e, call, check, size, 2, 1)
		})
		row.Work = fmt.Sprintf("plain histogram, %d MB", size>>20)
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			data, counts := slices.Repeat([]uint8{0, 1, 2, 3}, size/4), make([]uint64, 256)
			call := func() error { return hist.CountOn(e.Backend, backend.Wrap(counts), backend.Wrap(data)) }
			return besidePinned(e, call, func() error {
				return cmp.Or(call(), harness.Equal(counts[:4], slices.Repeat([]uint64{uint64(size / 4)}, 4)))
			}, size, 1, 0)
		})
	}

	const allowance = 20 * time.Microsecond
	t.Run(harness.Row{Work: "small plain saxpy", Peer: "bare enqueue + 20 µs", Where: harness.GPU, Target: 1},
		func(e *harness.Env) (harness.Pair, error) {
			pair, err := smallCallPair(e, smallAxpy, true)
			bare := pair.Peer
			call, check := plainAxpy(e, smallLen)
			return harness.Pair{Ours: harness.Loop(call), Check: check, Peer: func(n int) (time.Duration, error) {
				took, err := bare(n)
				return took + time.Duration(n)*allowance, err
			}}, err
		})
}

func plainAxpy(e *harness.Env, n int) (call, check func() error) {
	x, y := slices.Repeat([]float32{1, 2, 3, 4}, n/4), make([]float32, n)
	call = func() error { return blas.AxpyOn(e.Backend, 1, backend.Wrap(x), backend.Wrap(y)) }
	return call, func() error {
		clear(y)
		return cmp.Or(call(), harness.Equal(y, x))
	}
}

// besidePinned sets a call beside so many uploads and downloads of pinned memory, each of the given bytes.
func besidePinned(e *harness.Env, call, check func() error, size, uploads, downloads int) (harness.Pair, error) {
	pinned, _, err := backend.AllocHost[uint8](e.Backend, size)
	e.Keep(pinned)
	resident := harness.Upload(e, make([]uint8, size))
	transfers := func() (err error) {
		for range uploads {
			err = cmp.Or(err, backend.Copy(e.Backend, resident, pinned))
		}
		for range downloads {
			err = cmp.Or(err, backend.Copy(e.Backend, pinned, resident))
		}
		return err
	}
	return harness.Pair{Ours: harness.Loop(call), Peer: harness.Loop(transfers), Amount: float64((uploads+downloads)*size) / 1e9, Check: check}, err
}
