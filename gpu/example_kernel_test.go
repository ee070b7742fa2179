package gpu_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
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

// Each group reverses its part of a buffer, through local memory. It needs a device.
func ExampleLocal() {
	reverse := gpu.NewKernel(`
		__kernel void reverse(__global int *x, __local int *part) {
			part[get_local_id(0)] = x[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			x[get_global_id(0)] = part[get_local_size(0) - 1 - get_local_id(0)];
		}`, "reverse")
	const group = 4
	x := []int32{1, 2, 3, 4, 5, 6, 7, 8}
	err := reverse.Run(gpu.Grid{Items: []int{len(x)}, Group: []int{group}}, gpu.InOut(backend.Wrap(x)), gpu.Local[int32](group))
	fmt.Println(x, err)
}

// A kernel on a device of one's choice, between the library's calls. It needs a device.
func ExampleKernel_RunOn() {
	be, err := gpu.Open(gpu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer be.Close() // and its buffers with it
	x, err := backend.Upload(be, []float32{0.4, 1.6})
	if err != nil {
		log.Fatal(err)
	}
	whole := gpu.NewKernel(`__kernel void whole(__global float *x) { x[get_global_id(0)] = round(x[get_global_id(0)]); }`, "whole")
	if err := whole.RunOn(be, gpu.Grid{Items: []int{x.Len()}}, gpu.InOut(x)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(blas.Nrm2On(be, x))
}
