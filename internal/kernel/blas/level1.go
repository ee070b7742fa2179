// Package blas holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/blas, and a portable twin of each routine.
package blas

type float interface{ ~float32 | ~float64 }

func axpyGo[T float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func axpbyGo[T float](alpha T, x []T, beta T, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = alpha*v + beta*y[i]
	}
}

func scaleGo[T float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = alpha * v
	}
}

func dotGo[T float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func sumSquaresGo[T float](scale T, x []T) T {
	var sums [4]T
	for i, v := range x {
		v *= scale
		sums[i&3] += v * v
	}
	return (sums[0] + sums[1]) + (sums[2] + sums[3])
}
