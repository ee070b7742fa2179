package fft

import (
	"math"
	"math/cmplx"
)

// The fewest and the most points of Small.
const (
	SmallMin = 4 * 4
	SmallMax = 32 * 16
)

const smallWidthGo = 1

// smallGo is the definition. Plans use Small only where it has assembly.
func smallGo[T Float](dst, src, work []T, rows, cols int, twiddles []T, sign, re, im T) {
	var x [32]complex128
	for col := range cols {
		for j := range rows {
			x[j] = scaled(at(src, 2*(j*cols+col)), 1, sign)
		}
		for k := range rows {
			put(work, 2*(col*rows+k), bin(x[:rows], k))
		}
	}
	for col := range rows {
		x[0] = at(work, 2*col)
		for j := 1; j < cols; j++ {
			w := twiddles[4*(col*(cols-1)+j-1):]
			x[j] = at(work, 2*(j*rows+col)) * complex(float64(w[0]), float64(w[3]))
		}
		for k := range cols {
			put(dst, 2*(k*rows+col), scaled(bin(x[:cols], k), re, im))
		}
	}
}

func smallRealGo[T Float](dst, src []T, rows, cols int, twiddles, untangling []T, scale T) {
	smallGo(dst, src, dst, rows, cols, twiddles, 1, 1, 1)
	points := rows * cols
	for k := range points / 2 {
		a, b := at(dst, 2*k), cmplx.Conj(at(dst, 2*((points-k)%points)))
		d := (a - b) * complex(float64(untangling[4*k]), float64(untangling[4*k+3]))
		put(dst, 2*k, scaled(a+b+d, scale/2, scale/2))
		put(dst, 2*(points-k), scaled(a+b-d, scale/2, -scale/2))
	}
	put(dst, points, scaled(at(dst, points), scale, -scale))
}

// bin returns number k of the transform of x.
func bin(x []complex128, k int) (sum complex128) {
	for j, z := range x {
		sum += z * cmplx.Rect(1, -2*math.Pi*float64(j*k%len(x))/float64(len(x)))
	}
	return sum
}
