// Package cblas calls any library that has the BLAS, by its C names or else by Fortran's. Each routine repeats its call
// in C, so that the peer is not charged for cgo.
package cblas

/*
enum { row_major = 101, no_trans = 111 };

#define GEMM(T) \
static void gemm_##T(unsigned long f, int fortran, int times, int ta, int tb, int m, int n, int k, \
		void *a, int lda, void *b, int ldb, void *c) { \
	typedef void in_c(int, int, int, int, int, int, T, T *, int, T *, int, T, T *, int); \
	typedef void in_fortran(char *, char *, int *, int *, int *, T *, T *, int *, T *, int *, T *, T *, int *); \
	T one = 1, zero = 0; \
	while (times--) { \
		if (fortran) \
			((in_fortran *)f)(tb ? "T" : "N", ta ? "T" : "N", &n, &m, &k, &one, b, &ldb, a, &lda, &zero, c, &n); \
		else \
			((in_c *)f)(row_major, no_trans + ta, no_trans + tb, m, n, k, one, a, lda, b, ldb, zero, c, n); \
	} \
}
GEMM(float)
GEMM(double)

static void saxpy(unsigned long f, int fortran, int times, int n, float alpha, float *x, float *y) {
	int step = 1;
	while (times--) {
		if (fortran)
			((void (*)(int *, float *, float *, int *, float *, int *))f)(&n, &alpha, x, &step, y, &step);
		else
			((void (*)(int, float, float *, int, float *, int))f)(n, alpha, x, step, y, step);
	}
}
*/
import "C"

import (
	"time"
	"unsafe"

	"github.com/throughput/throughput/bench/peer/native"
)

// A Library is a loaded BLAS.
type Library struct {
	native.Library
	Version    string
	Linger     time.Duration // longer than its idle threads spin
	SetThreads func(n int32) // the most that a call uses
}

func (l Library) routine(name string) (address C.ulong, fortran C.int, err error) {
	found, err := l.Symbol("cblas_"+name, name+"_", name)
	_, noC := l.Symbol("cblas_" + name)
	return C.ulong(found), flag(noC != nil), err
}

func flag(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

// Gemm returns a function that computes the row-major product c = op(a)·op(b), times times.
func Gemm[T float32 | float64](l Library, transA, transB bool, m, n, k, lda, ldb int) (func(times int, a, b, c []T), error) {
	ta, tb := flag(transA), flag(transB)
	if unsafe.Sizeof(T(0)) == 4 {
		f, fortran, err := l.routine("sgemm")
		return func(times int, a, b, c []T) {
			C.gemm_float(f, fortran, C.int(times), ta, tb, C.int(m), C.int(n), C.int(k),
				native.First(a), C.int(lda), native.First(b), C.int(ldb), native.First(c))
		}, err
	}
	f, fortran, err := l.routine("dgemm")
	return func(times int, a, b, c []T) {
		C.gemm_double(f, fortran, C.int(times), ta, tb, C.int(m), C.int(n), C.int(k),
			native.First(a), C.int(lda), native.First(b), C.int(ldb), native.First(c))
	}, err
}

// Saxpy returns a function that computes y += alpha·x, times times.
func (l Library) Saxpy() (func(times int, alpha float32, x, y []float32), error) {
	f, fortran, err := l.routine("saxpy")
	return func(times int, alpha float32, x, y []float32) {
		C.saxpy(f, fortran, C.int(times), C.int(len(y)), C.float(alpha), (*C.float)(&x[0]), (*C.float)(&y[0]))
	}, err
}
