package workload

import (
	"fmt"

	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/matgen"
)

const plainLoop = "plain loop"

// sumTolerance allows for a plain loop's sum of many positive terms.
func sumTolerance[T float]() float64 {
	if one := T(1); T(one+0x1p-30) == one {
		return 1e-4
	}
	return 1e-12
}

func gemmSeries() []Series {
	square := func(n int) (int, int, int) { return n, n, n }
	all := []Series{
		gemm[float32]("n×n×n", blas.NoTrans, blas.NoTrans, sizes(2, 2049), []int{8, 64, 256, 1000}, square),
		gemm[float64]("n×n×n", blas.NoTrans, blas.NoTrans, sizes(2, 2049), []int{8, 64, 1000}, square),
		gemm[float32]("n×n×n TN", blas.Trans, blas.NoTrans, sparingly(1500), []int{500}, square),
		gemm[float32]("n×n×n NT", blas.NoTrans, blas.Trans, sparingly(1500), []int{500}, square),
	}
	for _, skinny := range []struct {
		name  string
		most  int
		usual []int
		shape func(n int) (int, int, int)
	}{
		{"n×1024×1024", 129, []int{1, 8}, func(n int) (int, int, int) { return n, 1024, 1024 }},
		{"1024×n×1024", 129, []int{1, 8}, func(n int) (int, int, int) { return 1024, n, 1024 }},
		{"1024×1024×n", 129, []int{8}, func(n int) (int, int, int) { return 1024, 1024, n }},
	} {
		all = append(all, gemm[float32](skinny.name, blas.NoTrans, blas.NoTrans, sizes(2, skinny.most), skinny.usual, skinny.shape))
	}
	return append(all,
		gemm[float32]("n×3×3", blas.NoTrans, blas.NoTrans, sparingly(1<<22), nil, func(n int) (int, int, int) { return n, 3, 3 }),
		gemm[float64]("5×5×n TN", blas.Trans, blas.NoTrans, sparingly(1<<21), nil, func(n int) (int, int, int) { return 5, 5, n }))
}

func gemm[T float](name string, transA, transB blas.Transpose, sizes, usual []int, shape func(int) (m, n, k int)) Series {
	return Series{
		Kernel: "sgemm", Name: fmt.Sprintf("gemm %T %s", T(0), name), Unit: "GFLOP/s",
		Sizes: sizes, Usual: usual, Plain: plainLoop, Tolerance: sumTolerance[T](),
		build: func(s *Stage, size int) Job {
			m, n, k := shape(size)
			lda, ldb := k, n
			if transA == blas.Trans {
				lda = m
			}
			if transB == blas.Trans {
				ldb = k
			}
			a, b, c := random[T](m*k, 1, 1), random[T](k*n, 1, 2), make([]T, m*n)
			as, bs, cs := put(s, a), put(s, b), put(s, c)
			return Job{
				Amount: 2e-9 * float64(m) * float64(n) * float64(k),
				run:    func() error { return blas.GemmOn(s.Backend, transA, transB, m, n, k, 1, as, lda, bs, ldb, 0, cs, n) },
				plain:  func() { plainGemm(transA, transB, m, n, k, a, b, c) },
				output: numbers(cs),
			}
		},
	}
}

// plainGemm keeps its inner loop on consecutive elements. At most one operand is transposed.
func plainGemm[T float](transA, transB blas.Transpose, m, n, k int, a, b, c []T) {
	rowStep, colStep := k, 1
	if transA == blas.Trans {
		rowStep, colStep = 1, m
	}
	for i := range m {
		row := c[i*n:][:n]
		if transB == blas.Trans {
			for j := range row {
				row[j] = plainDot(a[i*k:][:k], b[j*k:][:k])
			}
			continue
		}
		clear(row)
		for p := range k {
			plainAxpy(a[i*rowStep+p*colStep], b[p*n:][:n], row)
		}
	}
}

func plainAxpy[T float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func plainDot[T float](x, y []T) (sum T) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func vectorSeries() []Series {
	return []Series{
		axpy[float32](sizes(4, 64<<20), []int{16, 2048, 1 << 20, 32 << 20}),
		axpy[float64](sparingly(32<<20), []int{2048}),
		dot[float64](sparingly(32<<20), []int{16, 2048}),
	}
}

func axpy[T float](sizes, usual []int) Series {
	const alpha = 0.75
	return Series{
		Kernel: "saxpy", Name: fmt.Sprintf("axpy %T", T(0)), Unit: "GFLOP/s",
		Sizes: sizes, Usual: usual, Plain: plainLoop, Tolerance: sumTolerance[T](),
		build: func(s *Stage, n int) Job {
			x, y := random[T](n, 1, 1), random[T](n, 1, 2)
			xs, ys := put(s, x), put(s, y)
			return Job{
				Amount: 2e-9 * float64(n),
				run:    func() error { return blas.AxpyOn(s.Backend, alpha, xs, ys) },
				plain:  func() { plainAxpy(alpha, x, y) },
				output: numbers(ys),
			}
		},
	}
}

func dot[T float](sizes, usual []int) Series {
	return Series{
		Kernel: "saxpy", Name: fmt.Sprintf("dot %T", T(0)), Unit: "GFLOP/s",
		Sizes: sizes, Usual: usual, Plain: plainLoop, Tolerance: sumTolerance[T](),
		build: func(s *Stage, n int) Job {
			x, y := random[T](n, 1, 1), random[T](n, 1, 2)
			xs, ys := put(s, x), put(s, y)
			var sum T
			return Job{
				Amount: 2e-9 * float64(n),
				run: func() (err error) {
					sum, err = blas.DotOn(s.Backend, xs, ys)
					return err
				},
				plain:  func() { sum = plainDot(x, y) },
				output: func() ([]float64, error) { return []float64{float64(sum)}, nil },
			}
		},
	}
}

func spmvSeries() []Series {
	return []Series{
		spmv("27-point n³", sizes(2, 100), []int{16, 100}, func(n int) *sparse.CSR[float32] { return matgen.Stencil[float32](n, 27) }),
		spmv("7-point n³", sizes(2, 129), []int{100}, func(n int) *sparse.CSR[float64] { return matgen.Stencil[float64](n, 7) }),
		spmv("power law", sparingly(1 << 21)[2:], []int{1 << 18}, matgen.PowerLaw[float64]),
	}
}

func spmv[T float](name string, sizes, usual []int, matrix func(n int) *sparse.CSR[T]) Series {
	return Series{
		Kernel: "spmv", Name: fmt.Sprintf("spmv %T %s", T(0), name), Unit: "GFLOP/s",
		Sizes: sizes, Usual: usual, Plain: plainLoop, Tolerance: sumTolerance[T](),
		build: func(s *Stage, n int) Job {
			a := matrix(n)
			m, err := sparse.NewMatrixOn(s.Backend, a)
			s.keep(m, err)
			x, y := random[T](a.Cols, 1, 1), make([]T, a.Rows)
			xs, ys := put(s, x), put(s, y)
			return Job{
				Amount: 2e-9 * float64(len(a.Values)),
				run:    func() error { return m.MulVecBuffer(1, xs, 0, ys) },
				plain: func() {
					for i := range y {
						from, to := a.RowPtr[i], a.RowPtr[i+1]
						columns := a.ColIdx[from:to]
						var sum T
						for j, v := range a.Values[from:to] {
							sum += v * x[columns[j]]
						}
						y[i] = sum
					}
				},
				output: numbers(ys),
			}
		},
	}
}
