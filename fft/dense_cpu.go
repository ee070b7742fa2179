package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// maxDense is the most points of a denseLine. Beyond it, the matrix leaves the L1 cache.
const maxDense = 32

// A denseLine transforms one very short line by the definition, as a product with the matrix of roots. Unlike the passes,
// that fills vectors with a single line.
type denseLine[T Float] struct {
	isa    machine.ISA
	width  int // of the matrix, in whole panels
	matrix []T
}

// newDenseLine returns nil if another method is faster for one line of n points.
func newDenseLine[T Float](isa machine.ISA, n int) *denseLine[T] {
	if isa = kernel.Narrow(isa); n > maxDense || isSmall[T](isa, n) || isa == machine.Portable && n > 4 {
		return nil
	}
	panel := kernel.DenseWidth[T](isa)
	l := &denseLine[T]{isa: isa, width: (2*n + panel - 1) / panel * panel}
	l.matrix = scratch.Make[T](2 * n * l.width)
	for j := range n {
		for k := range n {
			w, at := root(int64(j*k%n), int64(n)), l.matrix[(2*k/panel*2*n+2*j)*panel+2*k%panel:]
			at[0], at[1], at[panel], at[panel+1] = T(real(w)), T(imag(w)), T(-imag(w)), T(real(w))
		}
	}
	return l
}

func (l *denseLine[T]) transform(dst, src []T, g scaling[T]) {
	var product [2 * maxDense]T
	kernel.Dense(l.isa, product[:l.width], src, l.matrix, g.sign, g.re, g.im)
	copy(dst, product[:])
}
