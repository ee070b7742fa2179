package fft_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

// unitRoot returns exp(-2πik/n). The angle stays within an eighth of a turn, where it rounds least.
func unitRoot(k, n int64) complex128 {
	k %= n
	switch {
	case 2*k > n:
		return cmplx.Conj(unitRoot(n-k, n))
	case 8*k > n:
		return -1i * cmplx.Conj(unitRootOf(n-4*k, 4*n))
	}
	return cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
}

func unitRootOf(k, n int64) complex128 {
	if k < 0 {
		return cmplx.Conj(unitRoot(-k, n))
	}
	return unitRoot(k, n)
}

var unitRoots = testkit.Memo(func(n int) []complex128 {
	roots := make([]complex128, n)
	for k := range roots {
		if 2*k > n {
			roots[k] = cmplx.Conj(roots[n-k])
		} else {
			roots[k] = unitRoot(int64(k), int64(n))
		}
	}
	return roots
})

// A compensated is a sum by Kahan's method.
type compensated struct{ sum, lost complex128 }

func (c *compensated) add(z complex128) {
	term := z - c.lost
	next := c.sum + term
	c.sum, c.lost = next, next-c.sum-term
}

// A fold is the sum and the difference of elements j and n-j of a line, whose roots are conjugates in every bin.
type fold struct{ even, odd complex128 }

// bins returns bins k and n-k by the definition. They have the same cosines and opposite sines.
func bins(folds []fold, roots []complex128, k int) (complex128, complex128) {
	var cosines, sines compensated
	for e, n := 0, len(roots); len(folds) > 0; {
		few := folds[:min(8, len(folds))] // so few terms that a plain sum loses next to nothing
		var c, s complex128
		for _, f := range few {
			cos, sin := real(roots[e]), imag(roots[e])
			c += complex(real(f.even)*cos, imag(f.even)*cos)
			s += complex(-imag(f.odd)*sin, real(f.odd)*sin)
			next := e + k
			if e = next - n; e < 0 {
				e = next
			}
		}
		cosines.add(c)
		sines.add(s)
		folds = folds[len(few):]
	}
	return cosines.sum + sines.sum, cosines.sum - sines.sum
}

// dft is the O(n²) transform over the given axes of any number of arrays.
func dft(x []complex128, shape, axes []int) []complex128 {
	x = slices.Clone(x)
	for _, a := range axes {
		n, inner := shape[a], product(shape[a+1:])
		roots, folds := unitRoots(n), make([]fold, n/2+1)
		for block := range slices.Chunk(x, n*inner) {
			for i := range inner {
				line := block[i:]
				for j := range folds {
					folds[j] = fold{even: line[j*inner]}
					if j > 0 && 2*j < n {
						folds[j] = fold{line[j*inner] + line[(n-j)*inner], line[j*inner] - line[(n-j)*inner]}
					}
				}
				for k := range folds {
					line[k*inner], line[(n-k)%n*inner] = bins(folds, roots, k)
				}
			}
		}
	}
	return x
}

// halve drops the redundant bins along one axis.
func halve(full []complex128, shape []int, axis int) (half []complex128) {
	n, inner := shape[axis], product(shape[axis+1:])
	for block := range slices.Chunk(full, n*inner) {
		half = append(half, block[:(n/2+1)*inner]...)
	}
	return half
}

func product(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// noise returns random numbers that complex64 holds exactly.
func noise(r *rand.Rand, n int) []complex128 {
	x := make([]complex128, n)
	for i := range x {
		x[i] = complex128(complex(2*r.Float32()-1, 2*r.Float32()-1))
	}
	return x
}

func convert[To, From fft.Complex](x []From) []To {
	y := make([]To, len(x))
	for i, z := range x {
		y[i] = To(z)
	}
	return y
}

func realParts[F fft.Float](x []complex128) []F {
	y := make([]F, len(x))
	for i, z := range x {
		y[i] = F(real(z))
	}
	return y
}

func widen[C fft.Complex, F fft.Float](x []F) []C {
	y := make([]C, len(x))
	for i, v := range x {
		y[i] = C(complex(float64(v), 0))
	}
	return y
}

func scaled(x []complex128, factor float64) []complex128 {
	y := make([]complex128, len(x))
	for i, z := range x {
		y[i] = z * complex(factor, 0)
	}
	return y
}

// tolerance is the promised relative L2 error.
func tolerance[C fft.Complex]() float64 {
	if unsafe.Sizeof(C(0)) == 8 {
		return 1e-6
	}
	return 2e-15
}

func energy(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// totalEnergy sums in pairs, since a running sum would round more than the transform does.
func totalEnergy(x []complex128) float64 {
	if len(x) == 1 {
		return energy(x[0])
	}
	return totalEnergy(x[:len(x)/2]) + totalEnergy(x[len(x)/2:])
}

func checkClose[C fft.Complex](t *testing.T, what string, got []C, want []complex128) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	var wrong, total float64
	for i, z := range want {
		wrong += energy(complex128(got[i]) - z)
		total += energy(z)
	}
	if !(math.Sqrt(wrong) <= tolerance[C]()*math.Sqrt(total)) {
		t.Fatalf("%s in %T: relative error %.3g, want under %g", what, got, math.Sqrt(wrong/total), tolerance[C]())
	}
}

func newPlan[C fft.Complex](tb testing.TB, b *backend.Backend, shape []int, o fft.Options) *fft.Plan[C] {
	tb.Helper()
	p, err := fft.NewPlanOn[C](b, shape, o)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, p.Close()) })
	return p
}

// forward returns the transform of x in a new slice.
func forward[C fft.Complex](t *testing.T, p *fft.Plan[C], x []complex128) []C {
	t.Helper()
	y := make([]C, len(x))
	testkit.Check(t, p.Forward(y, convert[C](x)))
	return y
}

// inBoth runs a test in each precision on every backend.
func inBoth(t *testing.T, single, double func(*testing.T, *backend.Backend)) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		t.Run("complex64", func(t *testing.T) { single(t, b) })
		t.Run("complex128", func(t *testing.T) {
			testkit.NeedType[float64](t, b)
			double(t, b)
		})
	})
}
