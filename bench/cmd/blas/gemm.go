package main

import (
	"fmt"
	"slices"
	"unsafe"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/xsmm"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// A shape is the product of op(A), which is m×k, and op(B), which is k×n.
type shape struct {
	m, n, k        int
	transA, transB bool
}

// tiny is the orders that libxsmm is made for, and that neither side uses threads on.
var tiny = []int{4, 8, 13, 16, 23, 32}

var skinny = []shape{
	{m: 1, n: 2048, k: 2048},
	{m: 2048, n: 1, k: 2048},
	{m: 8, n: 2048, k: 2048},
	{m: 2048, n: 8, k: 2048},
	{m: 2048, n: 2048, k: 8},
	{m: 64, n: 2048, k: 1024},
	{m: 2048, n: 64, k: 1024},
	{m: 1024, n: 1024, k: 64},
	{m: 20000, n: 32, k: 32},
	{m: 32, n: 32, k: 20000, transA: true},
	{m: 16, n: 2048, k: 1024, transB: true},
}

var transposed = []shape{
	{m: 64, n: 64, k: 64, transB: true},
	{m: 500, n: 500, k: 500, transA: true},
	{m: 500, n: 500, k: 500, transB: true},
	{m: 500, n: 500, k: 500, transA: true, transB: true},
}

func gemmRows(t *harness.Table, l library) {
	t.Kernel = "sgemm"
	large := 1.0
	if t.ISA == backend.AVX512 || t.ISA == backend.Best && machine.Has(machine.AVX512) {
		large = 0.95
	}
	for _, n := range tiny {
		libraryRow[float32](t, l, square(n), 0.9)
		libraryRow[float64](t, l, square(n), 0.9)
	}
	for _, n := range []int{48, 64, 100, 128, 256, 257, 384, 512} {
		libraryRow[float32](t, l, square(n), 0.9)
	}
	for _, n := range []int{64, 384} {
		libraryRow[float64](t, l, square(n), 0.9)
	}
	for _, n := range []int{1024, 2048} {
		libraryRow[float32](t, l, square(n), large)
		libraryRow[float64](t, l, square(n), large)
	}
	for _, s := range []shape{square(999), {m: 1031, n: 1013, k: 977}} {
		libraryRow[float32](t, l, s, 0.95)
	}
	for _, s := range slices.Concat(skinny, transposed) {
		libraryRow[float32](t, l, s, 0.9)
	}
}

func xsmmRows(t *harness.Table) {
	t.Kernel = "sgemm"
	for _, n := range tiny {
		xsmmRow[float32](t, n)
		xsmmRow[float64](t, n)
		batchRow[float32](t, n)
		batchRow[float64](t, n)
	}
}

func gonumRows(t *harness.Table) {
	t.Kernel = "sgemm"
	const n = 384
	const no = gonumblas.NoTrans
	t.Run(row[float32](square(n), "gonum", 0), besideGonum(n, func(a, b, c []float32) {
		gonum.Implementation{}.Sgemm(no, no, n, n, n, 1, a, n, b, n, 0, c, n)
	}))
	t.Run(row[float64](square(n), "gonum", 0), besideGonum(n, func(a, b, c []float64) {
		gonum.Implementation{}.Dgemm(no, no, n, n, n, 1, a, n, b, n, 0, c, n)
	}))
}

func libraryRow[T harness.Float](t *harness.Table, l library, s shape, target float64) {
	r := row[T](s, l.name, target)
	if min(s.m, s.n, s.k) >= 256 {
		r.TargetAll = 0.97
	}
	t.Run(r, func(e *harness.Env) (harness.Pair, error) {
		loaded, err := l.use(e)
		if err != nil {
			return harness.Pair{}, err
		}
		lda, ldb := s.strides()
		peer, err := cblas.Gemm[T](loaded, s.transA, s.transB, s.m, s.n, s.k, lda, ldb)
		pair := gemmPair(e, s, peer)
		pair.Linger = loaded.Linger
		return pair, err
	})
}

func xsmmRow[T harness.Float](t *harness.Table, n int) {
	t.Run(row[T](square(n), "libxsmm", 0), func(e *harness.Env) (harness.Pair, error) {
		peer, version, err := xsmm.Gemm[T](n)
		if err == nil {
			e.Describe(version)
		}
		return gemmPair(e, square(n), peer), err
	})
}

// batchRow has as many products as keep all three operands in a small L2 cache.
func batchRow[T harness.Float](t *harness.Table, n int) {
	size, s := n*n, square(n)
	count := 96 << 10 / (size * mem.SizeOf[T]())
	r := row[T](s, "libxsmm", 0.9)
	r.Work, r.Sweep = r.Work+", in a batch", r.Sweep+", in a batch"
	t.Run(r, func(e *harness.Env) (harness.Pair, error) {
		peer, version, err := xsmm.Gemm[T](n)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Describe(version)
		a, b, c := harness.Uniform[T](count*size, 1), harness.Uniform[T](count*size, 2), make([]T, count*size)
		ours := func() error {
			return blas.GemmBatchOn(e.Backend, blas.NoTrans, blas.NoTrans, n, n, n,
				1, backend.Wrap(a), n, size, backend.Wrap(b), n, size, 0, backend.Wrap(c), n, size, count)
		}
		return productPair(s, count, a, b, c, ours, peer), nil
	})
}

func besideGonum[T harness.Float](n int, gemm func(a, b, c []T)) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		e.Describe(harness.Module("gonum.org/v1/gonum"))
		e.LimitGoThreads()
		return gemmPair(e, square(n), func(times int, a, b, c []T) {
			for range times {
				gemm(a, b, c)
			}
		}), nil
	}
}

