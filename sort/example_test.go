package sort_test

import (
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/sort"
)

func ExampleKeys() {
	temperatures := []float32{21.5, -3, 8, 0}
	if err := sort.Keys(temperatures, sort.Ascending); err != nil {
		log.Fatal(err)
	}
	fmt.Println(temperatures)
	// Output: [-3 0 8 21.5]
}

func ExampleArgsort() {
	scores := []int32{70, 95, 70, 80}
	ranking := make([]int32, len(scores))
	if err := sort.Argsort(ranking, scores, sort.Descending); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ranking)
	// Output: [1 3 0 2]
}

func ExampleBy() {
	type planet struct {
		name  string
		moons int32
	}
	planets := []planet{{"Mercury", 0}, {"Venus", 0}, {"Earth", 1}, {"Mars", 2}}
	if err := sort.By(planets, func(p planet) int32 { return p.moons }, sort.Descending); err != nil {
		log.Fatal(err)
	}
	fmt.Println(planets)
	// Output: [{Mars 2} {Earth 1} {Mercury 0} {Venus 0}]
}

func ExampleTree() {
	tree, err := sort.NewTree([]uint32{10, 20, 20, 30})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()

	positions := make([]int32, 3)
	if err := tree.FindAll(positions, []uint32{20, 25, 30}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(positions)
	fmt.Println(tree.Count(15, 30))
	// Output:
	// [1 -1 3]
	// 3 <nil>
}

// Each of two rows of scores gives the positions of its best two.
func ExampleTopK() {
	best := make([]int32, 2*2)
	err := sort.TopK(best, []float32{5, 7, 7, 5, 0.1, 0.9, 0.3, 0.8}, 2, sort.Descending)
	fmt.Println(best, err)
	// Output: [1 2 1 3] <nil>
}

func ExampleKth() {
	latencies := []float32{12, 250, 9, 14, 11}
	median, err := sort.Kth(latencies, len(latencies)/2, sort.Ascending)
	fmt.Println(median, err)
	// Output: 12 <nil>
}

// The second greatest of keys that stay on the backend.
func ExampleKthOn() {
	be := backend.Default()
	latencies, err := backend.Upload(be, []float32{12, 250, 9, 14, 11})
	if err != nil {
		log.Fatal(err)
	}
	defer latencies.Close()
	fmt.Println(sort.KthOn(be, latencies, 1, sort.Descending))
	// Output: 14 <nil>
}

// A table is sorted by its key, and then searched.
func Example() {
	ids, names := []uint32{30, 10, 20}, []int32{'c', 'a', 'b'}
	wanted, positions := []uint32{20, 25}, make([]int32, 2)
	if err := sort.Pairs(ids, names, sort.Ascending); err != nil {
		log.Fatal(err)
	}
	tree, err := sort.NewTree(ids)
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()
	if err := tree.FindAll(positions, wanted); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%c %v\n", names, positions)
	// Output: [a b c] [1 -1]
}
