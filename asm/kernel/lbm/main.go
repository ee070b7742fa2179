// Command lbm generates the inner loops of package lbm.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/lbm",
		update(full), update(half), updateMasked(full), updateMasked(half), moments(full), moments(half),
		writeLinks, readLinks, prefetch)
}
