package hist

func weightedNaive[T Number, W Float](totals exactSums[W], data []T, weights []W, edges []float64) {
	r := newTypedEdges[T](edges)
	defer r.free()
	for i, x := range data {
		if bin := r.find(x); bin >= 0 {
			totals.add(bin, weights[i])
		}
	}
}
