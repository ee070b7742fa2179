package vec_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

func reduce[T vec.Float](t *testing.T, b *backend.Backend, p testkit.Placement, rows int, x []T, f vec.Reduction) []T {
	t.Helper()
	dst := testkit.Place(t, b, p, slices.Repeat([]T{77}, rows))
	testkit.Check(t, vec.ReduceOn(b, dst, testkit.Place(t, b, p, x), f))
	return testkit.Download(t, dst)
}

var terms = [...]func(float64) float64{
	vec.Sum: identity, vec.SumAbs: math.Abs, vec.SumSquares: func(x float64) float64 { return x * x },
}

func TestReduce(t *testing.T) { everywhere(t, testReduce[float32], testReduce[float64]) }

func testReduce[T vec.Float](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	for i, s := range shapes(b) {
		x := testkit.Uniform[T](r, s.rows*s.cols)
		if s.rows > 1 {
			x[s.cols+r.IntN(s.cols)] = T(nan)
			for j := range s.cols {
				x[j] = T([]float64{0, minusZero}[r.IntN(2)])
			}
		}
		for f := vec.Sum; f <= vec.Greatest; f++ {
			for j, got := range reduce(t, b, placement(i+int(f)), s.rows, x, f) {
				row, what := x[j*s.cols:][:s.cols], fmt.Sprintf("%v of row %d of %v", f, j, s)
				if f < vec.Least {
					size := accurateSum(row, func(x float64) float64 { return math.Abs(terms[f](x)) })
					near(t, what, []T{got}, []float64{accurateSum(row, terms[f])}, func(int) float64 { return 16 * testkit.Epsilon[T]() * size })
				} else if want := [...]T{slices.Min(row), slices.Max(row)}[f-vec.Least]; ulps(got, float64(want)) > 0 {
					t.Fatalf("%s is %v, want %v", what, got, want)
				}
			}
		}
	}
	for f, want := range []float64{0, 0, 0, inf, -inf} {
		near(t, "empty rows", reduce[T](t, b, testkit.Resident, 2, nil, vec.Reduction(f)), []float64{want, want}, func(int) float64 { return 0 })
	}
}

// A running float32 sum of these terms would stop growing at about two million.
func TestLongSumKeepsItsAccuracy(t *testing.T) {
	const term = float32(0.1)
	x := testkit.Repeat(t, term, testkit.Size(100_000_000, 300_000))
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		got, want := make([]float32, 1), float64(term)*float64(len(x))
		testkit.Check(t, vec.ReduceOn(b, backend.Wrap(got), backend.Wrap(x), vec.Sum))
		near(t, "the sum", got, []float64{want}, func(int) float64 { return 1e-5 * want })
	})
}
