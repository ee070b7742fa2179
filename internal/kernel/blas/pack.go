package blas

import "github.com/throughput/throughput/internal/machine"

func packGo[T float](k, n int, dst []T, panelStep int, src []T, ld int) {
	for p := range k {
		row := src[p*ld:][:n]
		for j := 0; j < n; j += tileColumnsGo {
			to := dst[j/tileColumnsGo*panelStep+p*tileColumnsGo:][:tileColumnsGo]
			clear(to[copy(to, row[j:]):])
		}
	}
}

// Transpose writes the transpose of the rows×columns matrix src to dst.
func Transpose[T float](isa machine.ISA, rows, columns int, dst []T, ldd int, src []T, lds int) {
	if isa == machine.AVX512 && min(rows, columns) < Lanes[T](isa) {
		isa = machine.AVX2
	}
	if min(rows, columns) < Lanes[T](isa) {
		isa = machine.Portable
	}
	TransposeSquares(isa, rows, columns, dst, ldd, src, lds)
}

func transposeSquaresGo[T float](rows, columns int, dst []T, ldd int, src []T, lds int) {
	for i := range rows {
		for j, v := range src[i*lds:][:columns] {
			dst[j*ldd+i] = v
		}
	}
}
