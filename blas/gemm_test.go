package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

// A product describes one call of GemmBatch.
type product struct {
	tA, tB         blas.Transpose
	m, n, k        int
	alpha, beta    float64
	pad            int // elements between rows, and between matrices
	count          int
	shareA, shareB bool
}

// vary gives the i-th of a list of shapes its transposes, factors and padding. The cycles have
// coprime lengths, so a long list meets every combination.
func vary(i, m, n, k int) product {
	f := factors[i%len(factors)]
	return product{
		tA: transposes[i%2], tB: transposes[i/2%2], m: m, n: n, k: k,
		alpha: f.alpha, beta: f.beta, pad: []int{0, 3, 4}[i%3], count: 1,
	}
}

// A gemmCase is a product with its data and its right answer.
type gemmCase[T blas.Float] struct {
	product
	a, b, c operand[T]
	want    answer[T]
}

func newGemmCase[T blas.Float](r *rand.Rand, p product) gemmCase[T] {
	g := gemmCase[T]{product: p}
	g.a = newOperand[T](r, p.tA, p.m, p.k, p.pad, p.count, p.shareA)
	g.b = newOperand[T](r, p.tB, p.k, p.n, p.pad, p.count, p.shareB)
	g.c = newOperand[T](r, blas.NoTrans, p.m, p.n, p.pad, p.count, false)
	g.want = multiply(p.alpha, g.a, g.b, p.beta, g.c)
	return g
}

func (g gemmCase[T]) run(be *backend.Backend, a, b, c backend.Buffer[T]) error {
	if g.count == 1 {
		return blas.GemmOn(be, g.tA, g.tB, g.m, g.n, g.k, T(g.alpha), a, g.a.ld, b, g.b.ld, T(g.beta), c, g.c.ld)
	}
	return blas.GemmBatchOn(be, g.tA, g.tB, g.m, g.n, g.k,
		T(g.alpha), a, g.a.ld, g.a.stride, b, g.b.ld, g.b.stride, T(g.beta), c, g.c.ld, g.c.stride, g.count)
}

// result runs the case on a copy of C, and returns that.
func (g gemmCase[T]) result(be *backend.Backend) ([]T, error) {
	c := slices.Clone(g.c.data)
	return c, g.run(be, backend.Wrap(g.a.data), backend.Wrap(g.b.data), backend.Wrap(c))
}

// testProducts checks the products in both precisions, on each backend that is fast enough.
func testProducts(t *testing.T, products []product) {
	both(t, func(t *testing.T) { testProductsOf[float32](t, products) }, func(t *testing.T) { testProductsOf[float64](t, products) })
}

func testProductsOf[T blas.Float](t *testing.T, products []product) {
	r := testkit.Rand(t)
	var cases []gemmCase[T]
	for _, p := range products {
		cases = append(cases, newGemmCase[T](r, p))
	}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.NeedType[T](t, be)
		for i, g := range cases {
			if testkit.Simulated(be) && (i%5 != 0 || g.m*g.n*g.k*g.count > 30_000 || max(g.m, g.n, g.k) > 600) {
				continue
			}
			where := testkit.Placements[r.IntN(len(testkit.Placements))]
			a, b := testkit.Place(t, be, where, g.a.data), testkit.Place(t, be, where, g.b.data)
			c := testkit.Place(t, be, where, g.c.data)
			err := g.run(be, a, b, c)
			if err == nil {
				err = g.want.check(testkit.Download(t, c))
			}
			if err != nil {
				t.Fatalf("%+v, %v: %v", g.product, where, err)
			}
			if (*dev.Handle)(be).Kind() == dev.Tuned && g.count == 1 && g.m*g.n > 0 && g.m*g.n*g.k < 1<<21 { // small ones took another path
				c := slices.Clone(g.c.data)
				blas.GemmPlanned(be, g.tA, g.tB, g.m, g.n, g.k, T(g.alpha), g.a.data, g.a.ld, g.b.data, g.b.ld, T(g.beta), c, g.c.ld)
				if err := g.want.check(c); err != nil {
					t.Fatalf("%+v, planned: %v", g.product, err)
				}
			}
		}
	})
}

