package sparse

func mulVecNaive[T Float](a *CSR[T], alpha T, x []T, beta T, y []T) {
	for i := range y {
		columns, values := a.row(i)
		var sum T
		if len(columns) <= longRow {
			sum = rowSum(columns, values, x)
		} else {
			sum = longRowSum(columns, values, x)
		}
		y[i] = plusScaled(alpha*sum, beta, y[i])
	}
}

const longRow = 1024

// longRowSum adds a row by halves, since the rounding error of one running sum grows with its length.
func longRowSum[T Float](columns []int32, values, x []T) T {
	if half := len(columns) / 2; len(columns) > longRow {
		return longRowSum(columns[:half], values[:half], x) + longRowSum(columns[half:], values[half:], x)
	}
	return rowSum(columns, values, x)
}

func rowSum[T Float](columns []int32, values, x []T) (sum T) {
	values = values[:len(columns)]
	for k, j := range columns {
		sum += values[k] * x[j]
	}
	return sum
}
