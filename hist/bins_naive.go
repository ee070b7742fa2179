package hist

import "sort"

func binsNaive[T Number](counts []uint64, data []T, edges []float64) {
	clear(counts)
	r := newTypedEdges[T](edges)
	defer r.free()
	for _, x := range data {
		if bin := r.find(x); bin >= 0 {
			counts[bin]++
		}
	}
}

// find returns the bin of x, or -1.
func (r typedEdges[T]) find(x T) int {
	if x <= r.top {
		return sort.Search(len(r.cuts), func(i int) bool { return r.cuts[i] > x }) - 1
	}
	return -1
}
