// Command hist generates the inner loops of package hist.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/hist", locate, search, countSteps, addLanes)
}
