package blas

// gemvNaive is the definition of the product: one dot product for each element of y.
func gemvNaive[T Float](t Transpose, alpha T, a []T, lda int, x []T, beta T, y []T) {
	aRow, aColumn := t.steps(lda)
	for i := range y {
		var sum T
		if alpha != 0 {
			var terms float64
			for j := range x {
				terms += float64(a[i*aRow+j*aColumn] * x[j])
			}
			sum = alpha * T(terms)
		}
		if beta != 0 {
			sum += beta * y[i]
		}
		y[i] = sum
	}
}