// TestGemmSmall meets every remainder of every register tile.
func TestGemmSmall(t *testing.T) {
	var products []product
	for m := 1; m <= testkit.Size(33, 15); m++ {
		for n := 1 + m%testkit.Size(1, 3); n <= testkit.Size(66, 34); n += testkit.Size(1, 3) {
			i := len(products)
			plain := vary(i, m, n, 1+i%11)
			plain.tA, plain.tB, plain.count = blas.NoTrans, blas.NoTrans, 1+i/11%2
			products = append(products, vary(i, m, n, 1+i%11))
			if m <= 17 && n <= 50 && i%2 == 0 {
				products = append(products, plain, plain) // two, so that i stays even
			}
		}
	}
	testProducts(t, products)
}

// TestGemmBlockEdges takes one size at a time across the powers of two and their multiples of
// three and nine, where blocks and tiles end.
func TestGemmBlockEdges(t *testing.T) {
	var sizes []int
	for _, base := range []int{16, 24, 36} {
		for size := base; size <= testkit.Size(4096, 256); size *= 2 {
			if size <= testkit.Size(512, 32) {
				sizes = append(sizes, size-1, size)
			}
			sizes = append(sizes, size+1)
		}
	}
	var products []product
	for _, size := range sizes {
		i, u, v := len(products), testkit.Size(28, 20), testkit.Size(36, 17)
		products = append(products, vary(i, size, u, v), vary(i+1, v, size, u), vary(i+2, u, v, size))
	}
	testProducts(t, products)
}

// TestGemmThinEdges has a few columns beyond the last whole vector, and every remainder of m and k beside them.
func TestGemmThinEdges(t *testing.T) {
	var products []product
	for _, whole := range []int{0, 32, 64, testkit.Size(448, 48)} {
		for i := range testkit.Size(40, 10) {
			p := vary(len(products), 48+i%9, whole+1+i%5, 48+i%8)
			p.tA, p.tB = blas.NoTrans, blas.NoTrans
			products = append(products, p)
		}
	}
	testProducts(t, append(products, vary(0, 49, 66, testkit.Size(651, 51))))
}

func TestGemmShapes(t *testing.T) {
	long, wide := testkit.Size(5003, 523), testkit.Size(200, 52)
	shapes := [][3]int{
		{1, 1, 1}, {1, 1, long}, {1, long, 1}, {long, 1, 1}, // vectors
		{1, wide, wide + 1}, {wide, 1, wide + 1}, {wide, wide + 1, 1}, // a vector and a matrix
		{3, long, 17}, {long, 3, 17}, {8, wide, wide}, {wide, 8, wide}, // skinny
		{2, 3, 4 * long}, {20, 16, long}, {16, 20, long + 1}, // deep
		{32, 32, 32}, {wide, wide - 40, wide - 4},
	}
	var products []product
	for _, s := range shapes {
		for range 4 {
			products = append(products, vary(len(products), s[0], s[1], s[2]))
		}
	}
	if !testing.Short() {
		products = append(products, vary(0, 301, 271, 530), vary(3, 70, 4200, 40))
		for range 4 { // in segments of k, and in strips
			products = append(products, vary(len(products), 7, 601, 1100), vary(len(products), 1, 701, 800),
				vary(len(products), 200, 70, 600))
		}
	}
	testProducts(t, products)
}

func TestGemmBatch(t *testing.T) {
	var products []product
	for _, s := range [][4]int{
		{1, 1, 1, 9}, {3, 3, 3, testkit.Size(2000, 70)}, {4, 1, 7, 5}, {1, 9, 4, 5}, {5, 7, 2, 0},
		{16, 16, 16, testkit.Size(100, 3)}, {20, 36, 12, 3}, {35, 33, 9, 2}, {testkit.Size(150, 17), 70, testkit.Size(90, 5), 3},
	} {
		for i := range 6 {
			p := vary(len(products), s[0], s[1], s[2])
			p.count, p.shareA, p.shareB = s[3], i == 1 || i == 5, i >= 4
			products = append(products, p)
		}
	}
	testProducts(t, products)
}

// TestGemmZeros relies on multiply, which fills whatever a zero factor discards with NaNs.
func TestGemmZeros(t *testing.T) {
	var products []product
	for _, s := range [][3]int{{1, 1, 1}, {48, 64, 8}, {37, 35, 9}, {0, 5, 5}, {5, 0, 5}, {5, 6, 0}, {0, 0, 0}} {
		for _, f := range []factorPair{{1, 0}, {0, 0.5}, {0, 0}, {0, 1}} {
			for count := 1; count <= 2; count++ {
				p := vary(len(products), s[0], s[1], s[2])
				p.alpha, p.beta, p.count = f.alpha, f.beta, count
				products = append(products, p)
			}
		}
	}
	testProducts(t, products)
}

