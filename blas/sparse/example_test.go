package sparse_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
)

func Example() {
	file := strings.NewReader("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 2\n2 1 3\n")
	csr, err := sparse.ReadMatrixMarket[float32](file)
	if err != nil {
		log.Fatal(err)
	}
	a, err := sparse.NewMatrix(csr)
	if err != nil {
		log.Fatal(err)
	}
	defer a.Close()

	x, y := []float32{1, 1}, make([]float32, 2)
	if err := a.MulVec(1, x, 0, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [5 3]
}

// A server limits what an uploaded file may claim.
func ExampleReadMatrixMarketWith() {
	upload := strings.NewReader("%%MatrixMarket matrix coordinate real general\n100000000 100000000 0\n")
	_, err := sparse.ReadMatrixMarketWith[float32](upload, sparse.ReadOptions{MaxBytes: 1 << 20})
	fmt.Println(errors.Is(err, backend.ErrOutOfMemory))
	// Output: true
}
