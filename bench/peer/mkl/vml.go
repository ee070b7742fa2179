package mkl

/*
static void vml(unsigned long f, int times, long n, void *x, void *y) {
	const long long low_accuracy = 0x1, ignore_errors = 0x100;
	while (times--)
		((void (*)(long, void *, void *, long long))f)(n, x, y, low_accuracy | ignore_errors);
}
*/
import "C"

import (
	"unsafe"

	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/native"
)

// VectorMath returns a function that sets y to one of MKL's functions of x, such as "Exp" or "Ln", times times. It
// is the low-accuracy mode, VML_LA, whose bound is 4 ulp.
func VectorMath[T float32 | float64](l cblas.Library, name string) (func(times int, y, x []T), error) {
	prefix := "vmd"
	if unsafe.Sizeof(T(0)) == 4 {
		prefix = "vms"
	}
	f, err := l.Symbol(prefix + name)
	return func(times int, y, x []T) {
		C.vml(C.ulong(f), C.int(times), C.long(len(x)), native.First(x), native.First(y))
	}, err
}
