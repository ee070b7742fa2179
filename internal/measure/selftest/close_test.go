package selftest_test

import (
	"io"
	"testing"

	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/rigid"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/volume"
)

// A program may defer Close before it looks at the constructor's error. Packages fft and lbm test their own types.
func TestClosingNilDoesNothing(t *testing.T) {
	for _, c := range []io.Closer{
		(*sparse.Matrix[float32])(nil), (*collide.Set)(nil), (*rigid.Solver)(nil), (*sort.Tree[uint32])(nil), (*volume.Volume)(nil),
	} {
		if err := c.Close(); err != nil {
			t.Errorf("%T: %v", c, err)
		}
	}
}
