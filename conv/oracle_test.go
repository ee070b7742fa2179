package conv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

var borders = []conv.Border{conv.Mirror, conv.Reflect, conv.Clamp, conv.Wrap, conv.Zero}

// gap fills the padding between rows. No filter may read it or write it.
const gap = 201

// A size is the layout of a test image, with pad elements after each row.
type size struct{ width, height, channels, pad int }

// top returns the greatest value of an integer type, and 1 for floats.
func top[T conv.Pixel]() float64 {
	if T(1)/2 != 0 {
		return 1
	}
	var zero T
	return float64(zero - 1)
}

func filled[T conv.Pixel](s size, value func() T) conv.Image[T] {
	n := s.width * s.channels
	m := conv.Image[T]{Width: s.width, Height: s.height, Channels: s.channels, Stride: n + s.pad}
	m.Pix = slices.Repeat([]T{gap}, (s.height-1)*m.Stride+n)
	for i := range m.Pix {
		if i%m.Stride < n {
			m.Pix[i] = value()
		}
	}
	return m
}

func noise[T conv.Pixel](r *rand.Rand, s size) conv.Image[T] {
	return filled(s, func() T { return T(r.Float64() * top[T]()) })
}

func flat[T conv.Pixel](s size, v T) conv.Image[T] { return filled(s, func() T { return v }) }

// fold maps a position into the image one reflection at a time, or returns -1 for a zero.
func fold(i, n int, border conv.Border) int {
	for i < 0 || i >= n {
		var before, after int
		switch {
		case border == conv.Zero:
			return -1
		case border == conv.Clamp || n == 1:
			before, after = 0, n-1
		case border == conv.Wrap:
			before, after = i+n, i-n
		case border == conv.Mirror:
			before, after = -i, 2*n-2-i
		default:
			before, after = -1-i, 2*n-1-i
		}
		if i < 0 {
			i = before
		} else {
			i = after
		}
	}
	return i
}

// An oracle gives an element of an image, anywhere in the plane, in float64.
type oracle func(x, y, c int) float64

func plane[T conv.Pixel](m conv.Image[T], border conv.Border) oracle {
	return func(x, y, c int) float64 {
		if x, y = fold(x, m.Width, border), fold(y, m.Height, border); x < 0 || y < 0 {
			return 0
		}
		return float64(m.Pix[y*m.Stride+x*m.Channels+c])
	}
}

func (o oracle) filtered(width, height int, weight func(j, i int) float64) oracle {
	return func(x, y, c int) (sum float64) {
		for i := range height {
			for j := range width {
				sum += weight(j, i) * o(x+j-width/2, y+i-height/2, c)
			}
		}
		return sum
	}
}

func (o oracle) bilateral(channels, radius int, sigmaSpace, sigmaRange float64) oracle {
	return func(x, y, c int) float64 {
		var sum, total float64
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				r, d := math.Sqrt(float64(dx*dx+dy*dy)), 0.0
				if r > float64(radius) {
					continue
				}
				for k := range channels {
					d += math.Abs(o(x+dx, y+dy, k) - o(x, y, k))
				}
				weight := math.Exp(-r*r/(2*sigmaSpace*sigmaSpace)) * math.Exp(-d*d/(2*sigmaRange*sigmaRange))
				sum += weight * o(x+dx, y+dy, c)
				total += weight
			}
		}
		return sum / total
	}
}

// A trial is one call, with the right answer.
type trial[D, S conv.Pixel] struct {
	name string
	src  conv.Image[S]
	want oracle
	call func(b *backend.Backend, dst conv.ImageBuffer[D], src conv.ImageBuffer[S]) error
}

// A reshaping is a trial whose output is laid out unlike its source.
type reshaping[D, S conv.Pixel] struct {
	trial[D, S]
	dst size
}

func (tr trial[D, S]) into(dst size) reshaping[D, S] { return reshaping[D, S]{tr, dst} }

// run checks the trials on every backend: integers to within one level, floats to 10⁻⁵ of the
// source's range, and the gaps untouched. The data takes each kind of placement in turn.
func run[D, S conv.Pixel](t *testing.T, trials []trial[D, S]) {
	t.Helper()
	var alike []reshaping[D, S]
	for _, tr := range trials {
		m := tr.src
		alike = append(alike, tr.into(size{m.Width, m.Height, m.Channels, m.Stride - m.Width*m.Channels}))
	}
	runReshapings(t, alike)
}

