package gonumblas

import "math"

// Small factorisations make many calls on one to three elements, where a further call would cost
// more than the arithmetic. So each function here is small enough to be inlined in the methods.

// isShort reports whether x is a short vector that runs forwards. The bound on inc rules out overflow.
func isShort[T float](n int, x []T, inc int) bool {
	return uint(n-1) < shortVector-1 && uint(inc-1) < math.MaxInt/shortVector && (n-1)*inc < len(x)
}

func shortAxpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) {
	for i := range n {
		y[i*incY] += alpha * x[i*incX]
	}
}

func shortDot[T float](n int, x []T, incX int, y []T, incY int) (sum T) {
	for i := range n {
		sum += x[i*incX] * y[i*incY]
	}
	return sum
}

func shortScal[T float](n int, alpha T, x []T, incX int) {
	for i := range n {
		x[i*incX] *= alpha
	}
}

func shortSwap[T float](n int, x []T, incX int, y []T, incY int) {
	for i := range n {
		x[i*incX], y[i*incY] = y[i*incY], x[i*incX]
	}
}

func shortAsum[T float](n int, x []T, incX int) (sum T) {
	for i := range n {
		sum += T(math.Abs(float64(x[i*incX])))
	}
	return sum
}

// isFew reports whether a matrix has so few elements that gonum's narrow loops are fastest: a wide load would stall
// on the caller's recent stores. Vectors with negative increments are never left to gonum.
func isFew(m, n, incX, incY int) bool {
	return max(m, n) <= shortVector && m*n <= fewElements && min(incX, incY) > 0
}
