package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/bench/peer/scipy"
	"github.com/throughput/throughput/bench/peer/torch"
	"github.com/throughput/throughput/examples/spectrogram/spectra"
	"github.com/throughput/throughput/fft"
)

const minute = 60 // seconds

func audioRows(t *harness.Table) {
	t.Kernel = "audio"
	for _, f := range []filtering{{48000, 0}, {4800, 0}, {255, 0}, {31, 0}, {48000, 512}} {
		row := harness.Row{Work: fmt.Sprintf("%d taps over a minute", f.taps), Peer: "SciPy", Where: harness.CPU, Target: 3}
		if f.block > 0 {
			row.Work, row.Where, row.Target = fmt.Sprintf("%s, %d samples at a time", row.Work, f.block), harness.One, 0
		}
		t.Run(row, f.besideSciPy)
	}
	row := harness.Row{Work: "log-mel of a minute", Peer: "PyTorch", Where: harness.CPU, Target: 2}
	t.Run(row, logMelBesidePyTorch)
	row.Where, row.Target = harness.GPU, 0
	t.Run(row, logMelBesidePyTorch)
	row.Peer, row.Where, row.Target = "its time in the library", harness.One, 0.9
	t.Run(row, func(e *harness.Env) (harness.Pair, error) {
		ours, _, _, err := startLogMel(e)
		if err != nil {
			return harness.Pair{}, err
		}
		return harness.ShareInLibrary(ours)
	})
}

// A filtering is of 48,000 samples a second, in calls of a block, or in one call if that is 0. SciPy always has them all.
type filtering struct{ taps, block int }

// besideSciPy makes a convolver in every call, since the peer too transforms the taps each time.
func (f filtering) besideSciPy(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, scipy.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	signal, taps := harness.Uniform[float32](48000*minute, 1), harness.Uniform[float32](f.taps, 2)
	dst, block := make([]float32, len(signal)), f.block
	if block == 0 {
		block = len(signal)
	}
	ours := func() error {
		v, err := fft.NewConvolverOn(e.Backend, taps)
		for i := 0; i < len(signal) && err == nil; i += block {
			err = v.Process(dst[i:i+block], signal[i:i+block])
		}
		return errors.Join(err, v.Close())
	}
	return harness.Pair{Ours: harness.Loop(ours), Peer: peer.Run, Check: func() error {
		want, err := python.Result[float32](peer)
		return errors.Join(err, ours(), harness.Near(dst, want, 2e-6*math.Sqrt(float64(f.taps))))
	}}, peer.Prepare("oaconvolve", python.Array("signal", signal), python.Array("taps", taps), python.Int("threads", e.Threads))
}

var speech = spectra.Config{Window: 400, Hop: 160, Bands: 80, Rate: 16000}

func startLogMel(e *harness.Env) (call func() error, samples []float32, dst backend.Buffer[float32], err error) {
	if e.Threads > 0 {
		e.LimitGoThreads() // the analyser sizes its batches by them
	}
	analyser, err := spectra.New(e.Backend, speech)
	if err != nil {
		return nil, nil, dst, err
	}
	e.Keep(analyser)
	samples = harness.Uniform[float32](int(speech.Rate)*minute, 1)
	dst = harness.Upload(e, make([]float32, fft.FrameCount(len(samples), speech.Window, speech.Hop)*speech.Bands))
	src := harness.Upload(e, samples)
	return func() error { return analyser.LogPower(dst, src) }, samples, dst, nil
}

func logMelBesidePyTorch(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, torch.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	ours, samples, dst, err := startLogMel(e)
	if err != nil {
		return harness.Pair{}, err
	}
	err = peer.Prepare("log_mel", python.Array("samples", samples), python.Array("window", speech.Hann()), python.Array("filters", speech.Filters()),
		python.Int("hop", speech.Hop), python.Float("floor", spectra.Floor), python.Int("threads", e.Threads))
	return harness.Pair{Ours: harness.Queued(e.Backend, ours), Peer: peer.Run, Linger: native.OpenMPLinger, Check: func() error {
		got, err := harness.Result(ours, dst)
		want, errPeer := python.Result[float32](peer)
		return errors.Join(err, errPeer, harness.Near(got, want, 1e-3))
	}}, err
}