// gemmPair gives both sides the same three arrays, so that neither has better placed memory.
func gemmPair[T harness.Float](e *harness.Env, s shape, peer func(times int, a, b, c []T)) harness.Pair {
	a, b, c := harness.Uniform[T](s.m*s.k, 1), harness.Uniform[T](s.k*s.n, 2), make([]T, s.m*s.n)
	return productPair(s, 1, a, b, c, gemm(e.Backend, s, backend.Wrap(a), backend.Wrap(b), backend.Wrap(c)), peer)
}

func productPair[T harness.Float](s shape, count int, a, b, c []T, ours func() error, peer func(times int, a, b, c []T)) harness.Pair {
	return harness.Pair{
		Ours: harness.Loop(ours),
		Peer: harness.Timed(func(times int) error {
			peer(times, a, b, c)
			return nil
		}),
		Amount: float64(count) * s.gigaflops(),
		Check: func() error {
			want := make([]T, len(c))
			peer(1, a, b, want)
			if err := ours(); err != nil {
				return err
			}
			return harness.Near(c, want, tolerance[T](s))
		},
	}
}

// gemm returns our side's call.
func gemm[T harness.Float](on *backend.Backend, s shape, a, b, c backend.Buffer[T]) func() error {
	lda, ldb := s.strides()
	tA, tB := blas.NoTrans, blas.NoTrans
	if s.transA {
		tA = blas.Trans
	}
	if s.transB {
		tB = blas.Trans
	}
	return func() error {
		return blas.GemmOn(on, tA, tB, s.m, s.n, s.k, 1, a, lda, b, ldb, 0, c, s.n)
	}
}

// tolerance is reference BLAS's 16·eps·Σ|a||b|, with the sum at its mean for uniform data, k/4.
func tolerance[T harness.Float](s shape) float64 {
	return 16 * harness.Epsilon[T]() * float64(s.k) / 4
}

func square(n int) shape {
	return shape{m: n, n: n, k: n}
}

func (s shape) strides() (lda, ldb int) {
	lda, ldb = s.k, s.n
	if s.transA {
		lda = s.m
	}
	if s.transB {
		ldb = s.k
	}
	return lda, ldb
}

func (s shape) gigaflops() float64 {
	return 2e-9 * float64(s.m) * float64(s.n) * float64(s.k)
}

// row names the work as in "sgemm 1024" or "sgemm 16x2048x1024 NT", which is m, n and k.
func row[T harness.Float](s shape, peer string, target float64) harness.Row {
	routine := prefix[T]() + "gemm"
	work := fmt.Sprintf("%s %d", routine, s.m)
	if s.m != s.n || s.n != s.k {
		work += fmt.Sprintf("x%dx%d", s.n, s.k)
	}
	if s.transA || s.transB {
		letter := map[bool]string{false: "N", true: "T"}
		work += " " + letter[s.transA] + letter[s.transB]
	}
	r := harness.Row{Work: work, Peer: peer, Where: harness.CPU, Unit: "GFLOP/s", Target: target}
	if s == square(s.n) {
		r.Sweep, r.Size = routine+" n×n×n", s.n
		if s.n <= slices.Max(tiny) {
			r.Where = harness.One
		}
	}
	return r
}

// prefix returns the BLAS's letter for a type.
func prefix[T harness.Float]() string {
	if unsafe.Sizeof(T(0)) == 4 {
		return "s"
	}
	return "d"
}
