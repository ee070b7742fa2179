// Command fft generates the inner loops of package fft. Package internal/kernel/fft describes the
// layout that they share.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/fft",
		load, merge, mergePrime, store, twist, finish, loadPair, finishPair, small, smallReal, transposeSquares, dense,
		multiply, untangle, unpair, power, sumProducts, correlate)
}
