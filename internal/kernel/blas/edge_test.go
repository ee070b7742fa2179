package blas

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/machine"
)

// Package blas reaches GemmEdge only with AVX-512, so the portable twin is tested here.
func TestGemmEdge(t *testing.T) {
	a := []float32{1, 2, 3, 4, 5, -1, 0, 1, 0, 2}
	b := []float32{1, 0, 0, 1, 1, 1, 2, 0, 0, 3}
	packed := make([]float32, 8*EdgeColumns)
	PackEdge(5, 2, packed, b, 2)
	for _, isa := range machine.Available() {
		c := []float32{1, 2, 7, 3, 4}
		GemmEdge(isa, 2, 2, 5, 2, a, 5, packed, -1, c, 3)
		if want := []float32{23, 38, 7, -3, 10}; !slices.Equal(c, want) {
			t.Errorf("%v: got %v, want %v", isa, c, want)
		}
	}
}
