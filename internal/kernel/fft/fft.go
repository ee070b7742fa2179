// Package fft holds the inner loops of the Fourier transforms. Slices hold complex numbers as pairs
// of T, and strides and widths count T.
//
// The loops transform the columns of a matrix, one column in each lane of a vector, so that they
// need no shuffles and share their twiddles:
//
//   - A block is [Lanes] neighbours of one row, in an order private to the instruction set.
//   - A strip is some adjacent columns of the matrix, at least a block wide. If its width is no
//     multiple of a block, its last block moves back to overlap the one before.
//   - Work memory holds a strip as one column of blocks after another.
//   - A square is Lanes consecutive blocks of such a column. The last one may overlap too.
//
// A transform decimates in time: [Load], any number of [Merge] and [MergePrime], and then [Store],
// [Twist] or [Finish]. All are forward; conjugating on the way in and out gives the inverse.
// [LoadPair] and [FinishPair] put two lines in one column of blocks.
// [Small] stands apart: it is a whole short transform, and uses no blocks.
package fft

import "github.com/throughput/throughput/internal/machine"

// Float is the type of a complex number's parts.
type Float interface{ ~float32 | ~float64 }

// MaxPrime is the largest radix of MergePrime, whose cost for each point grows with the radix.
// Around here it meets that of Bluestein's algorithm.
const MaxPrime = 61

// Radices returns the radices above 1 that Load, Merge and Store have, in falling order.
func Radices(isa machine.ISA) []int {
	if isa == machine.Portable {
		return []int{8, 5, 4, 3, 2}
	}
	return []int{16, 10, 8, 7, 6, 5, 4, 3, 2}
}

// at returns the complex number that starts at s[i]. The portable loops compute in float64, as
// Go's complex64 multiplication does.
func at[T Float](s []T, i int) complex128 { return complex(float64(s[i]), float64(s[i+1])) }

func put[T Float](s []T, i int, z complex128) { s[i], s[i+1] = T(real(z)), T(imag(z)) }

func scaled[T Float](z complex128, re, im T) complex128 {
	return complex(real(z)*float64(re), imag(z)*float64(im))
}
