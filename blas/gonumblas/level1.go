package gonumblas

import (
	"math"

	"github.com/throughput/throughput/backend"
	fast "github.com/throughput/throughput/blas"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/gonumblas"
)

func adjacent[T float](n int, x []T, inc int) bool { return inc == 1 && n > 0 && n <= len(x) }

func axpy[T float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	switch {
	case alpha == 0 || !adjacent(n, x, incX) || !adjacent(n, y, incY):
		return false
	case n > callElements:
		return fast.AxpyOn(cpu.threaded, alpha, backend.Wrap(x[:n]), backend.Wrap(y[:n])) == nil
	}
	vector.Axpy(cpu.isa, alpha, x[:n], y)
	return true
}

func dot[T float](n int, x []T, incX int, y []T, incY int) (T, bool) {
	switch {
	case !adjacent(n, x, incX) || !adjacent(n, y, incY):
		if n <= runningTerms || !isVector(n, x, incX) || !isVector(n, y, incY) {
			return 0, false
		}
		sum, atX, atY := 0.0, max((1-n)*incX, 0), max((1-n)*incY, 0)
		for i := range n {
			sum += float64(x[atX+i*incX]) * float64(y[atY+i*incY])
		}
		return T(sum), true
	case n > callElements:
		sum, err := fast.DotOn(cpu.threaded, backend.Wrap(x[:n]), backend.Wrap(y[:n]))
		return sum, err == nil
	}
	return vector.Dot(cpu.isa, x[:n], y), true
}

func scal[T float](n int, alpha T, x []T, incX int) bool {
	switch {
	case alpha == 0 || !adjacent(n, x, incX):
		return false
	case n > callElements:
		return fast.ScalOn(cpu.threaded, alpha, backend.Wrap(x[:n])) == nil
	}
	vector.Scale(cpu.isa, alpha, x[:n], x)
	return true
}

func scale[T float](alpha T, x []T) {
	for ; len(x) > 0; x = x[len(chunk(x)):] {
		vector.Scale(cpu.isa, alpha, chunk(x), x)
	}
}

// chunk returns as much of x as one assembly call may take.
func chunk[T float](x []T) []T { return x[:min(len(x), callElements)] }

func swap[T float](n int, x []T, incX int, y []T, incY int) bool {
	if !adjacent(n, x, incX) || !adjacent(n, y, incY) {
		return false
	}
	for at := 0; at < n; at += callElements {
		kernel.Swap(cpu.isa, chunk(x[at:n]), y[at:])
	}
	return true
}

func asum[T float](n int, x []T, incX int) (T, bool) {
	var sum float64
	if incX > 1 && n > runningTerms && isVector(n, x, incX) {
		for i := range n {
			sum += math.Abs(float64(x[i*incX]))
		}
		return T(sum), true
	}
	if !adjacent(n, x, incX) {
		return 0, false
	}
	for at := 0; at < n; at += callElements {
		sum += float64(kernel.SumAbs(cpu.isa, chunk(x[at:n])))
	}
	return T(sum), true
}

// nrm2 adds plain squares in float64, and leaves to gonum's scaled sum the vectors for which
// they overflow or lose digits to underflow.
func nrm2[T float](n int, x []T, incX int) (T, bool) {
	const safeFrom = 0x1p-900
	if incX < 0 || !isVector(n, x, incX) {
		return 0, false
	}
	var sum float64
	for i := range n {
		v := float64(x[i*incX])
		sum += v * v
	}
	return T(math.Sqrt(sum)), sum >= safeFrom && sum <= math.MaxFloat64
}
