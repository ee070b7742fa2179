package blas

// Steps are the distances in elements between a matrix's rows, and between its columns.
type Steps struct{ Row, Column int }

// GemmScalar sets the m×n matrix c to alpha·a·b + beta·c, without reading c if beta is 0. It takes any order of a and b
// and has no set-up, so it suits the smallest products.
func GemmScalar[T float](m, n, k int, alpha T, a []T, as Steps, b []T, bs Steps, beta T, c []T, ldc int) {
	update := func(at int, sum T) {
		if beta == 0 {
			c[at] = alpha * sum
		} else {
			c[at] = alpha*sum + beta*c[at]
		}
	}
	// A tile is 2×2. At an edge it takes the last row or column twice, and stores it once.
	for i := 0; i < m; i += 2 {
		below := min(m-1-i, 1) * as.Row
		for j := 0; j < n; j += 2 {
			beside := min(n-1-j, 1) * bs.Column
			var s00, s01, s10, s11 T
			for left, x, y := k, i*as.Row, j*bs.Column; left > 0; left, x, y = left-1, x+as.Column, y+bs.Row {
				a0, a1, b0, b1 := a[x], a[x+below], b[y], b[y+beside]
				s00 += a0 * b0
				s01 += a0 * b1
				s10 += a1 * b0
				s11 += a1 * b1
			}
			at := i*ldc + j
			if update(at, s00); j+1 < n {
				update(at+1, s01)
			}
			if i+1 < m {
				if update(at+ldc, s10); j+1 < n {
					update(at+ldc+1, s11)
				}
			}
		}
	}
}

func gemmSmallGo[T float](m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc, count, strideA, strideB, strideC int) {
	for i := range count {
		a, b, c, whole := a[i*strideA:], b[i*strideB:], c[i*strideC:], n-n%tileColumnsGo
		gemmBlockGo(m, whole, k, alpha, a, lda, b, ldb, tileColumnsGo, beta, c, ldc, nil, 0)
		GemmScalar(m, n-whole, k, alpha, a, Steps{lda, 1}, b[whole:], Steps{ldb, 1}, beta, c[whole:], ldc)
	}
}
