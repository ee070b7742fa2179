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

func checkSoftmax[T vec.Float](t *testing.T, b *backend.Backend, p testkit.Placement, x []T, cols int) {
	t.Helper()
	var want, distance []float64
	for row := range slices.Chunk(x, cols) {
		greatest := float64(slices.Max(row))
		exp := func(x float64) float64 { return math.Exp(x - greatest) }
		sum := accurateSum(row, exp)
		for _, v := range row {
			want, distance = append(want, exp(float64(v))/sum), append(distance, min(greatest-float64(v), 1000))
		}
	}
	got := apply(t, b, p, x, func(dst, x backend.Buffer[T]) error { return vec.SoftmaxOn(b, dst, x, cols) })
	least, _ := limits[T]()
	near(t, fmt.Sprint("rows of ", cols), got, want, func(i int) float64 {
		return (32+distance[i])*testkit.Epsilon[T]()*want[i] + min(want[i], 8*least) + min(math.Ceil(want[i]), least*testkit.Epsilon[T]())
	})
}

func TestSoftmax(t *testing.T) { everywhere(t, testSoftmax[float32], testSoftmax[float64]) }

func testSoftmax[T vec.Float](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	_, greatest := limits[T]()
	checkSoftmax(t, b, testkit.BeforeGuard, convert[T]([]float64{
		1e4, 1e4, -inf, -inf, -inf, -inf, 1, inf, 2, 1, nan, 2, nan, -inf, -inf, greatest, -greatest, 0, -1e4, -1e4 - 1, -1e4 - 95,
	}), 3)
	for i, s := range shapes(b) {
		for kind := range 4 {
			x := testkit.Uniform[T](r, s.rows*s.cols)
			for j := range x {
				if x[j] = x[j]*[...]T{1, 60, 5, 5}[kind] - 100*T(kind); kind == 2 && j%s.cols < s.cols*3/4 {
					x[j] = T(-inf)
				}
			}
			if kind == 3 {
				x[r.IntN(len(x))] = T([]float64{nan, inf}[i%2])
			}
			checkSoftmax(t, b, placement(i+kind), x, s.cols)
		}
	}
}

// checkLayerNorm takes x times 2^exponent.
func checkLayerNorm[T vec.Float](t *testing.T, b *backend.Backend, p testkit.Placement, x, gain, bias []T, exponent int, eps T) {
	t.Helper()
	var want []float64
	var scaled []T
	for row := range slices.Chunk(x, len(gain)) {
		first, n := float64(row[0]), float64(len(row))
		mean := accurateSum(row, func(x float64) float64 { return x - first }) / n
		variance := accurateSum(row, func(x float64) float64 { return (x - first - mean) * (x - first - mean) }) / n
		spread := math.Hypot(math.Sqrt(variance), math.Ldexp(math.Sqrt(float64(eps)), -exponent))
		for j, v := range row {
			want = append(want, (float64(v)-first-mean)/spread*float64(gain[j])+float64(bias[j]))
			scaled = append(scaled, T(math.Ldexp(float64(v), exponent)))
		}
	}
	got := apply(t, b, p, scaled, func(dst, x backend.Buffer[T]) error {
		return vec.LayerNormOn(b, dst, x, testkit.Place(t, b, p, gain), testkit.Place(t, b, p, bias), eps)
	})
	near(t, fmt.Sprintf("rows of %d from %v, eps %v", len(gain), scaled[0], eps), got, want, func(i int) float64 {
		return 32 * testkit.Epsilon[T]() * (1 + math.Abs(want[i]))
	})
}

// On a device, short rows share a work-group, and the last group is filled up with empty ones.
func TestRowsKeepTheirOwnStatistics(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		for _, cols := range []int{129, 1025} {
			x, gain := testkit.Uniform[float32](r, 3*cols), testkit.Uniform[float32](r, cols)
			for i := range cols {
				x[cols+i] *= 1e30
			}
			checkLayerNorm(t, b, testkit.BeforeGuard, x, gain, gain, 0, 0)
			checkSoftmax(t, b, testkit.BeforeGuard, x, cols)
		}
	})
}

func TestLayerNorm(t *testing.T) { everywhere(t, testLayerNorm[float32], testLayerNorm[float64]) }

func testLayerNorm[T vec.Float](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	_, greatest := limits[T]()
	huge := math.Ilogb(greatest)
	checkLayerNorm(t, b, testkit.BeforeGuard, []T{1e4 - 1, 1e4, 1e4 + 1, 1, T(nan), 2, 1, T(inf), 2}, []T{1, 1, 1}, []T{0, 0, 0}, 0, 0)
	for i, s := range shapes(b) {
		gain, bias := testkit.Uniform[T](r, s.cols), testkit.Uniform[T](r, s.cols)
		for j, kind := range []struct {
			mean, spread, slope T
			exponent            int
			eps                 T
		}{
			{0, 1, 0, 0, 1e-5}, {1e5, 1, 0, 0, 1e-5}, {0, 1, 50, 0, 0.5}, {0, 1, 0, huge, 1e-5}, {3, 1, 0, 10 - huge, 0},
			{0.7, 0, 0, 40, 1e-5}, {0.7, 0, 0, huge, 1e-12}, {0, 0, 0, 0, 1e-5},
		} {
			x := testkit.Uniform[T](r, s.rows*s.cols)
			for at := range x {
				x[at] = kind.mean + kind.spread*x[at] + kind.slope*T(at%s.cols)/T(s.cols)
			}
			checkLayerNorm(t, b, placement(i+j), x, gain, bias, kind.exponent, kind.eps)
		}
	}
}
