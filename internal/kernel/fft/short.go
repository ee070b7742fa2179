package fft

import "github.com/throughput/throughput/internal/machine"

// Narrow returns the instruction set for the kernels that have no AVX-512 form.
func Narrow(isa machine.ISA) machine.ISA {
	if isa == machine.AVX512 {
		return machine.AVX2
	}
	return isa
}

// Transpose copies a matrix of rows×cols complex numbers to its transpose.
func Transpose[T Float](isa machine.ISA, dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	isa = Narrow(isa)
	width := SmallWidth[T](isa)
	if half := max(rows, cols) / 2; rows*cols > longest && rows >= cols {
		Transpose(isa, dst, dstStride, src, srcStride, half, cols)
		Transpose(isa, dst[2*half:], dstStride, src[half*srcStride:], srcStride, rows-half, cols)
		return
	} else if rows*cols > longest {
		Transpose(isa, dst, dstStride, src, srcStride, rows, half)
		Transpose(isa, dst[half*dstStride:], dstStride, src[2*half:], srcStride, rows, cols-half)
		return
	}
	// Where the kernel passes the end of short rows, it leaves the last few of them to plain code.
	switch {
	case min(rows, cols) >= width:
		TransposeSquares(isa, dst, dstStride, src, srcStride, rows, cols)
	case rows >= 2*width:
		rows -= width
		TransposeSquares(isa, dst, dstStride, src, srcStride, rows, cols)
		transposeSquaresGo(dst[2*rows:], dstStride, src[rows*srcStride:], srcStride, width, cols)
	case cols >= 2*width && dstStride == 2*rows:
		cols -= width
		TransposeSquares(isa, dst, dstStride, src, srcStride, rows, cols)
		transposeSquaresGo(dst[cols*dstStride:], dstStride, src[2*cols:], srcStride, rows, width)
	default:
		transposeSquaresGo(dst, dstStride, src, srcStride, rows, cols)
	}
}

func transposeSquaresGo[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	for i := range rows {
		row := src[i*srcStride:][:2*cols]
		for j := range cols {
			*(*[2]T)(dst[j*dstStride+2*i:]) = [2]T(row[2*j:])
		}
	}
}

const denseWidthGo = 2

func denseGo[T Float](dst, src, matrix []T, sign, re, im T) {
	for k := 0; k < len(dst); k += 2 {
		var sum complex128
		for j := 0; j < len(src); j, matrix = j+2, matrix[4:] {
			sum += scaled(at(src, j), 1, sign) * at(matrix, 0)
		}
		put(dst, k, scaled(sum, re, im))
	}
}
