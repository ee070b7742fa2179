package montecarlo

import (
	"math"
	"sync"
	"unsafe"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
)

// A fit holds a polynomial's coefficients in both precisions, lowest power first.
type fit struct {
	single []float32
	double []float64
}

var (
	quantileFit = sync.OnceValue(func() fit { return newFit(quantileRatio, walk.QuantileLo, walk.QuantileHi) })
	tailFit     = sync.OnceValue(func() fit {
		return newFit(func(z float64) float64 { return -logTail(z) - z*z/2 }, walk.TailLo, walk.TailHi)
	})
)

// QuantileFit returns the polynomial that Quantile takes.
func QuantileFit[T float]() []T { return coefficients[T](quantileFit()) }

// TailFit returns the polynomial that Heston takes.
func TailFit[T float]() []T { return coefficients[T](tailFit()) }

func coefficients[T float](f fit) []T {
	if unsafe.Sizeof(T(0)) == 4 {
		return mem.Cast[T](f.single)
	}
	return mem.Cast[T](f.double)
}

// logTail returns the logarithm of the chance that a normal number is above z.
func logTail(z float64) float64 { return math.Log(math.Erfc(z/math.Sqrt2) / 2) }

// quantileRatio is the function that quantileFit approximates.
func quantileRatio(root float64) float64 {
	w := root*root - walk.QuantileLo*walk.QuantileLo
	y := math.Sqrt(-math.Expm1(-w)) // 2u-1
	// Near 1, y has lost digits of the tail's chance. Newton's method restores them.
	x, beyond := math.Erfinv(y), math.Exp(-w)/(1+y)
	for range 2 {
		x += (math.Erfc(x) - beyond) * math.Exp(x*x) * math.SqrtPi / 2
	}
	return math.Sqrt2 * x / y
}

func newFit(f func(float64) float64, lo, hi float64) (p fit) {
	for _, c := range interpolate(f, lo, hi, walk.FitTerms(4)) {
		p.single = append(p.single, float32(c))
	}
	p.double = interpolate(f, lo, hi, walk.FitTerms(8))
	return p
}

// interpolate returns the polynomial on [-1, 1] that equals f on [lo, hi] at n Chebyshev nodes.
func interpolate(f func(float64) float64, lo, hi float64, n int) []float64 {
	angle := func(node int) float64 { return math.Pi * (float64(node) + 0.5) / float64(n) }
	values := make([]float64, n)
	for node := range values {
		values[node] = f((lo + hi + (hi-lo)*math.Cos(angle(node))) / 2)
	}
	// The Chebyshev polynomials of degrees k-1 and k start from T₋₁ = x and T₀ = 1.
	sum, previous, current := make([]float64, n), make([]float64, n), make([]float64, n)
	previous[1], current[0] = 1, 1
	for k := range n {
		var weight float64
		for node, value := range values {
			weight += value * math.Cos(float64(k)*angle(node)) * float64(min(k+1, 2)) / float64(n)
		}
		for power := range sum {
			sum[power] += weight * current[power]
			if previous[power] = -previous[power]; power > 0 {
				previous[power] += 2 * current[power-1]
			}
		}
		previous, current = current, previous
	}
	return sum
}
