package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// A denseLine serves up to alwaysDense points, and up to maxDense where the passes would fill no vector. Beyond that the
// matrix is far larger than the L1 cache.
const alwaysDense, maxDense = 32, 64

// A denseLine transforms one very short line, or one array of as few points, by the definition: as a product with the
// matrix of roots. Unlike the passes, that fills vectors with a single line.
type denseLine[T Float] struct {
	isa    machine.ISA
	width  int // of the matrix, in whole panels
	matrix []T
}

// newDenseLine returns nil if another method is faster for one array of n points, or if the axes leave one of its own out.
func newDenseLine[T Float](isa machine.ISA, n int, axes ...axis) *denseLine[T] {
	points := 1
	for _, a := range axes {
		points *= a.n
	}
	if isa = kernel.Narrow(isa); points != n || n > maxDense || isa == machine.Portable && n > 4 {
		return nil
	}
	if len(axes) == 1 {
		if _, short := planLines[T](isa, n).(*shortLines[T]); isSmall[T](isa, n) || n > alwaysDense && !short {
			return nil
		}
	}
	panel := kernel.DenseWidth[T](isa)
	l := &denseLine[T]{isa: isa, width: (2*n + panel - 1) / panel * panel}
	l.matrix = scratch.Make[T](2 * n * l.width)
	for j := range n {
		for k := range n {
			phase := 0
			for _, a := range axes {
				phase += j / a.inner * (k / a.inner) % a.n * (n / a.n)
			}
			w, at := root(int64(phase%n), int64(n)), l.matrix[(2*k/panel*2*n+2*j)*panel+2*k%panel:]
			at[0], at[1], at[panel], at[panel+1] = T(real(w)), T(imag(w)), T(-imag(w)), T(real(w))
		}
	}
	return l
}

func (l *denseLine[T]) transform(dst, src []T, g scaling[T]) {
	var product []T
	if l.width <= alwaysDense { // clearing the larger array would slow the shortest lines
		product = make([]T, alwaysDense)
	} else {
		product = make([]T, 2*maxDense)
	}
	kernel.Dense(l.isa, product[:l.width], src, l.matrix, g.sign, g.re, g.im)
	copy(dst, product)
}
