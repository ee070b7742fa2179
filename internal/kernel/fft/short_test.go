package fft

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/machine"
)

func TestTranspose(t *testing.T) {
	t.Run("float32", testTranspose[float32])
	t.Run("float64", testTranspose[float64])
}

// Every element of dst beyond the matrix must stay as it was.
func testTranspose[T Float](t *testing.T) {
	sides := []int{1, 2, 3, 4, 5, 7, 8, 9, 13, longest/2 + 3}
	for _, rows := range sides {
		for _, cols := range sides {
			for gap := 0; gap <= 2 && min(rows, cols) < 6; gap += 2 {
				srcStride, dstStride := 2*cols+gap, 2*rows+gap
				src, want := make([]T, rows*srcStride), make([]T, cols*dstStride+8)
				got := slices.Clone(want)
				for i := range src {
					if src[i] = T(i + 1); i%srcStride < 2*cols {
						want[i%srcStride/2*dstStride+i/srcStride*2+i%2] = src[i]
					}
				}
				if Transpose(machine.Best(), got, dstStride, src, srcStride, rows, cols); !slices.Equal(got, want) {
					t.Fatalf("%d×%d with a gap of %d is wrong", rows, cols, gap)
				}
			}
		}
	}
}
