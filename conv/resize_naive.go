package conv

import (
	"math"

	"github.com/throughput/throughput/internal/scratch"
)

func resizeNaive[T Pixel](dst, src checkedImage[T], across, down scaling) {
	if across.how == Nearest {
		nearestNaive(dst, src, across, down)
		return
	}
	n, channels, top := dst.rowLen(), dst.channels, float64(limitOf[T](across.how))
	firsts, weights := across.plainWeights()
	between := scratch.Slice[[]float64](src.height)
	for y := range between {
		between[y] = scratch.Slice[float64](n)
		row := src.row(y)
		for x, first := range firsts {
			for c := range channels {
				sum := 0.0
				for k, w := range weights[x] {
					sum += w * float64(row[(first+k)*channels+c])
				}
				if top > 0 {
					sum = min(max(sum, 0), top)
				}
				between[y][x*channels+c] = sum
			}
		}
	}

	firsts, weights = down.plainWeights()
	sums := scratch.Slice[float64](n)
	for y, first := range firsts {
		clear(sums)
		for k, w := range weights[y] {
			addScaled(sums, w, between[first+k])
		}
		out := dst.row(y)
		for i, sum := range sums {
			out[i] = toPixel[T](sum)
		}
	}
}

func nearestNaive[T Pixel](dst, src checkedImage[T], across, down scaling) {
	columns, rows := scratch.Slice[int64](dst.width), scratch.Slice[int64](dst.height)
	across.fillNearest(columns)
	down.fillNearest(rows)
	for y, row := range rows {
		out, in := dst.row(y), src.row(int(row))
		for x, column := range columns {
			for c := range dst.channels {
				out[x*dst.channels+c] = in[int(column)*dst.channels+c]
			}
		}
	}
}

// plainWeights returns each output's first source pixel, and its weights.
func (s scaling) plainWeights() (firsts []int, weights [][]float64) {
	firsts, weights = scratch.Slice[int](s.to), scratch.Slice[[]float64](s.to)
	for i := range s.to {
		first, count, x := s.window(i)
		w, sum := scratch.Slice[float64](count), 0.0
		for k := range w {
			w[k] = s.how.at(x + float64(k)/s.stretch())
			sum += w[k]
		}
		for k := range w {
			w[k] /= sum
		}
		firsts[i], weights[i] = first, w
	}
	return firsts, weights
}

// at returns the filter's value at x, which is within its radius.
func (how Interpolation) at(x float64) float64 {
	switch x = math.Abs(x); {
	case how == Linear:
		return 1 - x
	case how == Cubic && x < 1:
		return (1.5*x-2.5)*x*x + 1
	case how == Cubic:
		return ((2.5-0.5*x)*x-4)*x + 2
	case x == 0:
		return 1
	}
	return 3 * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/3) / (math.Pi * math.Pi * x * x)
}
