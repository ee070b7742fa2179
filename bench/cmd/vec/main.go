// Command vec times the steps of whole jobs: package vec, sort.TopK and sort.Kth, blas.Packed, and the encoder of
// examples/encoder. The peers are MKL, tphakala/simd, NumPy, PyTorch and the memory's bandwidth. Run it with -h for the
// flags.
package main

import (
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "vec"
		mathRows[float32](t)
		mathRows[float64](t)
		shortRows(t)
		bandwidthRows(t)
		t.Kernel = "topk"
		selectionRows(t)
		t.Kernel = "packed"
		packedRows(t)
		t.Kernel = "encoder"
		encoderRows(t)
		return nil
	})
}

// agrees checks what a call leaves in output against the peer's result.
func agrees[T harness.Float](call func() error, output backend.Buffer[T], peer func() ([]T, error), tolerance float64) func() error {
	return func() error {
		want, errPeer := peer()
		got, err := harness.Result(call, output)
		if err := errors.Join(err, errPeer); err != nil {
			return err
		}
		return harness.Near(got, want, tolerance)
	}
}
