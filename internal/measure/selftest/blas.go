package selftest

import (
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/blas/sparse"
)

var blasChecks = []Check{
	{"sgemm", "aligned tiles", gemm[float32](blas.NoTrans, 36, 68, 12, 1)},
	{"sgemm", "both transposed, in a batch", gemm[float32](blas.Trans, 17, 35, 9, 2)},
	{"sgemm", "a deep product in parts", gemm[float32](blas.NoTrans, 12, 12, 512, 1)},
	{"sgemm", "a batch of tiny matrices", gemm[float32](blas.NoTrans, 3, 4, 5, 50)},
	{"sgemm", "64-bit floats", gemm[float64](blas.NoTrans, 36, 68, 12, 1)},
	{"sgemm", "matrix times vector", gemv(blas.NoTrans, 70, 301)},
	{"sgemm", "transposed matrix times vector", gemv(blas.Trans, 301, 172)},
	{"saxpy", "aligned axpby, dot and norm", level1[float32](0)},
	{"saxpy", "unaligned axpby, dot and norm", level1[float32](1)},
	{"saxpy", "64-bit floats", level1[float64](0)},
	{"spmv", "short, long and very long rows", spmm[float32](1)},
	{"spmv", "times a matrix", spmm[float32](3)},
	{"spmv", "64-bit floats", spmm[float64](1)},
}

// largeChecks reach what only a large problem is given.
var largeChecks = []Check{
	{"sgemm", "the largest tiles", gemm[float32](blas.NoTrans, 2048, 2048, 16, 1)},
	{"fft", "two passes of a power of two", transform[complex64](1e-5, 1, 1<<16)},
}

// hardwareChecks reach the large tiles for matrix units, and the large groups, of a device that has them.
var hardwareChecks = []Check{
	{"sgemm", "large tiles on matrix units", gemm[float32](blas.NoTrans, 2048, 2048, 96, 1)},
	{"sgemm", "64-bit floats on matrix units", gemm[float64](blas.Trans, 1407, 1535, 96, 1)},
	{"fft", "a power of two in large groups", transform[complex64](1e-5, 70, 8192)},
	{"fft", "a prime in large groups", transform[complex64](2e-5, 70, 4099)},
}

func gemm[T blas.Float](t blas.Transpose, m, n, k, count int) func(*backend.Backend) error {
	return agree(exact, func(be *backend.Backend) ([]T, error) {
		a, b, c := small[T](count*m*k, 1), small[T](count*k*n, 2), small[T](count*m*n, 3)
		lda, ldb := k, n
		if t == blas.Trans {
			lda, ldb = m, k
		}
		return c, blas.GemmBatchOn(be, t, t, m, n, k,
			2, backend.Wrap(a), lda, m*k, backend.Wrap(b), ldb, k*n, -1, backend.Wrap(c), n, m*n, count)
	})
}

func gemv(t blas.Transpose, m, n int) func(*backend.Backend) error {
	return agree(exact, func(be *backend.Backend) ([]float32, error) {
		x, y := small[float32](n, 2), small[float32](m, 3)
		if t == blas.Trans {
			x, y = y, x
		}
		return y, blas.GemvOn(be, t, m, n, 2, backend.Wrap(small[float32](m*n, 1)), n, backend.Wrap(x), -1, backend.Wrap(y))
	})
}

// level1 works on vectors that start skip elements into their buffers.
func level1[T blas.Float](skip int) func(*backend.Backend) error {
	const n, tolerance = 3001, 1e-3 // for the norm, which is near 140; the rest are whole numbers
	return agree(tolerance, func(be *backend.Backend) (out []T, err error) {
		both, err := backend.Upload(be, small[T](2*n+6, 1))
		if err != nil {
			return nil, err
		}
		x, y := both.Slice(skip, skip+n), both.Slice(skip+n+3, skip+2*n+3)
		dot, dotErr := blas.DotOn(be, x, y)
		norm, normErr := blas.Nrm2On(be, x)
		out = make([]T, both.Len())
		err = errors.Join(dotErr, normErr, blas.AxpbyOn(be, 2, x, -3, y), both.CopyTo(out), both.Close())
		return append(out, dot, norm), err
	})
}

// spmm multiplies by n columns. One row takes a whole slice, and one is cut into pieces.
func spmm[T sparse.Float](n int) func(*backend.Backend) error {
	const rows, cols = 150, 4500
	return agree(exact, func(be *backend.Backend) ([]T, error) {
		a := &sparse.CSR[T]{Rows: rows, Cols: cols, RowPtr: []int32{0}}
		for i := range rows {
			length := max(i%7, map[int]int{20: 300, 90: cols}[i])
			for j := range length {
				a.ColIdx = append(a.ColIdx, int32(j*(cols/length)+i%(cols/length)))
			}
			a.RowPtr = append(a.RowPtr, int32(len(a.ColIdx)))
		}
		a.Values = small[T](len(a.ColIdx), 1)
		m, err := sparse.NewMatrixOn(be, a)
		if err != nil {
			return nil, err
		}
		x, y := small[T](cols*n, 2), small[T](rows*n, 3)
		if n == 1 {
			return y, errors.Join(m.MulVec(2, x, -1, y), m.Close())
		}
		return y, errors.Join(m.MulMat(n, 2, x, n, -1, y, n), m.Close())
	})
}
