package sparse_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/matgen"
	"github.com/throughput/throughput/internal/testkit"
)

func open[T sparse.Float](tb testing.TB, b *backend.Backend, a *sparse.CSR[T]) *sparse.Matrix[T] {
	m, err := sparse.NewMatrixOn(b, a)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, m.Close()) })
	return m
}

// ragged has rows of the given lengths, unsorted and with duplicates and zeros of both signs.
func ragged[T sparse.Float](r *rand.Rand, cols int, lengths ...int) *sparse.CSR[T] {
	a := &sparse.CSR[T]{Rows: len(lengths), Cols: cols, RowPtr: []int32{0}}
	for _, length := range lengths {
		for range length {
			a.ColIdx = append(a.ColIdx, int32(r.IntN(cols)))
		}
		a.RowPtr = append(a.RowPtr, int32(len(a.ColIdx)))
	}
	a.Values = testkit.Uniform[T](r, len(a.ColIdx))
	for k := 0; k < len(a.Values); k += 7 {
		a.Values[k] *= 0
	}
	return a
}

// checkProduct compares got with alpha·op(A)·B + beta·C in float64. B and C have n columns, ld apart.
func checkProduct[T sparse.Float](t *testing.T, a *sparse.CSR[T], transposed bool, n, ld int, alpha T, b []T, beta T, c, got []T) {
	t.Helper()
	want, size, terms := make([]float64, len(c)), make([]float64, len(c)), make([]float64, len(c))
	for at, v := range c {
		if at%ld >= n {
			want[at] = float64(v)
		} else if beta != 0 {
			want[at] = float64(beta) * float64(v)
		}
		size[at] = math.Abs(want[at])
	}
	for row := range a.Rows {
		for k := a.RowPtr[row]; k < a.RowPtr[row+1] && alpha != 0; k++ {
			to, from := row*ld, int(a.ColIdx[k])*ld
			if transposed {
				to, from = from, to
			}
			for j := range n {
				term := float64(alpha) * float64(a.Values[k]) * float64(b[from+j])
				want[to+j] += term
				size[to+j] += math.Abs(term)
				terms[to+j]++
			}
		}
	}
	for at, w := range want {
		g, tolerance := float64(got[at]), (terms[at]+2)*(testkit.Epsilon[T]()*size[at]+0x1p-126)
		if math.IsNaN(g) != math.IsNaN(w) || math.IsInf(w, 0) && g != w || math.Abs(g-w) > tolerance {
			t.Fatalf("%d×%d, transposed %v, n %d, alpha %v, beta %v: element %d is %v, want %v",
				a.Rows, a.Cols, transposed, n, alpha, beta, at, g, w)
		}
	}
}

func checkProducts[T sparse.Float](t *testing.T, b *backend.Backend, a *sparse.CSR[T], m *sparse.Matrix[T], widths ...int) {
	r := testkit.Rand(t)
	for i, scalars := range [][2]T{{1, 0}, {-0.5, 2}, {0, 0.5}, {0, 0}} {
		alpha, beta, place := scalars[0], scalars[1], testkit.Placements[i]
		try := func(transposed bool, n, ld int, product func(in, out backend.Buffer[T]) error) {
			rows, cols := a.Rows, a.Cols
			if transposed {
				rows, cols = cols, rows
			}
			in, out := testkit.Uniform[T](r, max(cols*ld-ld+n, 0)), testkit.Uniform[T](r, max(rows*ld-ld+n, 0))
			if alpha == 0 && len(in) > 0 {
				in[0] = T(math.NaN())
			}
			if beta == 0 && len(out) > 0 {
				out[0] = T(math.NaN())
			}
			result := testkit.Place(t, b, place, out)
			testkit.Check(t, product(testkit.Place(t, b, place, in), result))
			checkProduct(t, a, transposed, n, ld, alpha, in, beta, out, testkit.Download(t, result))
		}
		try(false, 1, 1, func(x, y backend.Buffer[T]) error { return m.MulVecBuffer(alpha, x, beta, y) })
		try(true, 1, 1, func(x, y backend.Buffer[T]) error { return m.MulVecTransBuffer(alpha, x, beta, y) })
		for _, n := range widths {
			ld := n + i%2
			try(false, n, ld, func(in, out backend.Buffer[T]) error { return m.MulMatBuffer(n, alpha, in, ld, beta, out, ld) })
		}
	}
}