func runReshapings[D, S conv.Pixel](t *testing.T, trials []reshaping[D, S]) {
	t.Helper()
	wants := make([][]float64, len(trials))
	for k, tr := range trials {
		m := flat[D](tr.dst, gap)
		for i := range m.Pix {
			want := float64(gap)
			if e := i % m.Stride; e < m.Width*m.Channels {
				if want = tr.want(e/m.Channels, i/m.Stride, e%m.Channels); top[D]() > 1 {
					want = min(max(want, 0), top[D]())
				}
			}
			wants[k] = append(wants[k], want)
		}
	}
	tolerance := 0.999
	if top[D]() == 1 {
		tolerance = 1e-5 * top[S]()
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for k, tr := range trials {
			m, place := flat[D](tr.dst, gap), testkit.Placements[(k+k/4)%len(testkit.Placements)]
			dst := m.With(testkit.Place(t, b, place, m.Pix))
			testkit.Check(t, tr.call(b, dst, tr.src.With(testkit.Place(t, b, place, tr.src.Pix))))
			for i, v := range testkit.Download(t, dst.Pix) {
				got, want := float64(v), wants[k][i]
				if !(math.Abs(got-want) <= tolerance+1e-6*math.Abs(got) || got == want || math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%s on %d×%d×%d: element %d of row %d is %v, want %v",
						tr.name, m.Width, m.Height, m.Channels, i%m.Stride, i/m.Stride, got, want)
					break
				}
			}
		}
	})
}

// randomWeights are of both signs, and sum to about 1.
func randomWeights(r *rand.Rand, n int) []float32 {
	w := testkit.Uniform[float32](r, n)
	for i := range w {
		w[i] = (2*w[i] + 1) / float32(n)
	}
	return w
}

func filterTrial[D, S conv.Pixel](t *testing.T, src conv.Image[S], width, height int, values []float32, border conv.Border) trial[D, S] {
	w, err := conv.NewWeights(width, height, values)
	testkit.Check(t, err)
	return trial[D, S]{
		fmt.Sprintf("Filter %d×%d %v", width, height, border), src,
		plane(src, border).filtered(width, height, func(j, i int) float64 { return float64(values[i*width+j]) }),
		func(b *backend.Backend, dst conv.ImageBuffer[D], src conv.ImageBuffer[S]) error {
			return conv.FilterOn(b, dst, src, w, border)
		},
	}
}

func separableTrial[D, S conv.Pixel](src conv.Image[S], row, column []float32, border conv.Border) trial[D, S] {
	return trial[D, S]{
		fmt.Sprintf("Separable %d×%d %v", len(row), len(column), border), src,
		plane(src, border).filtered(len(row), len(column), func(j, i int) float64 { return float64(row[j]) * float64(column[i]) }),
		func(b *backend.Backend, dst conv.ImageBuffer[D], src conv.ImageBuffer[S]) error {
			return conv.SeparableOn(b, dst, src, row, column, border)
		},
	}
}

func gaussianTrial[T conv.Pixel](src conv.Image[T], radius int, sigma float64, border conv.Border) trial[T, T] {
	var bell []float64
	sum := 0.0
	for i := -radius; i <= radius; i++ {
		bell = append(bell, math.Exp(-float64(i*i)/(2*sigma*sigma)))
		sum += bell[i+radius]
	}
	return trial[T, T]{
		fmt.Sprintf("Gaussian %d %v %v", radius, sigma, border), src,
		plane(src, border).filtered(len(bell), len(bell), func(j, i int) float64 { return bell[j] * bell[i] / (sum * sum) }),
		func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.GaussianOn(b, dst, src, radius, sigma, border)
		},
	}
}

func boxTrial[T conv.Pixel](src conv.Image[T], radius int, border conv.Border) trial[T, T] {
	side := 2*radius + 1
	return trial[T, T]{
		fmt.Sprintf("Box %d %v", radius, border), src,
		plane(src, border).filtered(side, side, func(int, int) float64 { return 1 / float64(side*side) }),
		func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.BoxOn(b, dst, src, radius, border)
		},
	}
}

func bilateralTrial[T conv.Pixel](src conv.Image[T], radius int, sigmaRange float64, border conv.Border) trial[T, T] {
	const sigmaSpace = 2.5
	return trial[T, T]{
		fmt.Sprintf("Bilateral %d %v %v", radius, sigmaRange, border), src,
		plane(src, border).bilateral(src.Channels, radius, sigmaSpace, sigmaRange),
		func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
			return conv.BilateralOn(b, dst, src, radius, sigmaSpace, sigmaRange, border)
		},
	}
}
