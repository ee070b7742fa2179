package vec_test

import (
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/vec"
)

func ExampleMap() {
	x := []float32{0, 1, 1e9}
	err := vec.Map(x, x, vec.Sin)
	fmt.Printf("%.4f %v\n", x, err)
	// Output: [0.0000 0.8415 0.5458] <nil>
}

// A shorter y repeats, so this adds a bias to each of two rows.
func ExampleZip() {
	x := []float32{1, 2, 3, 4, 5, 6}
	err := vec.Zip(x, x, []float32{10, 20, 30}, vec.Add)
	fmt.Println(x, err)
	// Output: [11 22 33 14 25 36] <nil>
}

func ExampleReduce() {
	sums := make([]float32, 2)
	err := vec.Reduce(sums, []float32{1, 2, 3, 4, 5, 6}, vec.Sum)
	fmt.Println(sums, err)
	// Output: [6 15] <nil>
}

func ExampleSoftmax() {
	x := []float32{1e4, 1e4, float32(math.Inf(-1))}
	err := vec.Softmax(x, x, 3)
	fmt.Printf("%.2f %v\n", x, err)
	// Output: [0.50 0.50 0.00] <nil>
}

func ExampleLayerNorm() {
	x := []float32{1e4 - 1, 1e4, 1e4 + 1}
	err := vec.LayerNorm(x, x, []float32{1, 1, 1}, []float32{10, 10, 10}, 0)
	fmt.Printf("%.4f %v\n", x, err)
	// Output: [8.7753 10.0000 11.2247] <nil>
}

// With an array as its element, Gather takes rows of a table.
func ExampleGather() {
	table, rows := [][2]float32{{0, 1}, {10, 11}, {20, 21}}, make([][2]float32, 2)
	err := vec.Gather(rows, table, []int32{2, 0})
	fmt.Println(rows, err)
	// Output: [[20 21] [0 1]] <nil>
}

// The steps that follow a dense layer, on two rows.
func Example() {
	const cols = 2
	x, p := []float32{1, 2, 4, 3}, make([]float32, 4)
	bias, gain, lengths := []float32{0.1, 0.1}, []float32{1, 1}, make([]float32, 2)
	if err := vec.Zip(x, x, bias, vec.Add); err != nil {
		log.Fatal(err)
	}
	if err := vec.Map(x, x, vec.GELU); err != nil {
		log.Fatal(err)
	}
	if err := vec.LayerNorm(x, x, gain, bias, 1e-5); err != nil {
		log.Fatal(err)
	}
	if err := vec.Reduce(lengths, x, vec.SumSquares); err != nil {
		log.Fatal(err)
	}
	if err := vec.Softmax(p, x, cols); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", lengths, p)
	// Output: [2.02 2.02] [0.12 0.88 0.88 0.12]
}

// The Chebyshev distance of each row from a point. On a GPU the differences never leave the device.
func ExampleReduceOn() {
	be := backend.Default()
	rows, err := backend.Upload(be, []float32{1, 2, 3, 9, -4, 0})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	point, distances := []float32{1, 1, 1}, make([]float32, 2)
	err = errors.Join(
		vec.ZipOn(be, rows, rows, backend.Wrap(point), vec.Sub),
		vec.MapOn(be, rows, rows, vec.Abs),
		vec.ReduceOn(be, backend.Wrap(distances), rows, vec.Greatest))
	fmt.Println(distances, err)
	// Output: [2 8] <nil>
}
