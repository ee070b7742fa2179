package main

import (
	"flag"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/limit"
	"github.com/throughput/throughput/vec"
)

var farLen = flag.Int("far", 96<<20, "the float32 numbers in an array that no cache holds")

// A step is a call on rows of cols elements. It moves so many arrays as long as x, in the given way.
type step struct {
	name   string
	cols   int
	arrays int
	access limit.Access
	call   func(b *backend.Backend, dst, x, y backend.Buffer[float32], cols int) error
}

func bandwidthRows(t *harness.Table) {
	type buffer = backend.Buffer[float32]
	add := func(b *backend.Backend, dst, x, y buffer, cols int) error {
		return vec.ZipOn(b, dst, x, y.Slice(0, cols), vec.Add)
	}
	reduce := func(f vec.Reduction) func(b *backend.Backend, dst, x, _ buffer, cols int) error {
		return func(b *backend.Backend, dst, x, _ buffer, cols int) error {
			return vec.ReduceOn(b, dst.Slice(0, x.Len()/cols), x, f)
		}
	}
	softmax := func(b *backend.Backend, dst, x, _ buffer, cols int) error { return vec.SoftmaxOn(b, dst, x, cols) }
	layerNorm := func(b *backend.Backend, dst, x, y buffer, cols int) error {
		return vec.LayerNormOn(b, dst, x, y.Slice(0, cols), y.Slice(0, cols), 1e-5)
	}
	gelu := func(b *backend.Backend, dst, x, _ buffer, _ int) error { return vec.MapOn(b, dst, x, vec.GELU) }

	var x []float32
	for _, s := range []step{
		{"Add", *farLen, 3, limit.Copy, add}, {"Add", 384, 2, limit.Copy, add},
		{"Sum", *farLen, 1, limit.Read, reduce(vec.Sum)}, {"Sum", 384, 1, limit.Read, reduce(vec.Sum)},
		{"Greatest", 4096, 1, limit.Read, reduce(vec.Greatest)},
		{"Softmax", 32, 2, limit.Copy, softmax}, {"Softmax", 128, 2, limit.Copy, softmax}, {"Softmax", 1001, 2, limit.Copy, softmax},
		{"Softmax", 4096, 2, limit.Copy, softmax}, {"Softmax", 32000, 2, limit.Copy, softmax},
		{"LayerNorm", 384, 2, limit.Copy, layerNorm}, {"LayerNorm", 4096, 2, limit.Copy, layerNorm},
		{"GELU", *farLen, 2, limit.Copy, gelu},
	} {
		rows := max(*farLen/s.cols, 1)
		row := harness.Row{Work: fmt.Sprintf("%s %d×%d", s.name, rows, s.cols), Peer: "bandwidth", Where: harness.CPU | harness.GPU, Unit: "GB/s", Target: 0.85}
		if s.name == "GELU" {
			row.Target = 0
		}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			if len(x) < rows*s.cols {
				x = harness.Uniform[float32](max(*farLen, s.cols), 1)
			}
			return s.pair(e, x[:rows*s.cols])
		})
	}
}

// pair checks the first row against the naive backend, or the start of it if elements are independent.
func (s step) pair(e *harness.Env, x []float32) (harness.Pair, error) {
	xs, ys := harness.Upload(e, x), harness.Upload(e, x[:s.cols])
	dst, err := backend.Alloc[float32](e.Backend, len(x))
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(dst)
	ours := func() error { return s.call(e.Backend, dst, xs, ys, s.cols) }
	n := s.cols
	if s.access == limit.Copy {
		n = min(n, 1<<16)
	}
	want, tolerance := make([]float32, min(n, 1<<16)), 1e-5
	if s.access == limit.Read {
		want, tolerance = want[:1], 1e-9*float64(n)+1e-4
	}
	first := backend.Wrap(x[:n])
	pair := harness.Pair{
		Ours:   harness.Queued(e.Backend, ours),
		Amount: 4 * float64(s.arrays) * float64(len(x)) / 1e9,
		Check: agrees(ours, dst.Slice(0, len(want)), func() ([]float32, error) {
			return want, s.call(backend.Naive(), backend.Wrap(want), first, first, n)
		}, tolerance),
	}
	return pair.BesideBandwidth(e, s.access, 4*int64(s.arrays)*int64(len(x)))
}
