package vec_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

func checkZip[T vec.Float](t *testing.T, b *backend.Backend, p testkit.Placement, x, y []T, f vec.Binary) {
	t.Helper()
	got := apply(t, b, p, x, func(dst, x backend.Buffer[T]) error { return vec.ZipOn(b, dst, x, testkit.Place(t, b, p, y), f) })
	for i, u := range x {
		v := y[i%len(y)]
		want, allowed := float64([...]T{u + v, u - v, u * v, u / v, min(u, v), max(u, v), 0}[f]), 0.0
		switch {
		case f == vec.Hypot:
			want, allowed = math.Hypot(float64(u), float64(v)), 4
		case f == vec.Div && onDevice(b):
			allowed = 3
		}
		if ulps(got[i], want) > allowed {
			t.Fatalf("%v(%v, %v) at %d of %d by %d is %v, want %v", f, u, v, i, len(x), len(y), got[i], want)
		}
	}
}

func TestZip(t *testing.T) { everywhere(t, testZip[float32], testZip[float64]) }

func testZip[T vec.Float](t *testing.T, b *backend.Backend) {
	r, y := testkit.Rand(t), specials[T]()
	var x []T
	for _, v := range y {
		for range y {
			x = append(x, v)
		}
	}
	for f := vec.Add; f <= vec.Hypot; f++ {
		checkZip(t, b, placement(int(f)), x, y, f)
	}
	for i, s := range shapes(b) {
		x := testkit.Uniform[T](r, s.rows*s.cols)
		for j, period := range []int{1, s.cols, len(x)} {
			checkZip(t, b, placement(i+j), x, testkit.Uniform[T](r, period), vec.Binary((3*i+j)%7))
		}
	}

	both := testkit.Upload(t, b, []T{1, 2, 3, 4})
	testkit.Check(t, vec.ZipOn(b, both, backend.Wrap([]T{10, 10, 10, 10}), both, vec.Sub))
	testkit.Check(t, vec.ZipOn(b, both, both, both, vec.Mul))
	if got := fmt.Sprint(testkit.Download(t, both)); got != "[81 64 49 36]" {
		t.Errorf("with y as dst: %s", got)
	}
}
