package vec

import "math"

// The portable sums are in float64, and run over at most sumRun terms before they join their total.
const sumRun = 128

func reduceGo[T Float](f int, dst, x []T, cols int) {
	for i := range dst {
		row := x[i*cols:][:cols]
		result := row[0]
		switch f {
		case Least:
			for _, v := range row[1:] {
				result = min(result, v)
			}
		case Greatest, GreatestUnlessNaN:
			for _, v := range row[1:] {
				result = max(result, v)
			}
		default:
			result = T(sumOf(f, row))
		}
		dst[i] = result
	}
}

func reduceRowGo[T Float](f int, x []T) T {
	var result [1]T
	reduceGo(f, result[:], x, len(x))
	return result[0]
}

// sumOf is pairwise summation.
func sumOf[T Float](f int, x []T) (sum float64) {
	switch {
	case len(x) > sumRun:
		return sumOf(f, x[:len(x)/2]) + sumOf(f, x[len(x)/2:])
	case f == Sum:
		for _, v := range x {
			sum += float64(v)
		}
	case f == SumAbs:
		for _, v := range x {
			sum += math.Abs(float64(v))
		}
	default:
		for _, v := range x {
			sum += float64(v) * float64(v)
		}
	}
	return sum
}

func expRowsGo[T Float](dst, x, perRow []T, cols int, to, from []T) {
	copy(to, from)
	for i, shift := range perRow {
		out := dst[i*cols:][:cols]
		for j, v := range x[i*cols:][:cols] {
			out[j] = T(math.Exp(float64(v) - float64(shift)))
		}
		perRow[i] = T(sumOf(Sum, out))
	}
}

func scaleRowsGo[T Float](x, divisors []T, cols int) {
	for i, divisor := range divisors {
		row, factor := x[i*cols:][:cols], 1/divisor
		for j := range row {
			row[j] *= factor
		}
	}
}

func deviationsGo[T Float](sums, squares, x, centres []T, cols int, to, from []T) {
	copy(to, from)
	for i, centre := range centres {
		sum, square := deviationsOf(x[i*cols:][:cols], 1, float64(centre))
		sums[i], squares[i] = T(sum), T(square)
	}
}

// deviationsOf returns the pairwise sums of unit·x - centre and of its square.
func deviationsOf[T Float](x []T, unit, centre float64) (sum, square float64) {
	if len(x) > sumRun {
		sum, square = deviationsOf(x[:len(x)/2], unit, centre)
		moreSum, moreSquare := deviationsOf(x[len(x)/2:], unit, centre)
		return sum + moreSum, square + moreSquare
	}
	for _, v := range x {
		d := unit*float64(v) - centre
		sum += d
		square += d * d
	}
	return sum, square
}

func normalizeGo[T Float](dst, x, gain, bias, centres, scales, shifts []T) {
	cols := len(gain)
	for i, centre := range centres {
		out, bias, scale, shift := dst[i*cols:][:cols], bias[:cols], scales[i], shifts[i]
		for j, v := range x[i*cols:][:cols] {
			out[j] = ((v-centre)*scale+shift)*gain[j] + bias[j]
		}
	}
}

// NormalizeRow is the definition of layer normalisation, for one row of any magnitude.
func NormalizeRow[T Float](dst, x, gain, bias []T, eps T) {
	if normalizeInUnit(dst, x, gain, bias, float64(eps), 1, false) {
		return
	}
	greatest := math.Sqrt(float64(eps))
	for _, v := range x {
		greatest = max(greatest, math.Abs(float64(v)))
	}
	_, exponent := math.Frexp(greatest)
	unit := math.Ldexp(1, -max(exponent, -1000))
	scaledEps := float64(eps) * unit * unit
	if eps > 0 {
		scaledEps = max(scaledEps, LeastNormal[float64]())
	}
	normalizeInUnit(dst, x, gain, bias, scaledEps, unit, true)
}

// normalizeInUnit normalises unit·x. Unless it is the last try, it declines if squares overflow or underflow.
func normalizeInUnit[T Float](dst, x, gain, bias []T, eps, unit float64, last bool) bool {
	n := float64(len(x))
	sum, _ := deviationsOf(x, unit, 0)
	centre := sum / n
	sum, square := deviationsOf(x, unit, centre)
	scale, shift, ok := Standardize(sum, square, 1/n, eps)
	if !ok { // the centre of a constant row then becomes exact
		centre += sum / n
		sum, square = deviationsOf(x, unit, centre)
		scale, shift, ok = Standardize(sum, square, 1/n, eps)
	}
	if ok || last {
		for j, v := range x {
			dst[j] = T((unit*float64(v)-centre)*scale+shift)*gain[j] + bias[j]
		}
	}
	return ok
}

// Standardize turns the results of [Deviations] for a row of 1/share elements into the arguments of [Normalize]. The
// centre is the mean but for rounding, and the sum corrects that. It reports whether the squares were within range,
// and that correction no larger than the row's spread.
func Standardize[T Float](sum, square, share, eps T) (scale, shift T, ok bool) {
	offset := sum * share
	variance := square*share - offset*offset
	if variance < 0 {
		variance = 0
	}
	variance += eps
	scale = 1 / T(math.Sqrt(float64(variance)))
	const margin = 1 << 24 // below it, squares that underflowed could matter
	return scale, -offset * scale, variance >= T(margin*LeastNormal[T]()) && scale > 0 && offset*offset <= variance
}
