package sparse

func mulVecNaive[T Float](a *CSR[T], alpha T, x []T, beta T, y []T) {
	for i := range y {
		var sum float64
		for k := a.RowPtr[i]; k < a.RowPtr[i+1]; k++ {
			sum += float64(a.Values[k] * x[a.ColIdx[k]])
		}
		y[i] = plusScaled(alpha*T(sum), beta, y[i])
	}
}