func bothTypes(t *testing.T, single, double func(*testing.T, *backend.Backend)) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		t.Run("float32", func(t *testing.T) { single(t, b) })
		t.Run("float64", func(t *testing.T) {
			testkit.NeedType[float64](t, b)
			double(t, b)
		})
	})
}

func TestProducts(t *testing.T) { bothTypes(t, testProducts[float32], testProducts[float64]) }

func testProducts[T sparse.Float](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	for _, a := range []*sparse.CSR[T]{ragged[T](r, 0), ragged[T](r, 3), ragged[T](r, 0, 0, 0), ragged[T](r, 9, 2, 0, 5)} {
		checkProducts(t, b, a, open(t, b, a), 1, 3, 8, 127, 150)
	}
	long := ragged[T](r, 6000, 3, 3000, 200, 0, 128)
	if testkit.Simulated(b) {
		checkProducts(t, b, long, open(t, b, long), 2)
		return
	}
	for _, a := range []*sparse.CSR[T]{
		long, matgen.Stencil[T](testkit.Size(35, 18), 7), matgen.Stencil[T](11, 27), matgen.PowerLaw[T](testkit.Size(24000, 1500)),
	} {
		checkProducts(t, b, a, open(t, b, a), 5)
	}
}

func TestPanels(t *testing.T) {
	a := matgen.PowerLaw[float64](testkit.Size(30000, 2000))
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		m := open(t, b, a)
		m.SetPanelColumns(a.Cols/2 - 1)
		checkProducts(t, b, a, m)
	})
}

func TestRealMatrices(t *testing.T) { bothTypes(t, testReal[float32], testReal[float64]) }

func testReal[T sparse.Float](t *testing.T, b *backend.Backend) {
	for name, entries := range map[string]int{
		"1138_bus": 4054, "bcsstk13": 83883, "adder_dcop_05": 11097, "rajat01": 43250, "lp_e226": 2768,
	} {
		if testing.Short() && entries > 5000 {
			continue
		}
		file, err := os.Open(testkit.DataFile(t, name+".mtx"))
		testkit.Check(t, err)
		a, err := sparse.ReadMatrixMarket[T](file)
		testkit.Check(t, errors.Join(err, file.Close()))
		if len(a.Values) != entries {
			t.Errorf("%s has %d entries, want %d", name, len(a.Values), entries)
		}
		checkProducts(t, b, a, open(t, b, a), 3)
	}
}

func TestPaddingNeverMeetsX(t *testing.T) { bothTypes(t, testPadding[float32], testPadding[float64]) }

func testPadding[T sparse.Float](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	a, err := ragged[T](r, 300, slices.Concat(r.Perm(40), []int{250})...).Transpose()
	testkit.Check(t, err)
	a, err = a.Transpose() // without duplicates, whose infinities could cancel
	testkit.Check(t, err)
	m := open(t, b, a)
	for _, bad := range []float64{math.Inf(1), math.NaN()} {
		for j := range 20 {
			x, y := testkit.Uniform[T](r, a.Cols), make([]T, a.Rows)
			x[j] = T(bad)
			testkit.Check(t, m.MulVec(1, x, 0, y))
			checkProduct(t, a, false, 1, 1, 1, x, 0, y, y)
		}
	}
}

