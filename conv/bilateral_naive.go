package conv

import "math"

func bilateralNaive[T Pixel](dst, src checkedImage[T], radius int, sigmaSpace, sigmaRange float64, border Border) {
	for y := range src.height {
		for x := range src.width {
			var centre, pixel, sums [maxChannels]float64
			for c := range src.channels {
				centre[c] = src.at(x, y, c, border)
			}
			total := 0.0
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					if dx*dx+dy*dy > radius*radius {
						continue
					}
					distance := 0.0
					for c := range src.channels {
						pixel[c] = src.at(x+dx, y+dy, c, border)
						distance += math.Abs(pixel[c] - centre[c])
					}
					distance /= sigmaRange
					weight := math.Exp(-(float64(dx*dx+dy*dy)/sigmaSpace/sigmaSpace + distance*distance) / 2)
					total += weight
					for c := range src.channels {
						sums[c] += weight * pixel[c]
					}
				}
			}
			if math.IsNaN(sums[0] + sums[1] + sums[2] + sums[3]) { // which an infinity gives too, times its weight of 0
				total = math.NaN()
			}
			for c := range src.channels {
				dst.set(x, y, c, sums[c]/total)
			}
		}
	}
}
