package conv

func correlateGo(dst, src []float32, rows []int64, weights []float32, width, stride, step, add int) {
	kept := func(x int, sum float32) float32 {
		if add == 1 {
			return dst[x] + sum
		}
		return sum
	}
	x := 0
	for ; x+4 <= len(dst); x += 4 {
		var s0, s1, s2, s3 float32
		for i, row := range rows {
			at := int(row) + x
			for _, w := range weights[i*stride:][:width] {
				p := src[at : at+4 : at+4]
				s0 += w * p[0]
				s1 += w * p[1]
				s2 += w * p[2]
				s3 += w * p[3]
				at += step
			}
		}
		dst[x], dst[x+1], dst[x+2], dst[x+3] = kept(x, s0), kept(x+1, s1), kept(x+2, s2), kept(x+3, s3)
	}
	for ; x < len(dst); x++ {
		var sum float32
		for i, row := range rows {
			for j, w := range weights[i*stride:][:width] {
				sum += w * src[int(row)+j*step+x]
			}
		}
		dst[x] = kept(x, sum)
	}
}

func correlatePairGo(dst, below, src []float32, rows []int64, weights []float32, width, stride, step, add int) {
	correlateGo(dst, src, rows[:len(rows)-1], weights, width, stride, step, add)
	correlateGo(below[:len(dst)], src, rows[1:], weights, width, stride, step, add)
}

func sumTapsGo(dst, src []float32, taps []int64, weights []float32, divisor float32, _ []float32, _ int) {
	correlateGo(dst, src, taps, weights, 1, 1, 0, 0)
	for i := 0; i < len(dst) && divisor != 1; i++ {
		dst[i] /= divisor
	}
}
