package sparse

func mulMatNaive[T Float](a *CSR[T], n int, alpha T, b []T, ldb int, beta T, c []T, ldc int) {
	sums := make([]float64, n)
	for i := range a.Rows {
		clear(sums)
		for k := a.RowPtr[i]; k < a.RowPtr[i+1]; k++ {
			for j, v := range b[int(a.ColIdx[k])*ldb:][:n] {
				sums[j] += float64(a.Values[k] * v)
			}
		}
		for j, sum := range sums {
			c[i*ldc+j] = plusScaled(alpha*T(sum), beta, c[i*ldc+j])
		}
	}
}
