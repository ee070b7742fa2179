// Command transfer times the library's own part in using a device: the pipeline beside its serial mode and its slowest
// stage, copies and small calls beside the bare driver, and start-up with the program cache beside compiling.
// It needs the opencl tag. Run it with -h for the flags.
package main

import "github.com/throughput/throughput/bench/harness"

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "transfer"
		copyRows(t)
		plainCallRows(t)
		smallCallRows(t)
		pipelineRows(t, "stream saxpy", saxpyWork)
		pipelineRows(t, "stream camera", cameraWork)
		startUpRows(t)
		return nil
	})
}