func TestGemmKnownAnswers(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, test := range []struct {
			name          string
			m, n, k       int
			alpha, beta   float32
			a, b, c, want []float32
		}{
			{"by hand", 2, 2, 2, 2, -1, []float32{1, 2, 3, 4}, []float32{5, 6, 7, 8}, ones(4), []float32{37, 43, 85, 99}},
			{"beta 0 discards C", 1, 1, 1, 1, 0, []float32{2}, []float32{3}, []float32{nan}, []float32{6}},
			{"alpha 0 discards A", 1, 1, 1, 0, 0.5, []float32{nan}, ones(1), []float32{4}, []float32{2}},
			{"k 0 discards alpha", 1, 1, 0, inf, 0.5, nil, nil, []float32{4}, []float32{2}},
			{"no load past the end", 1, 16, 9, 1, 0, ones(9), ones(9 * 16), ones(16), slices.Repeat([]float32{9}, 16)},
			{"padding times infinity", 19, 21, 3, 1, 0, slices.Repeat([]float32{inf}, 19*3), ones(3 * 21), ones(19 * 21), slices.Repeat([]float32{inf}, 19*21)},
		} {
			a, b, c := testkit.Guard(t, test.a), testkit.Guard(t, test.b), testkit.Guard(t, test.c)
			testkit.Check(t, blas.GemmOn(be, blas.NoTrans, blas.NoTrans, test.m, test.n, test.k,
				test.alpha, backend.Wrap(a), test.k, backend.Wrap(b), test.n, test.beta, backend.Wrap(c), test.n))
			if !slices.Equal(c, test.want) {
				t.Errorf("%s: got %v, want %v", test.name, c, test.want)
			}
		}
	})
}

func TestGemmLeavesNothingInScratch(t *testing.T) {
	r := testkit.Rand(t)
	for _, s := range [][3]int{{testkit.Size(131, 19), testkit.Size(77, 21), testkit.Size(85, 11)}, {3, 5, testkit.Size(5000, 300)}} {
		dirty := newGemmCase[float32](r, vary(0, s[0]+9, s[1]+9, s[2]+9))
		poison(dirty.a.data)
		poison(dirty.b.data)
		clean := newGemmCase[float32](r, vary(0, s[0], s[1], s[2]))
		t.Run(fmt.Sprint(s), func(t *testing.T) {
			testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
				_, err := dirty.result(be)
				testkit.Check(t, err)
				got, err := clean.result(be)
				testkit.Check(t, err)
				testkit.Check(t, clean.want.check(got))
			})
		})
	}
}

// TestGemmOnBlocksOfOneMatrix multiplies the left and middle thirds of a matrix into its right
// third. The three interleave in memory but share no element.
func TestGemmOnBlocksOfOneMatrix(t *testing.T) {
	const n, ld = 20, 60
	whole := make([]float32, n*ld)
	for i := range n {
		whole[i*ld+i] = 2
		for j := range n {
			whole[i*ld+n+j] = float32(i*n + j)
		}
	}
	want := slices.Clone(whole)
	for i := range n * n {
		want[i/n*ld+2*n+i%n] = float32(2 * i)
	}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, where := range testkit.Placements {
			w := testkit.Place(t, be, where, whole)
			testkit.Check(t, blas.GemmOn(be, blas.NoTrans, blas.NoTrans, n, n, n,
				1, w, ld, w.Slice(n, n*ld), ld, 0, w.Slice(2*n, n*ld), ld))
			if i := testkit.FirstDifference(testkit.Download(t, w), want); i >= 0 {
				t.Errorf("%v: element %d is wrong", where, i)
			}
		}
	})
}

// TestGemmBatchInterleaved writes a batch side by side, as the column blocks of one matrix.
func TestGemmBatchInterleaved(t *testing.T) {
	a, b := []float32{1, 2, 3, 4}, []float32{1, 10}
	want := []float32{1, 10, 3, 30, 2, 20, 4, 40}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := make([]float32, 8)
		testkit.Check(t, blas.GemmBatchOn(be, blas.NoTrans, blas.NoTrans, 2, 2, 1,
			1, backend.Wrap(a), 1, 2, backend.Wrap(b), 2, 0, 0, backend.Wrap(c), 4, 2, 2))
		if !slices.Equal(c, want) {
			t.Errorf("got %v, want %v", c, want)
		}
	})
}
