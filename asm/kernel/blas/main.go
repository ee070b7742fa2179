// Command blas generates the inner loops of package blas.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/blas",
		axpy, axpby, scale, dot, sumSquares, addRows, dotBlock, gemmBlock, gemmSmall, gemmEdge, pack, transpose,
		gemmPanel, gemmPanelBFloat16)
}
