// Command spin generates the wait that package parallel puts in its busy loops.
package main

import (
	"github.com/throughput/throughput/asm/simd"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/spin", simd.Kernel{
		Name:  "Pause",
		Doc:   "leaves the core to its other hardware thread for some tens of nanoseconds.",
		Types: []simd.Elem{simd.I64},
		Body:  (*simd.Builder).Pause,
	})
}
