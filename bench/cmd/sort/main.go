// Command sort times package sort beside Highway's vqsort and the standard library and, with the
// opencl tag, beside CuPy and PyTorch. Run it with -h for the flags.
package main

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/vqsort"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		if t.ISA == backend.AVX2 {
			vqsort.LimitToAVX2()
		}
		t.Kernel = "sort"
		vqsortRows(t)
		distributionRows[uint32](t)
		distributionRows[float32](t)
		standardRows(t)
		searchRows(t)
		deviceRows(t)
		return nil
	})
}
