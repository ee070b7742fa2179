package fft

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

// Plans reach only the assembly, which the tests of package fft check. This checks the definitions.
func TestPairDefinitionsTransformTwoLines(t *testing.T) {
	const rows, points = 5, 2 * 5
	random, src := rand.New(rand.NewPCG(1, 2)), make([]float64, 4*points)
	for i := range src {
		src[i] = random.Float64() - 0.5
	}
	var fine []float64
	impulse := make([]complex128, points)
	impulse[1] = 1
	for _, row := range []int{0, 1, 2, 3, 1, 2, 3, 4} { // the second square overlaps the first
		root := bin(impulse, row)
		fine = append(fine, real(root), imag(root))
	}
	work, dst := make([]float64, rows*blockGo), make([]float64, len(src))
	loadPairGo(rows, work, src, 2*points, []int32{0}, 1)
	finishPairGo(dst, 2*points, work, rows, fine, 1, 1)
	for start := 0; start < len(src); start += 2 * points {
		line := make([]complex128, points)
		for i := range line {
			line[i] = at(src, start+2*i)
		}
		for k := range line {
			if got, want := at(dst, start+2*k), bin(line, k); !(cmplx.Abs(got-want) < 1e-14) {
				t.Errorf("bin %d of the line at %d is %v, want %v", k, start, got, want)
			}
		}
	}
}
