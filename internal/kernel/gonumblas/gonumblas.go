// Package gonumblas holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/gonumblas, and a portable twin of each routine.
package gonumblas

import "math"

type float interface{ ~float32 | ~float64 }

func swapGo[T float](x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		x[i], y[i] = y[i], v
	}
}

func sumAbsGo[T float](x []T) (sum T) {
	for _, v := range x {
		sum += T(math.Abs(float64(v)))
	}
	return sum
}

func combineGo[T float](m int, alpha T, x []T, incX int, a []T, lda int, beta, divisor T, y []T) {
	if beta == 0 {
		clear(y)
	} else if beta != 1 {
		for j := range y {
			y[j] *= beta
		}
	}
	for i := range m {
		addScaled(alpha*x[i*incX], a[i*lda:], y)
	}
	if divisor != 1 {
		for j := range y {
			y[j] /= divisor
		}
	}
}

func dotRowsGo[T float](m int, alpha T, a []T, lda int, x []T, beta T, y []T, incY int) {
	for i := range m {
		var sum T
		for j, v := range a[i*lda:][:len(x)] {
			sum += v * x[j]
		}
		if beta == 0 {
			y[i*incY] = alpha * sum
		} else {
			y[i*incY] = alpha*sum + beta*y[i*incY]
		}
	}
}

func bothWaysGo[T float](alpha T, a []T, lda int, u, v, x, y []T) {
	dotRowsGo(len(u), alpha, a, lda, x, 1, v, 1)
	combineGo(len(u), alpha, u, 1, a, lda, 1, 1, y[:len(x)])
}

func rankOneGo[T float](m int, alpha T, x []T, incX int, y, a []T, lda int) {
	for i := range m {
		addScaled(alpha*x[i*incX], y, a[i*lda:][:len(y)])
	}
}

func addScaled[T float](weight T, x, y []T) {
	for j, v := range x[:len(y)] {
		y[j] += weight * v
	}
}
