package blas_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

func TestGemmEveryTile(t *testing.T) { both(t, testEveryTile[float32], testEveryTile[float64]) }

// testEveryTile builds two programs for each tile. Between them they load each operand along k
// and across it, in vecs and singly.
func testEveryTile[T blas.Float](t *testing.T) {
	be := testkit.OpenCL(t)
	testkit.NeedType[T](t, be)
	m, n := 132, 136 // just beyond the largest tile
	if testkit.Simulated(be) {
		m, n = 36, 20
	} else if testing.Short() {
		t.Skip("the large tiles compile slowly")
	}
	r := testkit.Rand(t)
	cases := []gemmCase[T]{
		newGemmCase[T](r, product{m: m, n: n, k: 4, alpha: 1, pad: 4, count: 1}),
		newGemmCase[T](r, product{m: m, n: n, k: 140, alpha: -0.75, beta: 1.5, count: 1}),
		newGemmCase[T](r, product{tA: blas.Trans, tB: blas.Trans, m: m - 1, n: n + 1, k: 131, alpha: 2, beta: 1, pad: 3, count: 1}),
	}
	tiles := blas.TiledGemms[T](be)
	for _, name := range slices.Sorted(maps.Keys(tiles)) {
		t.Run(name, func(t *testing.T) {
			for _, g := range cases {
				for _, parts := range []int{1, 3} {
					c := slices.Clone(g.c.data)
					ran, err := tiles[name](be, parts, g.tA, g.tB, g.m, g.n, g.k,
						T(g.alpha), g.a.data, g.a.ld, g.b.data, g.b.ld, T(g.beta), c, g.c.ld)
					testkit.Check(t, err)
					if !ran {
						t.Skip("the built kernel exceeds the device's limits")
					}
					if err := g.want.check(c); err != nil {
						t.Errorf("%+v in %d parts: %v", g.product, parts, err)
					}
				}
			}
		})
	}
}

// Matrix units take a float32 in two parts. Each of these elements, alone in a large product, cannot be split, or has a low
// part that must not be lost.
func TestEveryTileKeepsSpecialValues(t *testing.T) {
	be := testkit.OpenCL(t)
	if info := (*dev.Handle)(be).Info(); !info.MatrixUnits {
		t.Skip("the device has no matrix units")
	}
	const n, row, term = 132, 129, 70
	inf := float32(math.Inf(1))
	for name, tile := range blas.TiledGemms[float32](be) {
		for _, c := range [][2]float32{
			{inf, 1}, {inf, -0x1.000002p0}, {inf, 0}, {inf - inf, 1}, {math.MaxFloat32, 0.5}, {math.MaxFloat32, 2},
			{0x1.fffffep-120, 0x1p100}, {0x1.8p-140, 0x1p100}, {0x1p100, 0x1.abcdeep-110}, {0x1.001ffep0, 0x1.001ffep0},
		} {
			a, b, got := make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
			a[row*n+term] = c[0]
			for j := range n {
				b[term*n+j] = c[1]
			}
			_, err := tile(be, 1, blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, b, n, 0, got, n)
			testkit.Check(t, err)
			for i, g := range got {
				g, want := float64(g), 0.0
				if i/n == row {
					want = float64(c[0] * c[1])
				}
				near := !math.IsInf(want, 0) && math.Abs(g-want) <= 8*0x1p-23*math.Abs(want)
				if g != want && !near && !(math.IsNaN(g) && math.IsNaN(want)) {
					t.Fatalf("tile %s, %v times %v: element %d is %v, want %v", name, c[0], c[1], i, g, want)
				}
			}
		}
	}
}

// The units round toward zero, which would show most in a long sum of positive terms.
func TestEveryTileOnPositiveSums(t *testing.T) {
	be := testkit.OpenCL(t)
	if info := (*dev.Handle)(be).Info(); !info.MatrixUnits {
		t.Skip("the device has no matrix units")
	}
	const n, k = 16, 4608
	r, a, b, got := testkit.Rand(t), make([]float32, n*k), make([]float32, k*n), make([]float32, n*n)
	for i := range a {
		a[i], b[i] = 1+r.Float32(), 1+r.Float32()
	}
	for name, tile := range blas.TiledGemms[float32](be) {
		if strings.HasSuffix(name, ",0") {
			continue // multiply-adds
		}
		_, err := tile(be, 1, blas.NoTrans, blas.NoTrans, n, n, k, 1, a, k, b, n, 0, got, n)
		testkit.Check(t, err)
		worst := 0.0
		for i, g := range got {
			want := 0.0
			for p := range k {
				want += float64(a[i/n*k+p]) * float64(b[p*n+i%n])
			}
			worst = max(worst, math.Abs(float64(g)-want)/want/0x1p-23)
		}
		if t.Logf("tile %s: %.1f ε", name, worst); !(worst <= 16) {
			t.Errorf("tile %s is beyond the bound of 16 ε", name)
		}
	}
}
