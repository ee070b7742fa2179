package selftest_test

import (
	"io"
	"testing"

	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/rigid"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/volume"
)

// A program may defer Close before it looks at the constructor's error.
func TestClosingNilDoesNothing(t *testing.T) {
	for _, c := range []io.Closer{
		(*sparse.Matrix[float32])(nil), (*collide.Set)(nil), (*fft.Plan[complex64])(nil), (*fft.RealPlan[float32, complex64])(nil),
		(*lbm.Simulation[float32])(nil), (*rigid.Solver)(nil), (*sort.Tree[uint32])(nil), (*volume.Volume)(nil),
	} {
		if err := c.Close(); err != nil {
			t.Errorf("%T: %v", c, err)
		}
	}
}
