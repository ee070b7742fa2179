package blas_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/testkit"
)

// lengths returns the lengths that an unrolled loop may leave over, and one that is cut into
// blocks.
func lengths(be *backend.Backend) []int {
	if testkit.Simulated(be) {
		return []int{0, 1, 3, 4, 7, 255, 256, 1031}
	}
	var all []int
	for n := range testkit.Size(140, 71) {
		all = append(all, n)
	}
	return append(all, 255, 256, 1023, testkit.Size(300_007, 17_001))
}

// eachPair calls f with two random vectors of each length, and a placement for them.
func eachPair[T blas.Float](t *testing.T, f func(t *testing.T, be *backend.Backend, where testkit.Placement, x, y []T)) {
	data := testkit.Uniform[T](testkit.Rand(t), 2*slices.Max(lengths(backend.Naive())))
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.NeedType[T](t, be)
		for _, n := range lengths(be) {
			f(t, be, testkit.BeforeGuard, data[:n], data[n:2*n])
			if n < 5000 {
				f(t, be, testkit.Placements[1+n%3], data[:n], data[n:2*n])
			}
		}
	})
}

// combine returns alpha*x + beta*y, and copies of x and y with NaNs where a zero discards them.
func combine[T blas.Float](f factorPair, x, y []T) (want answer[T], xIn, yIn []T) {
	want = newAnswer[T](len(y))
	for i := range y {
		want.set(i, f.alpha, float64(x[i]), math.Abs(float64(x[i])), f.beta, y[i])
	}
	xIn, yIn = slices.Clone(x), slices.Clone(y)
	if f.alpha == 0 {
		poison(xIn)
	}
	if f.beta == 0 {
		poison(yIn)
	}
	return want, xIn, yIn
}

func TestAxpby(t *testing.T) { both(t, testAxpby[float32], testAxpby[float64]) }

// testAxpby also covers Axpy and Scal, with the factors that they stand for.
func testAxpby[T blas.Float](t *testing.T) {
	eachPair(t, func(t *testing.T, be *backend.Backend, where testkit.Placement, x, y []T) {
		for _, f := range []factorPair{{-0.75, 1.5}, {2.5, 1}, {2.5, 0}, {0, -0.5}, {0, 0}, {0, 1}} {
			want, x, y := combine(f, x, y)
			bx, by := testkit.Place(t, be, where, x), testkit.Place(t, be, where, y)
			var err error
			switch odd := len(x)%2 == 1; {
			case odd && f.beta == 1:
				err = blas.AxpyOn(be, T(f.alpha), bx, by)
			case odd && f.alpha == 0:
				err = blas.ScalOn(be, T(f.beta), by)
			default:
				err = blas.AxpbyOn(be, T(f.alpha), bx, T(f.beta), by)
			}
			if err == nil {
				err = want.check(testkit.Download(t, by))
			}
			if err != nil {
				t.Fatalf("length %d, %+v, %v: %v", len(x), f, where, err)
			}
		}
	})
}

func TestAxpyLeavesNeighboursAlone(t *testing.T) {
	const longest, line = 70, 16 // float32s to a cache line
	x := slices.Repeat([]float32{1}, longest+2*line)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		bx, by := testkit.Upload(t, be, x), testkit.Upload(t, be, x)
		want := slices.Clone(x)
		step := 1
		if testkit.Simulated(be) {
			step = 7
		}
		for n := 0; n <= longest; n += step {
			for at := range line {
				from := (at + n) % line
				testkit.Check(t, blas.AxpyOn(be, 2, bx.Slice(from, from+n), by.Slice(at, at+n)))
				for i := range n {
					want[at+i] += 2
				}
				if i := testkit.FirstDifference(testkit.Download(t, by), want); i >= 0 {
					t.Fatalf("length %d at offset %d: element %d is wrong", n, at, i)
				}
			}
		}
	})
}

func TestAxpbyInPlace(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, where := range testkit.Placements {
			y := testkit.Place(t, be, where, slices.Repeat([]float32{1, 2, 3}, 45))
			testkit.Check(t, blas.AxpyOn(be, 1, y, y))
			testkit.Check(t, blas.AxpbyOn(be, 2, y, 3, y))
			testkit.Check(t, blas.AxpbyOn(be, 2, y, 0, y))
			if got := testkit.Download(t, y); !slices.Equal(got, slices.Repeat([]float32{20, 40, 60}, 45)) {
				t.Errorf("%v: got %v, want 20 40 60 throughout", where, got)
			}
		}
	})
}

