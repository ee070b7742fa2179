package sort

import "github.com/throughput/throughput/internal/scratch"

// topKNaive keeps the best k positions so far in a binary heap, with the worst of them at its root.
func topKNaive[K Key](index []int32, keys []K, cols, k int, o Order) {
	for r := range len(index) / k {
		heap, row := index[r*k:][:k], keys[r*cols:][:cols]
		for i := range heap {
			heap[i] = int32(i)
		}
		for i := k/2 - 1; i >= 0; i-- {
			siftDown(heap, i, row, o)
		}
		for i := k; i < cols; i++ {
			if precedes(row[i], row[heap[0]], o) {
				heap[0] = int32(i)
				siftDown(heap, 0, row, o)
			}
		}
		for last := k - 1; last > 0; last-- {
			heap[0], heap[last] = heap[last], heap[0]
			siftDown(heap[:last], 0, row, o)
		}
	}
}

func siftDown[K Key](heap []int32, parent int, row []K, o Order) {
	before := func(a, b int32) bool { return precedes(row[a], row[b], o) || a < b && !precedes(row[b], row[a], o) }
	for parent < len(heap)/2 {
		child := 2*parent + 1
		if child+1 < len(heap) && before(heap[child], heap[child+1]) {
			child++
		}
		if before(heap[child], heap[parent]) {
			return
		}
		heap[parent], heap[child], parent = heap[child], heap[parent], child
	}
}

// kthNaive sorts a copy.
func kthNaive[K Key](keys []K, k int, o Order) K {
	sorted := scratch.Clone(keys)
	pairsNaive(sorted, make([]none, len(keys)), o)
	return sorted[k]
}
