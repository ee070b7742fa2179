// Command fft times package fft beside MKL, FFTW, SciPy, PyTorch, gonum and tphakala/simd and, with the opencl tag, beside
// cuFFT. Run it with -h for the flags.
package main

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/scratch"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "fft"
		nativeRows(t, "MKL")
		nativeRows(t, "FFTW")
		narrowRow(t)
		goRows(t)
		deviceRows(t)
		audioRows(t)
		return nil
	})
}

type (
	complexNumber interface{ complex64 | complex128 }
	number        interface {
		harness.Float | complexNumber
	}
)

// A shape is the dimensions of one transform.
type shape []int

func (s shape) points() int {
	points := 1
	for _, n := range s {
		points *= n
	}
	return points
}

// gigaflops is the customary count, 5·n·log₂n, whatever the algorithm does.
func (s shape) gigaflops() float64 {
	n := float64(s.points())
	return 5 * n * math.Log2(n) / 1e9
}

// where leaves out the threads for a transform so short that a peer would only lose by being given them.
func (s shape) where() harness.Where {
	if s.points() < 1<<14 {
		return harness.One
	}
	return harness.CPU
}

func (s shape) isPowerOfTwo() bool { return len(s) == 1 && bits.OnesCount(uint(s[0])) == 1 }

func (s shape) String() string {
	if s.isPowerOfTwo() {
		return fmt.Sprint("2^", bits.TrailingZeros(uint(s[0])))
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", "×")
}

// row names the work by the type of its input.
func row[T number](s shape, peer string, where harness.Where, target float64) harness.Row {
	r := harness.Row{Work: fmt.Sprintf("%T %v", T(0), s), Peer: peer, Where: where, Unit: "GFLOP/s", Target: target}
	if s.isPowerOfTwo() && where != harness.GPU {
		r.Sweep, r.Size = fmt.Sprintf("fft %T, powers of two", T(0)), s[0]
	}
	return r
}

func batchRow[T number](s shape, batch int, peer string, where harness.Where, target float64) harness.Row {
	r := row[T](s, peer, where, target)
	if batch > 1 {
		r.Work, r.Sweep = r.Work+fmt.Sprintf(", %d times", batch), ""
	}
	if batch > 1 || s.isPowerOfTwo() && s[0] == 1<<20 {
		r.TargetAll = 1.1
	}
	return r
}

// array returns n zeros, aligned as FFTW's vector code needs them.
func array[T number](n int) []T {
	s := make([]T, n+scratch.Align)
	skip := -uintptr(unsafe.Pointer(&s[0])) % scratch.Align / unsafe.Sizeof(s[0])
	return s[skip:][:n]
}

func randomize[C complexNumber](x []C) {
	parts := harness.Uniform[float32](2*len(x), 1)
	for i := range x {
		x[i] = C(complex(parts[2*i], parts[2*i+1]))
	}
}

// tolerance is the relative L2 error that package fft promises. Peers must agree within it.
func tolerance[C complexNumber]() float64 {
	if unsafe.Sizeof(C(0)) == 8 {
		return 1e-6
	}
	return 2e-15
}

func agree[C complexNumber](ours, peer []C, tolerance float64) error {
	energy := func(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
	var wrong, total float64
	for i := range peer {
		wrong += energy(complex128(ours[i]) - complex128(peer[i]))
		total += energy(complex128(peer[i]))
	}
	if distance := math.Sqrt(wrong / total); !(distance <= tolerance) {
		return fmt.Errorf("the spectra differ by %.3g in the L2 norm, more than %g", distance, tolerance)
	}
	return nil
}
