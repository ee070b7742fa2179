// Command sort generates the inner loops of package sort.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

// words are the types that keys are sorted and searched as.
var words = []simd.Elem{simd.U32, simd.U64}

func main() {
	simd.Generate("../../../internal/kernel/sort",
		encode, decode, bounds, digits, count, scatter, distribute, partition, sortWindow, sortShort, sortShortFloats,
		locate, locateAll, minima, between)
}