func TestDotAndNrm2(t *testing.T) { both(t, testDotAndNrm2[float32], testDotAndNrm2[float64]) }

func testDotAndNrm2[T blas.Float](t *testing.T) {
	eachPair(t, func(t *testing.T, be *backend.Backend, where testkit.Placement, x, y []T) {
		bx, by := testkit.Place(t, be, where, x), testkit.Place(t, be, where, y)
		slack := 16 * testkit.Epsilon[T]()

		got, err := blas.DotOn(be, bx, by)
		testkit.Check(t, err)
		if want, size := compensatedDot(x, y); !(math.Abs(float64(got)-want) <= slack*size) {
			t.Fatalf("length %d, %v: Dot is %v, want %v", len(x), where, got, want)
		}

		got, err = blas.Nrm2On(be, bx)
		testkit.Check(t, err)
		squares, _ := compensatedDot(x, x)
		if want := math.Sqrt(squares); !(math.Abs(float64(got)-want) <= slack*want) {
			t.Fatalf("length %d, %v: Nrm2 is %v, want %v", len(x), where, got, want)
		}
	})
}

// compensatedDot is like dot, with Knuth's exact error of each addition added back.
func compensatedDot[T blas.Float](x, y []T) (sum, size float64) {
	var lost float64
	for i := range x {
		term := float64(float64(x[i]) * float64(y[i])) // the conversion keeps it from fusing
		next := sum + term
		taken := next - sum
		lost += (sum - (next - taken)) + (term - taken)
		sum = next
		size += math.Abs(term)
	}
	return sum + lost, size
}

func TestNrm2Range(t *testing.T) {
	both(t, func(t *testing.T) { testNrm2Range[float32](t, 120) }, func(t *testing.T) { testNrm2Range[float64](t, 1015) })
}

// testNrm2Range slides vectors from 2^-limit to 2^limit, where squares underflow and overflow.
func testNrm2Range[T blas.Float](t *testing.T, limit int) {
	r := testkit.Rand(t)
	var vectors [][]T
	var norms []float64
	for exponent := -limit; exponent <= limit; exponent += limit / testkit.Size(60, 10) {
		x := make([]T, 1+r.IntN(70))
		squares := new(big.Float).SetPrec(200)
		for i := range x {
			x[i] = T(math.Ldexp(float64(1-2*r.IntN(2))*(1+r.Float64()), exponent+r.IntN(7)-4))
			v := big.NewFloat(float64(x[i])).SetPrec(200)
			squares.Add(squares, v.Mul(v, v))
		}
		norm, _ := squares.Sqrt(squares).Float64()
		vectors, norms = append(vectors, x), append(norms, norm)
	}
	huge, tiny, inf, nan := math.Ldexp(1, limit), math.Ldexp(1, -limit), math.Inf(1), math.NaN()
	for _, special := range [][3]float64{{tiny, huge, huge}, {0, 0, 0}, {1, -inf, inf}, {inf, inf, inf}, {1, nan, nan}, {0, nan, nan}, {inf, nan, nan}} {
		x := make([]T, 41)
		x[2], x[40] = T(special[0]), T(special[1])
		vectors, norms = append(vectors, x), append(norms, special[2])
	}

	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.NeedType[T](t, be)
		for i, x := range vectors {
			norm, err := blas.Nrm2On(be, backend.Wrap(x))
			testkit.Check(t, err)
			got, want := float64(norm), norms[i]
			same := got == want || math.IsNaN(got) && math.IsNaN(want)
			if !same && !(math.Abs(got/want-1) <= 16*testkit.Epsilon[T]()) {
				t.Errorf("Nrm2 of %v is %v, want %v", x, got, want)
			}
		}
	})
	for _, x := range vectors { // the plain form has a short cut
		want, wantErr := blas.Nrm2On(nil, backend.Wrap(x))
		if got, err := blas.Nrm2(x); (err == nil) != (wantErr == nil) || cmp.Compare(got, want) != 0 {
			t.Errorf("Nrm2 of %v is %v, %v; Nrm2On gives %v, %v", x, got, err, want, wantErr)
		}
	}
}
