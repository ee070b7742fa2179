package fft

import (
	"math/cmplx"

	"github.com/throughput/throughput/internal/machine"
)

// longest is the most elements in one assembly call, which keeps it well under 100 µs.
const longest = 1 << 14

// Multiply is MultiplyBlocks for any length.
func Multiply[T Float](isa machine.ISA, dst, x, y []T, sign, re, im T) {
	whole := len(dst) &^ (2*Lanes[T](isa) - 1)
	for i := 0; i < whole; i += longest {
		MultiplyBlocks(isa, dst[i:min(i+longest, whole)], x[i:], y[i:], sign, re, im)
	}
	multiplyBlocksGo(dst[whole:], x[whole:], y[whole:], sign, re, im)
}

func multiplyBlocksGo[T Float](dst, x, y []T, sign, re, im T) {
	for i := 0; i < len(dst); i += 2 {
		put(dst, i, scaled(scaled(at(x, i), 1, sign)*at(y, i), re, im))
	}
}

// Untangle is UntangleBlocks for any length.
func Untangle[T Float](isa machine.ISA, dst, src, twiddles []T, sign, scale T) {
	whole := len(twiddles) &^ (2*Lanes[T](isa) - 1)
	for i := 0; i < whole; i += longest {
		UntangleBlocks(isa, dst[i:], src[i:len(src)-i], twiddles[i:min(i+longest, whole)], sign, scale)
	}
	if whole < len(twiddles) {
		untangleBlocksGo(dst[whole:], src[whole:len(src)-whole], twiddles[whole:], sign, scale)
	}
}

func untangleBlocksGo[T Float](dst, src, twiddles []T, sign, scale T) {
	for i := 0; i < len(twiddles); i += 2 {
		image := len(src) - 2 - i
		a, b := at(src, i), cmplx.Conj(at(src, image))
		d := (a - b) * scaled(at(twiddles, i), 1, sign)
		put(dst, i, scaled(a+b+d, scale, scale))
		put(dst, image, scaled(a+b-d, scale, -scale))
	}
}

func unpairGo[T Float](first, second, work []T, rows int) {
	for k := 0; k <= rows/2; k++ {
		for lane := 0; lane < blockGo; lane += 2 {
			a, b := at(work, k*blockGo+lane), cmplx.Conj(at(work, (rows-k)%rows*blockGo+lane))
			put(first, k*blockGo+lane, a+b)
			put(second, k*blockGo+lane, timesMinusI(a-b))
		}
	}
}
