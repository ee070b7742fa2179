package blas

// gemmNaive is the definition of the product: one dot product for each element of C.
func gemmNaive[T Float](s gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) {
	aRow, aColumn := s.tA.steps(s.lda)
	bRow, bColumn := s.tB.steps(s.ldb)
	for q := range batch.count {
		a0, b0, c0 := q*batch.strideA, q*batch.strideB, q*batch.strideC
		for i := range s.m {
			for j := range s.n {
				var sum T
				if alpha != 0 && s.k > 0 {
					var terms float64
					for p := range s.k {
						terms += float64(a[a0+i*aRow+p*aColumn] * b[b0+p*bRow+j*bColumn])
					}
					sum = alpha * T(terms)
				}
				if beta != 0 {
					sum += beta * c[c0+i*s.ldc+j]
				}
				c[c0+i*s.ldc+j] = sum
			}
		}
	}
}
