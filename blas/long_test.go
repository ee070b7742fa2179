package blas_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

// The mean of many values of 0.1 is 0.1, where one running sum in float32 loses two digits or more.
func TestLongSumsOfLikeTerms(t *testing.T) {
	elements := testkit.Size(40_000_000, 400_000)
	tenths, ones := testkit.Repeat[float32](t, 0.1, elements), testkit.Repeat[float32](t, 1, elements)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		if testkit.Simulated(be) {
			t.Skip("too many terms for a simulated device")
		}
		a, b := backend.Wrap(ones), backend.Wrap(tenths)
		if (*dev.Handle)(be).Kind() == dev.Device {
			a, b = testkit.Upload(t, be, ones), testkit.Upload(t, be, tenths)
		}
		check := func(what string, means []float32, want float64, err error) {
			testkit.Check(t, err)
			for _, mean := range []float32{slices.Min(means), slices.Max(means)} {
				if !(math.Abs(float64(mean)/want-1) < 1e-4) {
					t.Errorf("%s: a mean is %v, want %v", what, mean, want)
				}
			}
		}
		for _, shape := range [][3]int{{1, 4, 1}, {1, 300, 1}, {4, 1, 1}, {3, 3, 1}, {2, 2, 3}, {13, 20, 1}} {
			m, n, count := shape[0], shape[1], shape[2]
			k := elements / max(m*n, n, m) / count
			for _, tA := range []blas.Transpose{blas.NoTrans, blas.Trans} {
				for _, tB := range []blas.Transpose{blas.NoTrans, blas.Trans} {
					lda, ldb := [...]int{k, m}[tA], [...]int{n, k}[tB]
					beta := float32(tA ^ tB) // half of the cases add the mean to something
					c := slices.Repeat([]float32{0.5}, m*n*count)
					err := blas.GemmBatchOn(be, tA, tB, m, n, k, 1/float32(k), a, lda, m*k, b, ldb, k*n, beta, backend.Wrap(c), n, m*n, count)
					check(fmt.Sprint(shape, tA, tB), c, 0.1+0.5*float64(beta), err)
				}
			}
		}
		k, y := elements/4, slices.Repeat([]float32{1}, 4)
		check("Gemv", y, 0.1, blas.GemvOn(be, blas.Trans, k, 4, 1/float32(k), b, 4, a.Slice(0, k), 0, backend.Wrap(y)))
	})
}
