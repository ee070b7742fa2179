package blas_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

// toEightBits rounds to nearest, with ties to even.
func toEightBits(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.RoundToEven(256*fraction), exponent-8)
}

func pack[T blas.Float](t *testing.T, be *backend.Backend, b operand[T], at testkit.Placement, bfloat16 bool) *blas.Packed[T] {
	t.Helper()
	p, err := blas.PackOn(be, b.t, b.rows, b.cols, testkit.Place(t, be, at, b.data), b.ld, blas.PackOptions{BFloat16: bfloat16})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, p.Close()) })
	return p
}

func TestPacked(t *testing.T) {
	both(t, func(t *testing.T) { testPacked[float32](t, false) }, func(t *testing.T) { testPacked[float64](t, false) })
	t.Run("BFloat16", func(t *testing.T) { testPacked[float32](t, true) })
}

func testPacked[T blas.Float](t *testing.T, bfloat16 bool) {
	shapes := [][3]int{{0, 5, 5}, {3, 0, 5}, {3, 20, 0}, {1, 1, 1}, {20, 3, 900}, {16, 130, 401}, {13, 260, 70}, {3, 70, 403}, {40, 131, 50}, {2, 16, 9}, {5, 21, 30}, {3, 3, 3}, {2, 700, 16}}
	if !testing.Short() {
		shapes = append(shapes, [3]int{1, 130, 4500}, [3]int{2, 129, 33}, [3]int{7, 512, 130}, [3]int{190, 70, 510}, [3]int{13, 270, 510}, [3]int{4, 130, 1500})
	}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.NeedType[T](t, be)
		r, shapes := testkit.Rand(t), slices.Clone(shapes)
		if (*dev.Handle)(be).Kind() != dev.Device { // every tile of the micro-kernel
			for m := 1; m <= 7; m++ {
				for n := 9; n <= 75; n += 6 {
					shapes = append(shapes, [3]int{m, n, 19})
				}
			}
		} else if testing.Short() && testkit.Epsilon[T]() < 1e-10 {
			t.Skip("its programs take long to build")
		}
		for i, shape := range shapes {
			m, n, k, at := shape[0], shape[1], shape[2], testkit.Placements[i%4]
			b := newOperand[T](r, transposes[i%2], k, n, i%3, 1, false)
			p := pack(t, be, b, at, bfloat16)
			for j := 0; bfloat16 && j < len(b.data); j++ {
				b.data[j] = T(toEightBits(float64(b.data[j])))
			}
			for _, f := range []factorPair{factors[i%len(factors)], {0, 0.5}}[:1+i%2] {
				a, c := newOperand[T](r, blas.NoTrans, m, k, 2, 1, false), newOperand[T](r, blas.NoTrans, m, n, i%2, 1, false)
				want := multiply(f.alpha, a, b, f.beta, c)
				out := testkit.Place(t, be, at, c.data)
				testkit.Check(t, p.MulBuffer(m, T(f.alpha), testkit.Place(t, be, at, a.data), a.ld, T(f.beta), out, c.ld))
				if err := want.check(testkit.Download(t, out)); err != nil {
					t.Fatalf("%v by %v, %v: %v", shape, f, b.t, err)
				}
			}
		}
	})
}

func TestBFloat16Rounding(t *testing.T) {
	inf, quietOnlyInItsLowHalf := float32(math.Inf(1)), math.Float32frombits(0x7f800001)
	row := []float32{1 + 0x1p-8, 1 + 3*0x1p-8, 1 + 0x1p-8 + 0x1p-23, -2 + 0x1p-9, math.MaxFloat32, -inf, quietOnlyInItsLowHalf, 0x1p-100, 3}
	want := []float32{1, 1 + 0x1p-6, 1 + 0x1p-7, -2, inf, -inf, inf - inf, 0x1p-100, 3}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		got := make([]float32, len(row))
		p := pack(t, be, operand[float32]{rows: 1, cols: len(row), ld: len(row), data: row}, testkit.BeforeGuard, true)
		testkit.Check(t, p.Mul(1, 1, []float32{1}, 1, 0, got, len(got)))
		if slices.Compare(got, want) != 0 {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestPackedErrors(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		x, c := make([]float32, 6), make([]float32, 6)
		refused := func(tB blas.Transpose, k, n, ldb int) error {
			_, err := blas.PackOn(be, tB, k, n, backend.Wrap(x), ldb, blas.PackOptions{})
			return err
		}
		testkit.Invalid(t, refused(2, 2, 3, 3), "t is")
		testkit.Invalid(t, refused(blas.NoTrans, -1, 3, 3), "k is -1")
		testkit.Invalid(t, refused(blas.Trans, 3, 2, 2), "ldb is 2")
		testkit.Invalid(t, refused(blas.NoTrans, 3, 3, 3), "b has 6 elements")
		testkit.Invalid(t, refused(blas.NoTrans, 3, 1, math.MaxInt/2+1), "too large")
		_, err := blas.PackOn(be, blas.NoTrans, 1, 1, backend.Wrap([]float64{1}), 1, blas.PackOptions{BFloat16: true})
		testkit.Invalid(t, err, "float32")

		for _, bfloat16 := range []bool{false, true} {
			p := pack(t, be, operand[float32]{rows: 2, cols: 3, ld: 3, data: x}, testkit.Resident, bfloat16)
			testkit.Invalid(t, p.Mul(-1, 1, x, 2, 0, c, 3), "m is -1")
			testkit.Invalid(t, p.Mul(2, 1, x, 1, 0, c, 3), "lda is 1")
			testkit.Invalid(t, p.Mul(2, 1, x, 2, 0, c, 2), "ldc is 2")
			testkit.Invalid(t, p.Mul(3, 1, x, 2, 0, c, 3), "c has 6 elements")
			testkit.Invalid(t, p.Mul(2, 1, x, 2, 0, x, 3), "overlaps")
			testkit.Check(t, p.Close())
			if err := p.Mul(2, 1, x, 2, 0, c, 3); !errors.Is(err, backend.ErrClosed) {
				t.Errorf("after Close: %v", err)
			}
		}
	})
	for _, p := range []*blas.Packed[float32]{nil, {}} {
		testkit.Invalid(t, p.Mul(0, 1, nil, 0, 0, nil, 0), "did not come from Pack")
		testkit.Check(t, p.Close())
	}
}

func TestPackedPromises(t *testing.T) {
	const m, n, k = 20, 300, 512
	r := testkit.Rand(t)
	a, b, c := testkit.Uniform[float32](r, m*k), newOperand[float32](r, blas.NoTrans, k, n, 0, 1, false), make([]float32, 2*m*n)
	packed := map[*backend.Backend][]*blas.Packed[float32]{}
	call := func(be *backend.Backend) error {
		for len(packed[be]) < 2 {
			p, err := blas.PackOn(be, b.t, k, n, backend.Wrap(b.data), n, blas.PackOptions{BFloat16: len(packed[be]) == 1})
			if err != nil {
				return err
			}
			packed[be] = append(packed[be], p)
		}
		return errors.Join(packed[be][0].Mul(m, 1, a, k, 0, c, n), packed[be][1].Mul(m, 1, a, k, 0, c[m*n:], n))
	}
	testkit.NoAllocs(t, call)
	testkit.Profiled(t, call)
	testkit.SameBits(t, func(be *backend.Backend) ([]float32, error) {
		err := call(be)
		return slices.Clone(c), err
	})
}
