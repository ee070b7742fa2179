package blas

import "math"

func axpbyNaive[T Float](alpha T, x []T, beta T, y []T) {
	switch {
	case alpha == 0:
		scalNaive(beta, y)
	case beta == 0:
		for i := range y {
			y[i] = alpha * x[i]
		}
	case beta == 1:
		for i, v := range x[:len(y)] {
			y[i] += alpha * v
		}
	default:
		for i := range y {
			y[i] = alpha*x[i] + beta*y[i]
		}
	}
}

func scalNaive[T Float](alpha T, x []T) {
	if alpha == 0 {
		clear(x)
		return
	}
	for i := range x {
		x[i] *= alpha
	}
}

// dotNaive sums in float64, since one float32 sum stops growing after 2²⁴ like terms.
func dotNaive[T Float](x, y []T) T {
	var sum float64
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return T(sum)
}

// nrm2Naive divides by the largest magnitude, so that no square overflows.
func nrm2Naive[T Float](x []T) T {
	var largest float64
	for _, v := range x {
		largest = max(largest, math.Abs(float64(v)))
	}
	if largest == 0 || math.IsInf(largest, 0) {
		return T(largest)
	}
	return T(largest * math.Sqrt(scaledSquares(x, largest)))
}

// scaledSquares returns the sum of (x[i]/scale)². It adds by halves, because the error of one
// running sum of positive terms grows with their number.
func scaledSquares[T Float](x []T, scale float64) float64 {
	if len(x) > 128 {
		return scaledSquares(x[:len(x)/2], scale) + scaledSquares(x[len(x)/2:], scale)
	}
	var sum float64
	for _, v := range x {
		scaled := float64(v) / scale
		sum += scaled * scaled
	}
	return sum
}
