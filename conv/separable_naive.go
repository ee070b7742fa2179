package conv

func separableNaive[D, S Pixel](dst checkedImage[D], src checkedImage[S], row, column []float32, border Border) {
	down := make([]float64, src.width)
	for y := range src.height {
		for c := range src.channels {
			for x := range src.width {
				down[x] = 0
				for i, w := range column {
					down[x] += float64(w) * src.at(x, y+i-len(column)/2, c, border)
				}
			}
			for x := range src.width {
				sum := 0.0
				for j, w := range row {
					if at := border.locate(x+j-len(row)/2, src.width); at >= 0 {
						sum += float64(w) * down[at]
					}
				}
				dst.set(x, y, c, sum)
			}
		}
	}
}
