package gpu_test

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
)

// A step of one's own, with a plain loop for builds that have no device.
func ExampleKernel() {
	leaky := gpu.NewKernel(`
		__kernel void leaky(__global float *y, __global const float *x, float slope) {
			const size_t i = get_global_id(0);
			y[i] = x[i] < 0 ? slope * x[i] : x[i];
		}`, "leaky")

	const slope = 0.25
	x, y := []float32{-2, 3}, make([]float32, 2)
	err := leaky.Run(gpu.Grid{Items: []int{len(x)}}, gpu.Out(backend.Wrap(y)), gpu.In(backend.Wrap(x)), gpu.Value[float32](slope))
	if errors.Is(err, errors.ErrUnsupported) {
		for i, v := range x {
			y[i] = max(v, slope*v)
		}
		err = nil
	}
	fmt.Println(y, err)
	// Output: [-0.5 3] <nil>
}
