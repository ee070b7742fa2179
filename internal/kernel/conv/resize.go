package conv

import "github.com/throughput/throughput/internal/mem"

const (
	// MinRowBytes is the shortest row that ToColumns takes in assembly: the widest vector.
	MinRowBytes = 64

	// MaxColumnRows is the greatest ColumnRows.
	MaxColumnRows = 16

	columnRowsGo = 4
)

type pixel interface{ integer | ~float32 }

// The two transposes take any number of rows, so that they can stand in for any instruction set.

func toColumnsGo[T pixel](dst []float32, src []T, rows []int64, n, _ int) {
	for i, row := range rows {
		for x, v := range src[row:][:n] {
			dst[x*len(rows)+i] = float32(v)
		}
	}
}

func fromColumnsGo(dst, src []float32, rows []int64, n int) {
	for i, row := range rows {
		to := dst[row:][:n]
		for x := range to {
			to[x] = src[x*len(rows)+i]
		}
	}
}

func resampleColumnsGo(dst, src []float32, windows []int64, weights []float32, pitch, origin, channels, top int) {
	const run = 64 // taps that are summed apart
	for x := range len(windows) / 2 {
		first, taps := int(windows[2*x])-origin, weights[x*pitch:][:windows[2*x+1]]
		for c := range channels {
			sums, at := (*[columnRowsGo]float32)(dst[(x*channels+c)*columnRowsGo:]), (first*channels+c)*columnRowsGo
			*sums = [columnRowsGo]float32{}
			for k := 0; k < len(taps); k += run {
				var s0, s1, s2, s3 float32
				for _, w := range taps[k:min(k+run, len(taps))] {
					p := src[at : at+4 : at+4]
					s0 += w * p[0]
					s1 += w * p[1]
					s2 += w * p[2]
					s3 += w * p[3]
					at += channels * columnRowsGo
				}
				*sums = [...]float32{sums[0] + s0, sums[1] + s1, sums[2] + s2, sums[3] + s3}
			}
			for i := 0; top > 0 && i < len(sums); i++ {
				if sums[i] < 0 {
					sums[i] = 0
				} else if sums[i] > float32(top) {
					sums[i] = float32(top)
				}
			}
		}
	}
}

func resampleRowsGo[T pixel](dst []T, src []float32, rows []int64, weights []float32, _ int) {
	var sums [256]float32
	for x := 0; x < len(dst); x += len(sums) {
		part := sums[:min(len(sums), len(dst)-x)]
		correlateGo(part, src[x:], rows, weights, 1, 1, 0, 0)
		switch mem.SizeOf[T]() {
		case 1:
			narrowGo(mem.Cast[uint8](dst[x:]), part)
		case 2:
			narrowGo(mem.Cast[uint16](dst[x:]), part)
		default:
			copy(mem.Cast[float32](dst[x:]), part)
		}
	}
}
