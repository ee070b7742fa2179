package blas_test

import (
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
)

func ExampleGemm() {
	a := []float32{ // 2×3
		1, 2, 3,
		4, 5, 6,
	}
	b := []float32{ // 3×2
		1, 0,
		0, 1,
		1, 1,
	}
	c := make([]float32, 2*2)
	if err := blas.Gemm(blas.NoTrans, blas.NoTrans, 2, 2, 3, 1, a, 3, b, 2, 0, c, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Println(c)
	// Output: [4 5 10 11]
}

// Buffers keep data on a GPU between calls. Here a matrix is raised to the fourth power, with
// one upload and one download.
func ExampleGemmOn() {
	be := backend.Default()
	matrix := []float32{1, 1, 1, 0}
	a, err := backend.Upload(be, matrix)
	if err != nil {
		log.Fatal(err)
	}
	defer a.Close()
	square, err := backend.Alloc[float32](be, 4)
	if err != nil {
		log.Fatal(err)
	}
	defer square.Close()

	for range 2 {
		if err := blas.GemmOn(be, blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, square, 2); err != nil {
			log.Fatal(err)
		}
		a, square = square, a
	}
	if err := a.CopyTo(matrix); err != nil {
		log.Fatal(err)
	}
	fmt.Println(matrix)
	// Output: [5 3 3 2]
}

// A stride of 0 applies one matrix, here a swap of rows, to every member of a batch.
func ExampleGemmBatch() {
	swap := []float32{0, 1, 1, 0}
	batch := []float32{1, 2, 3, 4, 5, 6, 7, 8} // two 2×2 matrices
	out := make([]float32, len(batch))
	if err := blas.GemmBatch(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, swap, 2, 0, batch, 2, 4, 0, out, 2, 4, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out)
	// Output: [3 4 1 2 7 8 5 6]
}

func ExampleGemv() {
	a := []float32{ // 2×3
		1, 2, 3,
		4, 5, 6,
	}
	columnSums := make([]float32, 3)
	if err := blas.Gemv(blas.Trans, 2, 3, 1, a, 3, []float32{1, 1}, 0, columnSums); err != nil {
		log.Fatal(err)
	}
	fmt.Println(columnSums)
	// Output: [5 7 9]
}

func ExampleAxpy() {
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	if err := blas.Axpy(2, x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [12 24 36]
}

func ExampleNrm2() {
	norm, err := blas.Nrm2([]float32{3e30, 4e30}) // the squares exceed float32
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3g\n", norm)
	// Output: 5e+30
}

// Weights are packed once, and then serve any number of inputs.
func ExamplePack() {
	weights := []float32{ // 3×2
		1, 0,
		0, 1,
		1, 1,
	}
	layer, err := blas.Pack(blas.NoTrans, 3, 2, weights, 2, blas.PackOptions{BFloat16: true})
	if err != nil {
		log.Fatal(err)
	}
	defer layer.Close()
	out := make([]float32, 2)
	err = layer.Mul(1, 1, []float32{1, 2, 3}, 3, 0, out, 2)
	fmt.Println(out, err)
	// Output: [4 5] <nil>
}

func Example() {
	a, b, c := []float32{1, 2, 3, 4}, []float32{5, 6, 7, 8}, make([]float32, 4)
	err := blas.Gemm(blas.NoTrans, blas.NoTrans, 2, 2, 2, 1, a, 2, b, 2, 0, c, 2)
	fmt.Println(c, err)
	// Output: [19 22 43 50] <nil>
}
