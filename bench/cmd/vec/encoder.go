package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/bench/peer/torch"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/examples/encoder/model"
)

var seeded = sync.OnceValue(func() model.Weights { return model.Seeded(1, model.Layers) })

// A batch is so many texts of so many tokens.
type batch struct{ texts, length int }

func encoderRows(t *harness.Table) {
	for _, b := range []batch{{1, 128}, {64, 32}} {
		row := harness.Row{Work: fmt.Sprintf("encoder %d×%d", b.texts, b.length), Peer: "PyTorch", Where: harness.CPU, Target: 1.2}
		t.Run(row, b.besidePyTorch)
		row.Where, row.Target = harness.GPU, 1
		t.Run(row, b.besidePyTorch)
		row.Peer, row.Where, row.Target = "its time in the library", harness.One, 0.95
		t.Run(row, b.shareInLibrary)
	}
}

// start returns a call that encodes seeded tokens, which come from the host on both sides.
func (b batch) start(e *harness.Env) (call func() error, tokens []int32, dst backend.Buffer[float32], err error) {
	encoder, err := model.New(e.Backend, seeded(), b.texts, b.length, blas.PackOptions{})
	if err != nil {
		return nil, nil, dst, err
	}
	e.Keep(encoder)
	r := rand.New(rand.NewPCG(1, 1))
	for range b.texts * b.length {
		tokens = append(tokens, r.Int32N(model.Vocabulary))
	}
	dst = harness.Upload(e, make([]float32, b.texts*model.Width))
	return func() error { return encoder.Encode(dst, tokens) }, tokens, dst, nil
}

func (b batch) besidePyTorch(e *harness.Env) (harness.Pair, error) {
	peer, err := python.Use(e, torch.Script)
	if err != nil {
		return harness.Pair{}, err
	}
	ours, tokens, dst, err := b.start(e)
	if err != nil {
		return harness.Pair{}, err
	}
	w := seeded()
	all := [][]float32{w.Tokens, w.Positions[:b.length*model.Width], w.AtFirst.Gain, w.AtFirst.Bias}
	for _, l := range w.Layers {
		all = append(all, l.QKV.Matrix, l.QKV.Bias, l.Mix.Matrix, l.Mix.Bias, l.Up.Matrix, l.Up.Bias, l.Down.Matrix, l.Down.Bias,
			l.AfterMix.Gain, l.AfterMix.Bias, l.AtLast.Gain, l.AtLast.Bias)
	}
	err = peer.Prepare("encoder", python.Array("weights", slices.Concat(all...)), python.Array("tokens", tokens),
		python.Int("texts", b.texts), python.Int("layers", model.Layers), python.Int("width", model.Width), python.Int("heads", model.Heads),
		python.Int("vocabulary", model.Vocabulary), python.Int("threads", e.Threads))
	return harness.Pair{
		Ours: harness.Queued(e.Backend, ours), Peer: peer.Run, Linger: native.OpenMPLinger,
		Check: agrees(ours, dst, func() ([]float32, error) { return python.Result[float32](peer) }, 1e-4),
	}, err
}

func (b batch) shareInLibrary(e *harness.Env) (harness.Pair, error) {
	ours, _, _, err := b.start(e)
	if err != nil {
		return harness.Pair{}, err
	}
	return harness.ShareInLibrary(ours)
}
