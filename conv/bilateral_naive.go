package conv

import "math"

func bilateralNaive[T Pixel](dst, src checkedImage[T], radius int, sigmaSpace, sigmaRange float64, border Border) {
	channels, pitch := src.channels, (src.width+2*radius)*src.channels
	type neighbour struct {
		offset int     // in rows, from the centre
		weight float64 // in space
	}
	var disc []neighbour
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			if r2 := dx*dx + dy*dy; r2 <= radius*radius {
				disc = append(disc, neighbour{dy*pitch + dx*channels, math.Exp(-float64(r2) / sigmaSpace / sigmaSpace / 2)})
			}
		}
	}
	perRange := min(1/sigmaRange/math.Sqrt2, math.MaxFloat64)
	rows, weights := make([]float64, (2*radius+1)*pitch), make([]float64, len(disc))
	for y := range src.height {
		for i := range 2*radius + 1 {
			src.padRow(rows[i*pitch:][:pitch], -radius, y+i-radius, border)
		}
		for x := range src.width {
			centre := radius*pitch + (x+radius)*channels
			clear(weights) // which hold the distances at first
			for c := centre; c < centre+channels; c++ {
				for i, n := range disc {
					weights[i] += math.Abs(rows[c+n.offset] - rows[c])
				}
			}
			var total, distances float64
			for i, n := range disc {
				d := weights[i] * perRange
				distances += weights[i]
				weights[i] = n.weight * math.Exp(-d*d)
				total += weights[i]
			}
			if math.IsInf(distances, 0) {
				total = math.NaN()
			}
			for c := range channels {
				sum := 0.0
				for i, n := range disc {
					sum += weights[i] * rows[centre+c+n.offset]
				}
				dst.set(x, y, c, sum/total)
			}
		}
	}
}
