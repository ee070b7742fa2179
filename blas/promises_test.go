package blas_test

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/testkit"
)

// A workload is a call that overwrites out. It is large enough for several workers; in short
// tests only some are.
type workload struct {
	name string
	out  []float32
	call testkit.Call
}

func workloads(t *testing.T) []workload {
	long := testkit.Size(1<<20, 1<<16) + 5
	data := testkit.Uniform[float32](testkit.Rand(t), long+1)
	x, y := backend.Wrap(data[:long]), backend.Wrap(data[1:])
	var all []workload
	add := func(name string, n int, call func(be *backend.Backend, out backend.Buffer[float32]) error) {
		out := make([]float32, n)
		all = append(all, workload{name, out, func(be *backend.Backend) error { return call(be, backend.Wrap(out)) }})
	}
	gemm := func(name string, m, n, k, count int) {
		add(name, m*n*count, func(be *backend.Backend, c backend.Buffer[float32]) error {
			return blas.GemmBatchOn(be, blas.NoTrans, blas.NoTrans, m, n, k, 0.7, x, k, m*k, y, n, k*n, 0, c, n, m*n, count)
		})
	}
	gemv := func(name string, trans blas.Transpose, m, n, inputs, outputs int) {
		add(name, outputs, func(be *backend.Backend, out backend.Buffer[float32]) error {
			return blas.GemvOn(be, trans, m, n, 0.7, x, n, y.Slice(0, inputs), 0, out)
		})
	}
	reduce := func(name string, f func(be *backend.Backend) (float32, error)) {
		out := make([]float32, 1)
		all = append(all, workload{name, out, func(be *backend.Backend) (err error) {
			out[0], err = f(be)
			return err
		}})
	}

	gemm("Gemm", testkit.Size(211, 101), testkit.Size(197, 103), testkit.Size(301, 157), 1)
	gemm("Gemm skinny", 5, testkit.Size(3001, 301), testkit.Size(301, 43), 1)
	gemm("Gemm thin edge", 150, 131, testkit.Size(201, 50), 1)
	gemm("Gemm in strips", testkit.Size(400, 200), 200, testkit.Size(2500, 70), 1)
	gemm("Gemm in segments", 40, 70, long/70, 1)
	gemm("Gemm deep", 9, 11, long/11, 1)
	gemm("GemmBatch", 13, 17, 19, testkit.Size(1500, 20))
	for _, trans := range []blas.Transpose{blas.NoTrans, blas.Trans} {
		const m, n, k = 201, 49, 30 // small on every instruction set, yet long enough for workers to share the rows
		add("Gemm small, "+trans.String(), m*n, func(be *backend.Backend, c backend.Buffer[float32]) (err error) {
			for beta := float32(0); beta <= 1 && err == nil; beta++ {
				err = blas.GemmOn(be, trans, trans, m, n, k, 0.7, x, m, y, n, beta, c, n)
			}
			return err
		})
	}
	m, n := long/301, 301
	gemv("Gemv", blas.NoTrans, m, n, n, m)
	gemv("Gemv transposed", blas.Trans, m, n, m, n)
	add("Axpby Axpy Scal", long, func(be *backend.Backend, out backend.Buffer[float32]) error {
		if err := blas.AxpbyOn(be, 0.7, x, 0, out); err != nil {
			return err
		}
		if err := blas.AxpyOn(be, 0.3, y, out); err != nil {
			return err
		}
		return blas.ScalOn(be, 1.1, out)
	})
	reduce("Dot", func(be *backend.Backend) (float32, error) { return blas.DotOn(be, x, y) })
	reduce("Nrm2", func(be *backend.Backend) (float32, error) { return blas.Nrm2On(be, x) })
	return all
}

func TestSameBitsForAnyWorkers(t *testing.T) {
	for _, w := range workloads(t) {
		t.Run(w.name, func(t *testing.T) {
			testkit.SameBits(t, func(be *backend.Backend) ([]float32, error) {
				poison(w.out)
				return w.out, w.call(be)
			})
		})
	}
}

func TestNoAllocations(t *testing.T) {
	for _, w := range workloads(t) {
		t.Run(w.name, func(t *testing.T) { testkit.NoAllocs(t, w.call) })
	}
}

func TestNoGoroutinesLeft(t *testing.T) {
	for _, w := range workloads(t) {
		t.Run(w.name, func(t *testing.T) { testkit.NoGoroutines(t, w.call) })
	}
}

func TestUnderProfilers(t *testing.T) {
	all := workloads(t)
	testkit.Profiled(t, func(be *backend.Backend) error {
		for _, w := range all {
			if err := w.call(be); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestConcurrentCalls(t *testing.T) {
	r := testkit.Rand(t)
	var cases []gemmCase[float32]
	for g := range 8 {
		cases = append(cases, newGemmCase[float32](r, vary(4*g, testkit.Size(150, 17)+g, testkit.Size(140, 19), testkit.Size(200, 9))))
	}
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		testkit.Concurrently(t, func(g int) error {
			got, err := cases[g].result(be)
			if err != nil {
				return err
			}
			return cases[g].want.check(got)
		})
	})
}

// TestPlainForms runs each plain form once, on a type of the caller's own.
func TestPlainForms(t *testing.T) {
	type metres float32
	a, x, c := []metres{1, 2, 3, 4}, []metres{3, 4}, make([]metres, 4)
	expect := func(name string, err error, got []metres, want ...metres) {
		t.Helper()
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %v and error %v, want %v", name, got, err, want)
		}
	}
	expect("Gemm", blas.Gemm(blas.Trans, blas.NoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2), c, 10, 14, 14, 20)
	expect("GemmBatch", blas.GemmBatch(blas.NoTrans, blas.NoTrans, 1, 2, 1, 1, x, 1, 1, a, 2, 2, 0, c, 2, 2, 2), c, 3, 6, 12, 16)
	expect("Gemv", blas.Gemv(blas.NoTrans, 2, 2, 1, a, 2, x, -1, c[:2]), c, 8, 19, 12, 16)
	expect("Axpy", blas.Axpy(2, a, c), c, 10, 23, 18, 24)
	expect("Axpby", blas.Axpby(2, a, -1, c), c, -8, -19, -12, -16)
	expect("Scal", blas.Scal(-2, c), c, 16, 38, 24, 32)
	product, err := blas.Dot(a, a)
	expect("Dot", err, []metres{product}, 30)
	norm, err := blas.Nrm2(x)
	expect("Nrm2", err, []metres{norm}, 5)

	expect("Axpy in place", blas.Axpy(1, c, c), c, 32, 76, 48, 64)
	expect("Axpy on neighbours", blas.Axpy(-1, c[:2], c[2:]), c, 32, 76, 16, -12)
	expect("Axpy of nothing", blas.Axpy(1, nil, c[:0]), c, 32, 76, 16, -12)
	testkit.Invalid(t, blas.Axpy(1, c[:2], c[1:3]), "y overlaps x")
	testkit.Invalid(t, blas.Axpby(1, c[1:3], 2, c[:2]), "y overlaps x")
	testkit.Invalid(t, blas.Axpy(1, x, c), "x has 2")
}
