package backend_test

import (
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
)

// The data stays on the default backend, which may be a GPU, until CopyTo.
func ExampleBuffer() {
	b := backend.Default()
	buf, err := backend.Upload(b, []float32{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	defer buf.Close()
	if err := backend.Fill(b, buf.Slice(2, 4), 0.5); err != nil {
		log.Fatal(err)
	}
	result := make([]float32, buf.Len())
	if err := buf.CopyTo(result); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: [1 2 0.5 0.5]
}

func ExampleCPU() {
	b, err := backend.CPU(backend.Options{Workers: 2, ISA: backend.Portable})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	fmt.Println(b)
	// Output: cpu (portable, 2 workers)
}

// Calls on buffers are queued, and the data stays on the device until CopyTo.
func ExampleUpload() {
	xs, ys := []float32{1, 2}, []float32{10, 20}
	be := backend.Default() // a GPU under -tags opencl; gpu.Open and backend.CPU choose
	x, err := backend.Upload(be, xs)
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	y, err := backend.Upload(be, ys)
	if err != nil {
		log.Fatal(err)
	}
	defer y.Close()
	if err := blas.AxpyOn(be, 2, x, y); err != nil {
		log.Fatal(err)
	}
	if err := y.CopyTo(ys); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ys)
	// Output: [12 24]
}
