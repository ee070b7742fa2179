package sparse

func mulVecNaive[T Float](a *CSR[T], alpha T, x []T, beta T, y []T) {
	for i := range y {
		columns, values := a.row(i)
		y[i] = plusScaled(alpha*rowSum(columns, values, x), beta, y[i])
	}
}

// rowSum adds a long row by halves, since the rounding error of one running sum grows with its length.
func rowSum[T Float](columns []int32, values, x []T) (sum T) {
	if half := len(columns) / 2; len(columns) > 1024 {
		return rowSum(columns[:half], values[:half], x) + rowSum(columns[half:], values[half:], x)
	}
	values = values[:len(columns)]
	for k, j := range columns {
		sum += values[k] * x[j]
	}
	return sum
}
