package lbm

import "github.com/throughput/throughput/internal/kernel/lbm/d3q19"

// CellMoments returns a cell's density less 1, and its velocity with half of the step's force applied.
func CellMoments[T float](f *[d3q19.Q]T, force [3]T) (excess T, u [3]T) {
	return scaledMoments(f, force, 1)
}

// scaledMoments is CellMoments for populations in which unit stands for 1. It rounds as the assembly does, for which it
// stands in on short rows.
func scaledMoments[T float](f *[d3q19.Q]T, force [3]T, unit T) (excess T, u [3]T) {
	excess = f[0] + Moving(f)
	x := f[1] - f[2] + f[7] - f[8] + f[9] - f[10] + f[13] - f[14] + f[15] - f[16]
	y := f[3] - f[4] + f[7] - f[8] + f[11] - f[12] - f[13] + f[14] + f[17] - f[18]
	z := f[5] - f[6] + f[9] - f[10] + f[11] - f[12] - f[15] + f[16] - f[17] + f[18]
	density := unit + excess
	return excess, [3]T{(x + T(force[0]*unit)/2) / density, (y + T(force[1]*unit)/2) / density, (z + T(force[2]*unit)/2) / density}
}

// Moving returns the sum of all but the rest population.
func Moving[T float](f *[d3q19.Q]T) (sum T) {
	for i := 1; i < len(f); i += 2 {
		sum += f[i] + f[i+1]
	}
	return sum
}

func momentsHalfGo[T float](f []uint16, first int, at *offsets, _ *Coming, codes []int8, row, low, high int, parameters, dst []T) {
	momentsOfRows(f, first, at, codes, row, low, high, parameters, dst)
}

func momentsGo[T float](f []T, first int, at *offsets, _ *Coming, codes []int8, row, low, high int, parameters, dst []T) {
	momentsOfRows(f, first, at, codes, row, low, high, parameters, dst)
}

func momentsOfRows[T float, S float | ~uint16](f []S, first int, at *offsets, codes []int8, row, low, high int, parameters, dst []T) {
	const stride = d3q19.MomentCells
	var cell [d3q19.Q]T
	var wrapped offsets
	force := [3]T(parameters[d3q19.ForceX:])
	for start := 0; start < len(codes); start += row {
		for x, code := range codes[start : start+row] {
			var excess T
			var u [3]T
			n := start + x
			if code <= 0 {
				if slots := wrap(&wrapped, at, x, row, low, high); isHalf[S]() {
					unit := parameters[d3q19.Unit]
					LoadHalf(&cell, f, first+n, slots, 1)
					excess, u = scaledMoments(&cell, force, unit)
					excess /= unit
				} else {
					Load(&cell, f, first+n, slots)
					excess, u = CellMoments(&cell, force)
				}
			}
			dst[n], dst[stride+n], dst[2*stride+n], dst[3*stride+n] = u[0], u[1], u[2], excess
		}
	}
}
