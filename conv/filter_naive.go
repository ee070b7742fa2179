package conv

import "math"

func filterNaive[D, S Pixel](dst checkedImage[D], src checkedImage[S], w Weights, border Border) {
	sums, line := make([]float64, src.rowLen()), make([]float64, src.rowLen()+(w.width-1)*src.channels)
	for y := range src.height {
		clear(sums)
		for i := range w.height {
			src.padRow(line, -(w.width / 2), y+i-w.height/2, border)
			for j, weight := range w.values[i*w.width:][:w.width] {
				addScaled(sums, float64(weight), line[j*src.channels:])
			}
		}
		out := dst.row(y)
		for i, sum := range sums {
			out[i] = toPixel[D](sum)
		}
	}
}

func addScaled(sums []float64, weight float64, values []float64) {
	for i, v := range values[:len(sums)] {
		sums[i] += weight * v
	}
}

// padRow fills line with row y from pixel left on. The row may lie beyond the edges, and the line covers all of it.
func (p *checkedImage[T]) padRow(line []float64, left, y int, border Border) {
	if y = border.locate(y, p.height); y < 0 {
		clear(line)
		return
	}
	inside := line[-left*p.channels:][:p.rowLen()]
	for i, v := range p.row(y)[:len(inside)] {
		inside[i] = float64(v)
	}
	for _, margin := range [...][2]int{{left, 0}, {p.width, left + len(line)/p.channels}} {
		for x := margin[0]; x < margin[1]; x++ {
			for c := range p.channels {
				line[(x-left)*p.channels+c] = p.at(x, y, c, border)
			}
		}
	}
}

// at returns channel c of the pixel at (x, y), which may lie beyond the edges.
func (p *checkedImage[T]) at(x, y, c int, border Border) float64 {
	x, y = border.locate(x, p.width), border.locate(y, p.height)
	if x < 0 || y < 0 {
		return 0
	}
	return float64(p.Host[y*p.stride+x*p.channels+c])
}

func (p *checkedImage[T]) set(x, y, c int, v float64) {
	p.Host[y*p.stride+x*p.channels+c] = toPixel[T](v)
}

// toPixel converts v. For an integer it rounds and saturates, and a NaN becomes 0.
func toPixel[T Pixel](v float64) T {
	switch {
	case isFloat[T]():
		return T(v)
	case v > 0:
		return T(math.RoundToEven(min(v, white[T]())))
	}
	return 0
}
