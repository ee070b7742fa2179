package main

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/measure/matgen"
	"github.com/throughput/throughput/internal/mem"
)

func sgemm(*harness.Env) (harness.Pair, error) {
	const n = 400
	a, b, got, want := harness.Uniform[float32](n*n, 1), harness.Uniform[float32](n*n, 2), make([]float32, n*n), make([]float32, n*n)
	return pair(func() error {
		return blas.GemmOn(naive, blas.NoTrans, blas.NoTrans, n, n, n, 1, backend.Wrap(a), n, backend.Wrap(b), n, 0, backend.Wrap(got), n)
	}, func() { plainGemm(want, a, b, n) }, func() error { return harness.Near(got, want, 1e-3) }), nil
}

func plainGemm(c, a, b []float32, n int) {
	clear(c)
	for i := range n {
		row := c[i*n:][:n]
		for k, factor := range a[i*n:][:n] {
			for j, v := range b[k*n:][:n] {
				row[j] += factor * v
			}
		}
	}
}

func saxpy(*harness.Env) (harness.Pair, error) {
	const n = 4 << 20
	x, got, want := harness.Uniform[float32](n, 1), make([]float32, n), make([]float32, n)
	return pair(func() error { return blas.AxpyOn(naive, 0.75, backend.Wrap(x), backend.Wrap(got)) },
		func() { plainAxpy(0.75, x, want) }, func() error { return harness.Near(got, want, 1e-6) }), nil
}

func plainAxpy(a float32, x, y []float32) {
	for i, v := range x[:len(y)] {
		y[i] += a * v
	}
}

func spmv(e *harness.Env) (harness.Pair, error) {
	a := matgen.Stencil[float32](60, 27)
	m, err := sparse.NewMatrixOn(naive, a)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(m)
	x, got, want := harness.Uniform[float32](a.Cols, 1), make([]float32, a.Rows), make([]float32, a.Rows)
	return pair(func() error { return m.MulVec(1, x, 0, got) }, func() { plainMulVec(want, a, x) },
		func() error { return harness.Near(got, want, 1e-3) }), nil
}

func plainMulVec(y []float32, a *sparse.CSR[float32], x []float32) {
	for i := range y {
		columns, values := a.ColIdx[a.RowPtr[i]:a.RowPtr[i+1]], a.Values[a.RowPtr[i]:a.RowPtr[i+1]]
		var sum float32
		for k, j := range columns {
			sum += values[k] * x[j]
		}
		y[i] = sum
	}
}

func fourier(e *harness.Env) (harness.Pair, error) {
	const n = 1 << 19
	plan, err := fft.NewPlanOn[complex64](naive, []int{n}, fft.Options{})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(plan)
	roots := make([]complex64, n/2)
	for k := range roots {
		roots[k] = complex64(cmplx.Rect(1, -2*math.Pi*float64(k)/n))
	}
	x, got, want := mem.Cast[complex64](harness.Uniform[float32](2*n, 1)), make([]complex64, n), make([]complex64, n)
	return pair(func() error { return plan.Forward(got, x) }, func() { plainFFT(want, x, roots) },
		func() error { return harness.Near(mem.Cast[float32](got), mem.Cast[float32](want), 1e-2) }), nil
}

func plainFFT(dst, src, roots []complex64) {
	n := len(src)
	for i, z := range src {
		dst[bits.Reverse(uint(i))>>(bits.LeadingZeros(uint(n))+1)] = z
	}
	for half := 1; half < n; half *= 2 {
		step := n / (2 * half)
		for start := 0; start < n; start += 2 * half {
			for k := range half {
				even, odd := dst[start+k], roots[k*step]*dst[start+half+k]
				dst[start+k], dst[start+half+k] = even+odd, even-odd
			}
		}
	}
}
