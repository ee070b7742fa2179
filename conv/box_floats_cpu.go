package conv

import "github.com/throughput/throughput/internal/scratch"

// floats computes a band by suffixes and prefixes in both directions, as [windowSums] explains.
func (j *boxJob[T]) floats(y0, y1 int, row func(y int) []T) {
	r, channels, n := j.radius, j.src.channels, j.src.rowLen()
	size := 2*r + 1
	block := scratch.Get[float64]((min(size, y1-y0)+2)*n + 2*r*channels)
	defer block.Put()
	line, prefix, suffixes := block.S[:n+2*r*channels], block.S[n+2*r*channels:][:n], block.S[2*n+2*r*channels:]
	columns := line[r*channels:][:n]
	for first := y0; first < y1; first += size {
		run := min(size, y1-first)
		clear(prefix)
		for i, below := size-1, prefix; i >= 0; i-- {
			suffix := suffixes[min(i, run-1)*n:][:n]
			addRow(suffix, below, row(first+i-r))
			below = suffix
		}
		for i := range run {
			for k, sum := range suffixes[i*n:][:n] {
				columns[k] = sum + prefix[k]
			}
			addRow(prefix, prefix, row(first+i+r+1))
			extend(line, j.src.shape, r, j.border)
			for c := range channels {
				floatMeans(j.dst.row(first + i)[c:], line[c:], suffixes[i*n:][:n], size, channels)
			}
		}
	}
}

// addRow sets dst to sums + row.
func addRow[T Pixel](dst, sums []float64, row []T) {
	dst, sums = dst[:len(row)], sums[:len(row)]
	for i, v := range row {
		dst[i] = sums[i] + float64(v)
	}
}

// floatMeans sets every step-th element of dst to the mean of a square, given the sums of its columns.
// It keeps suffixes in temp, which is as long as dst.
func floatMeans[T Pixel](dst []T, columns, temp []float64, size, step int) {
	reciprocal, reach := 1/float64(size*size), (size-1)*step
	for first := 0; first < len(dst); first += size * step {
		end := min(first+size*step, len(dst))
		var suffix, prefix float64
		for i := first + reach; i >= first; i -= step {
			if suffix += columns[i]; i < end {
				temp[i] = suffix
			}
		}
		dst[first] = T(suffix * reciprocal)
		for i := first + step; i < end; i += step {
			prefix += columns[i+reach]
			dst[i] = T((temp[i] + prefix) * reciprocal)
		}
	}
}
