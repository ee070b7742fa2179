package sparse_test

import (
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/testkit"
)

// The mean of many values of 0.1 is 0.1, where one running sum in float32 loses two digits.
func TestLongRowOfLikeTerms(t *testing.T) {
	n := testkit.Size(10_000_000, 300_000)
	columns := make([]int32, n)
	for j := range columns {
		columns[j] = int32(j)
	}
	csr, err := sparse.NewCSR(1, n, []int32{0, int32(n)}, columns, testkit.Repeat[float32](t, 0.1, n))
	testkit.Check(t, err)
	ones := testkit.Repeat[float32](t, 1, 2*n)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		if testkit.Simulated(be) {
			t.Skip("too many terms for a simulated device")
		}
		a, err := sparse.NewMatrixOn(be, csr)
		testkit.Check(t, err)
		defer a.Close()
		means := make([]float32, 3)
		testkit.Check(t, a.MulVec(1/float32(n), ones[:n], 0, means[:1]))
		testkit.Check(t, a.MulMat(2, 1/float32(n), ones, 2, 0, means[1:], 2))
		for _, mean := range means {
			if !(math.Abs(float64(mean)-0.1) < 1e-5) {
				t.Errorf("the means are %v, want 0.1", means)
			}
		}
	})
}

func TestManyDuplicatesKeepTheirSum(t *testing.T) {
	const n = 300_000
	a, err := sparse.FromTriplets(1, 1, make([]int32, n), make([]int32, n), slices.Repeat([]float32{0.3}, n))
	testkit.Check(t, err)
	if math.Abs(float64(a.Values[0])/(0.3*n)-1) > 1e-6 {
		t.Errorf("the sum is %v, want %v", a.Values[0], 0.3*n)
	}
}
