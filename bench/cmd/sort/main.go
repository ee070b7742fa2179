// Command sort times package sort beside Highway's vqsort, NumPy and the standard library and, with the
// opencl tag, beside CuPy and PyTorch. Run it with -h for the flags.
package main

import (
	"github.com/throughput/throughput/bench/harness"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "sort"
		simdRows(t)
		distributionRows[uint32](t)
		distributionRows[float32](t)
		standardRows(t)
		searchRows(t)
		deviceRows(t)
		return nil
	})
}
