package fft

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/machine"
)

// Plans reach only the assembly.
func TestSmallMatchesItsDefinition(t *testing.T) {
	isa, random := machine.Best(), rand.New(rand.NewPCG(1, 2))

	transform := func(isa machine.ISA, src, roots []float64, rows, cols int, sign, re, im float64) []float64 {
		width := SmallWidth[float64](isa)
		var twiddles []float64
		for first := 0; first < rows; first += width {
			for j := 1; j < cols; j++ {
				row := roots[2*(j*rows+first):]
				for i := range width {
					twiddles = append(twiddles, row[2*i], row[2*i])
				}
				for i := range width {
					twiddles = append(twiddles, -row[2*i+1], row[2*i+1])
				}
			}
		}
		dst := make([]float64, len(src))
		Small(isa, dst, src, dst, rows, cols, twiddles, sign, re, im)
		return dst
	}
	for cols := 4; cols <= 16; cols *= 2 {
		for _, rows := range []int{cols, 2 * cols} {
			src, roots := make([]float64, 2*rows*cols), make([]float64, 2*rows*cols)
			for i := range src {
				src[i], roots[i] = random.Float64()-0.5, random.Float64()-0.5
			}
			for _, g := range [][3]float64{{1, 1, 1}, {-1, 1, 1}, {1, 1, -1}, {-1, 0.5, -0.5}} {
				got := transform(isa, src, roots, rows, cols, g[0], g[1], g[2])
				want := transform(machine.Portable, src, roots, rows, cols, g[0], g[1], g[2])
				for i := range want {
					if !(math.Abs(got[i]-want[i]) < 1e-13) {
						t.Fatalf("%d×%d with gains %v: element %d is %v, want %v", rows, cols, g, i, got[i], want[i])
					}
				}
			}
		}
	}
}

// With twiddles that are all the same, their layout does not depend on the width.
func TestSmallRealMatchesItsDefinition(t *testing.T) {
	const rows, cols = 8, 4
	random, src := rand.New(rand.NewPCG(1, 2)), make([]float64, 2*rows*cols)
	for i := range src {
		src[i] = random.Float64() - 0.5
	}
	transform := func(isa machine.ISA) []float64 {
		width, bins := SmallWidth[float64](isa), make([]float64, len(src)+2)
		twiddles := slices.Repeat(append(slices.Repeat([]float64{0.6, 0.6}, width), slices.Repeat([]float64{-0.8, 0.8}, width)...), rows*cols)
		SmallReal(isa, bins, src, rows, cols, twiddles, twiddles, 3)
		return bins
	}
	got, want := transform(machine.Best()), transform(machine.Portable)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
