package conv

import "github.com/throughput/throughput/internal/scratch"

// boxNaive sums the windows down each column, and then the windows of those sums along each row.
func boxNaive[T Pixel](dst, src checkedImage[T], radius int, border Border) {
	area := float64((2*radius + 1) * (2*radius + 1))
	columns, row := scratch.Slice[float64](src.width*src.height), make([]float64, src.width)
	for c := range src.channels {
		for x := range src.width {
			windowSums(columns[x*src.height:][:src.height], radius, func(y int) float64 { return src.at(x, y, c, border) })
		}
		for y := range src.height {
			windowSums(row, radius, func(x int) float64 {
				if x = border.locate(x, src.width); x < 0 {
					return 0
				}
				return columns[x*src.height+y]
			})
			for x, sum := range row {
				dst.set(x, y, c, sum/area)
			}
		}
	}
}

// windowSums sets sums[i] to the sum of the values within radius of i. In a run of as many sums as a window is long,
// each window is a suffix of the first one and a prefix of what follows it (van Herk, 1992). Unlike a running sum this
// subtracts nothing, so a value affects only the windows that hold it.
func windowSums(sums []float64, radius int, value func(i int) float64) {
	size := 2*radius + 1
	for first := 0; first < len(sums); first += size {
		run := sums[first:min(first+size, len(sums))]
		var suffix, prefix float64
		for i := size - 1; i >= 0; i-- {
			if suffix += value(first + i - radius); i < len(run) {
				run[i] = suffix
			}
		}
		for i := 1; i < len(run); i++ {
			prefix += value(first + i + radius)
			run[i] += prefix
		}
	}
}
