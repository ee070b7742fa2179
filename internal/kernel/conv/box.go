package conv

// ScanRows is the number of rows that Scan takes.
const ScanRows = 4

type sum interface{ ~int16 | ~int32 }

func slideGo[T integer](dst, sums []int32, entering, leaving, _ []T) {
	slideAny(dst, sums, entering, leaving)
}

func slideAny[T integer, A sum](dst, sums []A, entering, leaving []T) {
	sums, entering, leaving = sums[:len(dst)], entering[:len(dst)], leaving[:len(dst)]
	for i := range dst {
		dst[i] = sums[i] + A(entering[i]) - A(leaving[i])
	}
}

func slideBytesGo(dst, sums []int16, entering, leaving, _ []uint8) {
	slideAny(dst, sums, entering, leaving)
}

func scanGo[A sum](rows []A, pitch, n, channels int) {
	r0, r1, r2, r3 := rows[:n], rows[pitch:][:n], rows[2*pitch:][:n], rows[3*pitch:][:n]
	for c := range uint(channels) {
		var s0, s1, s2, s3 A
		for i := c; i < uint(len(r0)); i += uint(channels) {
			s0, s1, s2, s3 = s0+r0[i], s1+r1[i], s2+r2[i], s3+r3[i]
			r0[i], r1[i], r2[i], r3[i] = s0, s1, s2, s3
		}
	}
}

func scaleDifferenceGo[T integer](dst []T, sums []int32, gap int, scale float32, _ int) {
	starts, ends := sums[:len(dst)], sums[gap:][:len(dst)]
	for i := range dst {
		dst[i] = T(int32(float32(float32(ends[i]-starts[i])*scale)+shifter) - shifter)
	}
}

func scaleDifferenceBytesGo(dst []uint8, sums []int16, gap int, scale float32, _ int) {
	starts, ends := sums[:len(dst)], sums[gap:][:len(dst)]
	for i := range dst {
		dst[i] = uint8(int32(float32(uint16(ends[i]-starts[i]))*scale + shifter))
	}
}

func accumulateGo(dst, sums, row, other, _ []float32, scale float32) {
	sums, row, other = sums[:len(dst)], row[:len(dst)], other[:len(dst)]
	for i := range dst {
		sums[i] += scale * row[i]
		dst[i] = sums[i] + other[i]
	}
}

// MaxSmallRadius is the greatest radius of SmallMeans.
const MaxSmallRadius = 3

func smallMeansGo(dst []uint8, columns []int16, step, radius, _ int) {
	size := 2*radius + 1
	scale := 1 / float32(size*size)
	for x := range dst {
		var sum int16
		for k := range size {
			sum += columns[x+k*step]
		}
		dst[x] = uint8(int32(float32(sum)*scale + shifter))
	}
}

func addScaledGo(dst, sums, row, _ []float32, scale float32) {
	sums, row = sums[:len(dst)], row[:len(dst)]
	for i := range dst {
		dst[i] = sums[i] + scale*row[i]
	}
}

func sumFourGo(dst, src []float32, step int, weight float32, _ []float32) {
	a, b, c, d := src[:len(dst)], src[step:][:len(dst)], src[2*step:][:len(dst)], src[3*step:][:len(dst)]
	for x := range dst {
		dst[x] = weight*a[x] + weight*b[x] + weight*c[x] + weight*d[x]
	}
}