func TestCSR(t *testing.T) {
	a, err := sparse.FromTriplets(2, 3, []int32{1, 0, 1, 1}, []int32{2, 0, 1, 2}, []float64{1, 2, 3, 4})
	testkit.Check(t, err)
	wantDense(t, a, 2, 0, 0, 0, 3, 5)
	transposed, err := a.Transpose()
	testkit.Check(t, err)
	wantDense(t, transposed, 2, 0, 0, 3, 0, 5)
	if diagonal, err := a.Diagonal(); err != nil || !slices.Equal(diagonal, []float64{2, 3}) {
		t.Errorf("the diagonal is %v, %v", diagonal, err)
	}

	_, err = sparse.NewCSR(1, 2, []int32{0, 1}, []int32{2}, []float32{1})
	testkit.Invalid(t, err, "ColIdx[0] is 2")
	_, err = sparse.NewMatrix(&sparse.CSR[float32]{Rows: 2, Cols: 2, RowPtr: []int32{0, 1, 0}})
	testkit.Invalid(t, err, "RowPtr[2] is 0")
	_, err = sparse.NewMatrix[float32](nil)
	testkit.Invalid(t, err, "nil")
	_, err = sparse.FromTriplets(1, 1, []int32{-1}, []int32{0}, []float32{1})
	testkit.Invalid(t, err, "rowIdx[0] is -1")
}

func TestBadCalls(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		m := open(t, b, matgen.Stencil[float32](2, 7))
		x, y := make([]float32, 8), make([]float32, 8)
		testkit.Invalid(t, m.MulVec(1, x[1:], 0, y), "x has 7")
		testkit.Invalid(t, m.MulVecTrans(1, x, 0, y[2:]), "y has 6")
		testkit.Invalid(t, m.MulVec(1, x, 0, x))
		testkit.Invalid(t, m.MulMat(2, 1, x, 1, 0, y, 2), "ldb 1")
		testkit.Invalid(t, m.MulMat(1, 1, x, math.MaxInt/2+1, 0, y, 1))
		testkit.Check(t, m.Close())
		for _, err := range []error{m.MulVec(1, x, 0, y), m.MulVecTrans(1, x, 0, y), m.MulMat(1, 1, x, 1, 0, y, 1)} {
			if !errors.Is(err, backend.ErrClosed) {
				t.Errorf("after Close: %v", err)
			}
		}
	})
}

func TestPromises(t *testing.T) {
	a := matgen.PowerLaw[float32](12000)
	x, y := testkit.Uniform[float32](testkit.Rand(t), 2*a.Cols), make([]float32, 3*a.Rows)
	matrices := map[*backend.Backend]*sparse.Matrix[float32]{}
	call := func(b *backend.Backend) error {
		if matrices[b] == nil {
			matrices[b] = open(t, b, a)
		}
		m := matrices[b]
		return errors.Join(m.MulVec(1, x[:a.Cols], 0, y[:a.Rows]), m.MulMat(2, 1, x, 2, 0, y[a.Rows:], 2))
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) {
		err := call(b)
		return slices.Clone(y), err
	})
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func TestConcurrentUse(t *testing.T) {
	a := matgen.PowerLaw[float32](200)
	x := testkit.Uniform[float32](testkit.Rand(t), a.Rows)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		m := open(t, b, a)
		var ys [8][200]float32
		testkit.Concurrently(t, func(g int) error { return m.MulVecTrans(float32(g), x, 0, ys[g][:]) })
		for g := range ys {
			checkProduct(t, a, true, 1, 1, float32(g), x, 0, ys[g][:], ys[g][:])
		}
	})
}

func BenchmarkMulVec(b *testing.B) {
	for name, a := range map[string]*sparse.CSR[float32]{
		"stencil": matgen.Stencil[float32](64, 27), "powerlaw": matgen.PowerLaw[float32](1 << 19),
	} {
		b.Run(name, func(b *testing.B) {
			testkit.Bench(b, testkit.Flops(2*float64(len(a.Values))), func(b *testing.B, be *backend.Backend) func() error {
				m, data := open(b, be, a), testkit.Uniform[float32](testkit.Rand(b), a.Cols)
				x, y := testkit.Upload(b, be, data), testkit.Upload(b, be, data)
				return func() error { return m.MulVecBuffer(1, x, 0, y) }
			})
		})
	}
}
