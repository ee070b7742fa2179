package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// batches runs body for n elements, size at a time and then singly, and moves the pointers along.
func batches(b *simd.Builder, n simd.Int, size int, pointers []simd.Ptr, body func(size int)) {
	for _, step := range []int{size, 1} {
		b.Blocks(n, step, func() {
			body(step)
			for _, p := range pointers {
				p.Advance(step)
			}
		})
	}
}

// stage returns f(0), f(1), … f(n-1). A batch goes through its stages together, so that its loads
// come before its stores: a load may have to wait for the address of every earlier store.
func stage(n int, f func(i int) simd.Int) []simd.Int {
	results := make([]simd.Int, n)
	for i := range results {
		results[i] = f(i)
	}
	return results
}
