package conv

import "math"

func filterNaive[D, S Pixel](dst checkedImage[D], src checkedImage[S], w Weights, border Border) {
	for y := range src.height {
		for x := range src.width {
			for c := range src.channels {
				sum := 0.0
				for i := range w.height {
					for j := range w.width {
						sum += float64(w.values[i*w.width+j]) * src.at(x+j-w.width/2, y+i-w.height/2, c, border)
					}
				}
				dst.set(x, y, c, sum)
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
