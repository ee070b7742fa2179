package vec_test

import (
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

var inf, nan, minusZero = math.Inf(1), math.NaN(), math.Copysign(0, -1)

func onDevice(b *backend.Backend) bool { return (*dev.Handle)(b).Kind() == dev.Device }

// everywhere runs a test in both precisions on every backend. A driver for the CPU takes seconds over each program, so
// short tests leave float64 to a GPU.
func everywhere(t *testing.T, single, double func(t *testing.T, b *backend.Backend)) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		t.Run("float32", func(t *testing.T) { single(t, b) })
		t.Run("float64", func(t *testing.T) {
			if testkit.NeedType[float64](t, b); testing.Short() && onDevice(b) && !(*dev.Handle)(b).Info().GPU {
				t.Skip("short")
			}
			double(t, b)
		})
	})
}

func convert[To, From vec.Float](x []From) []To {
	y := make([]To, len(x))
	for i, v := range x {
		y[i] = To(v)
	}
	return y
}

// limits returns the least normal number and the greatest finite one.
func limits[T vec.Float]() (least, greatest float64) {
	if mem.SizeOf[T]() == 4 {
		return 0x1p-126, math.MaxFloat32
	}
	return 0x1p-1022, math.MaxFloat64
}

// ulps returns the distance from got to want in units of T's last place. It is infinite if they differ in being a NaN
// or an infinity, or in the sign of an exact zero.
func ulps[T vec.Float](got T, want float64) float64 {
	g := float64(got)
	switch least, _ := limits[T](); {
	case g != g && want != want, math.IsInf(g, 0) && got == T(want):
		return 0
	case g != g || want != want || math.IsInf(want, 0), g == 0 && want == 0 && math.Signbit(g) != math.Signbit(want):
		return inf
	default:
		return math.Abs(g-want) / math.Ldexp(1, math.Ilogb(max(math.Abs(want), least))) / testkit.Epsilon[T]()
	}
}

// apply returns what a call makes of x, in the given placement. Every other placement works in place.
func apply[T vec.Float](t *testing.T, b *backend.Backend, p testkit.Placement, x []T, call func(dst, x backend.Buffer[T]) error) []T {
	t.Helper()
	in := testkit.Place(t, b, p, x)
	out := in
	if p%2 == 0 {
		out = testkit.Place(t, b, p, slices.Repeat([]T{T(nan)}, len(x)))
	}
	testkit.Check(t, call(out, in))
	return testkit.Download(t, out)
}

// near checks each element against want within its tolerance. A NaN must be matched by one.
func near[T vec.Float](t *testing.T, what string, got []T, want []float64, tolerance func(i int) float64) {
	t.Helper()
	for i, w := range want {
		if g := float64(got[i]); g != w && (g == g || w == w) && !(math.Abs(g-w) <= tolerance(i)) {
			t.Fatalf("%s: element %d of %d is %v, want %v within %.2g", what, i, len(want), g, w, tolerance(i))
		}
	}
}

// accurateSum is Neumaier's compensated sum of f(x).
func accurateSum[T vec.Float](x []T, f func(float64) float64) float64 {
	var sum, lost float64
	for _, v := range x {
		term := f(float64(v))
		next := sum + term
		if math.Abs(sum) >= math.Abs(term) {
			lost += sum - next + term
		} else {
			lost += term - next + sum
		}
		sum = next
	}
	return sum + lost
}

func identity(x float64) float64 { return x }

type shape struct{ rows, cols int }

// shapes are on both sides of the lengths at which a backend changes its method.
func shapes(b *backend.Backend) []shape {
	all := []shape{{1, 1}, {70, 1}, {67, 3}, {33, 8}, {35, 16}, {130, 17}, {5, 63}, {40, 384}, {3, 1001}, {2, 4096}, {3, 4097}, {1, 70_004}}
	if !testing.Short() && onDevice(b) {
		all = append(all, shape{9000, 32}, shape{3, 8192}, shape{5, 16_000}, shape{7, 32_768}, shape{2, 30_001}, shape{1, 1_200_001})
	}
	return all
}

func placement(i int) testkit.Placement { return testkit.Placements[i%len(testkit.Placements)] }
