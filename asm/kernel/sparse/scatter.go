package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// scatter stores the first lanes of v at those rows of y, from the last to the first.
func scatter(y, rows simd.Ptr, v simd.Vec, lanes int) {
	if lanes == 1 {
		y.Index(rows.LoadInt()).StoreFirst(v)
		return
	}
	half := lanes / 2
	scatter(y, rows.At(half), v.Swap(half), half)
	scatter(y, rows, v, half)
}
