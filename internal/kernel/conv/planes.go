package conv

// PlaneSlack bounds the pixels that ToPlanes and FromPlanes touch beyond those that they are given.
const PlaneSlack = 32

func toPlanesGo(planes, pixels []float32, pitch, n, channels int) {
	for c := range channels {
		plane := planes[c*pitch:][:n]
		for x := range plane {
			plane[x] = pixels[x*channels+c]
		}
	}
}

func fromPlanesGo(pixels, planes []float32, pitch, n, channels int) {
	for c := range channels {
		for x, v := range planes[c*pitch:][:n] {
			pixels[x*channels+c] = v
		}
	}
}

func widenRangesGo(peaks, floors, row []int32) {
	const unsigned = 1<<31 - 1
	for i, v := range row[:len(peaks)] {
		peaks[i], floors[i] = max(peaks[i], v&unsigned), min(floors[i], (v&unsigned-1)&unsigned)
	}
}

func excessGo(values, limits []float32) (most float32) {
	for i, limit := range limits[:len(values)] {
		if d := values[i] - limit; d > most {
			most = d
		}
	}
	return most
}
