package gonumblas_test

import (
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/blas/gonumblas"
	"gonum.org/v1/gonum/blas"
)

func TestLongSumsOfLikeTerms(t *testing.T) {
	const n = 200_000
	var impl gonumblas.Implementation
	x, ones, y := slices.Repeat([]float32{0.3}, 2*n), slices.Repeat([]float32{1}, 2*n), make([]float32, 2)
	impl.Sgemv(blas.Trans, n, 2, 1, x, 2, ones, 1, 0, y, 1)
	for name, sum := range map[string]float32{
		"Sdot": impl.Sdot(n, x, 1, ones, 1), "Sdot with strides": impl.Sdot(n, x, 2, ones, -1),
		"Sasum": impl.Sasum(n, x, 1), "Sasum with a stride": impl.Sasum(n, x, 2), "Sgemv": y[1],
	} {
		if math.Abs(float64(sum)/(0.3*n)-1) > 1e-4 {
			t.Errorf("%s gives %v, want %v", name, sum, 0.3*n)
		}
	}
}
