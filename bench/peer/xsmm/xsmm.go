// Package xsmm calls libxsmm, which generates the code for one shape of small product.
package xsmm

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/throughput/throughput/bench/peer/native"
)

// Gemm returns a function that computes the row-major products c = a·b of order n that its slices hold, times times, and a
// description of the library. The kernel is looked up once, as a program that repeats a shape would do.
func Gemm[T float32 | float64](n int) (gemm func(times int, a, b, c []T), version string, err error) {
	l, err := native.Open("libxsmm.so.1")
	if err != nil {
		return nil, "", err
	}
	name := "libxsmm_dmmdispatch"
	if unsafe.Sizeof(T(0)) == 4 {
		name = "libxsmm_smmdispatch"
	}
	var dispatch func(m, n, k int32, lda, ldb, ldc *int32, alpha, beta *T, flags, prefetch *int32) uintptr
	var target func() string
	if err := errors.Join(native.Bind(l, &dispatch, name), native.Bind(l, &target, "libxsmm_get_target_arch")); err != nil {
		return nil, "", err
	}
	const noPrefetch = 0
	kernel := dispatch(int32(n), int32(n), int32(n), nil, nil, nil, new(T(1)), new(T(0)), nil, new(int32(noPrefetch)))
	if kernel == 0 {
		return nil, "", fmt.Errorf("libxsmm has no kernel of order %d", n)
	}
	return func(times int, a, b, c []T) {
		native.RepeatBatch(kernel, times, len(c)/(n*n), n*n*int(unsafe.Sizeof(c[0])), native.First(b), native.First(a), native.First(c)) // it is column-major
	}, fmt.Sprintf("libxsmm 1.17, %s kernels", target()), nil
}
