package conv_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

// interpolant is each filter by its textbook formula, on the whole line.
func interpolant(how conv.Interpolation, x float64) float64 {
	sinc := func(x float64) float64 { return math.Sin(math.Pi*x) / (math.Pi * x) }
	const a = -0.5
	switch x = math.Abs(x); {
	case x >= map[conv.Interpolation]float64{conv.Linear: 1, conv.Cubic: 2, conv.Lanczos: 3}[how]:
		return 0
	case x == 0:
		return 1
	case how == conv.Linear:
		return 1 - x
	case how == conv.Lanczos:
		return sinc(x) * sinc(x/3)
	case x < 1:
		return (a+2)*x*x*x - (a+3)*x*x + 1
	}
	return a*x*x*x - 5*a*x*x + 8*a*x - 4*a
}

// resampled returns the lines, resized to n points and limited to top if that is above 1, as columns.
func resampled(lines [][]float64, n int, how conv.Interpolation, top float64) [][]float64 {
	columns, step := make([][]float64, n), float64(len(lines[0]))/float64(n)
	for i := range columns {
		columns[i] = make([]float64, len(lines))
		centre, stretch, total := (float64(i)+0.5)*step, max(step, 1), 0.0
		for k := max(int(centre-4*stretch), 0); k < min(int(centre+4*stretch), len(lines[0])); k++ {
			w := interpolant(how, (float64(k)+0.5-centre)/stretch)
			for j, line := range lines {
				columns[i][j] += w * line[k]
			}
			total += w
		}
		for j := range lines {
			if columns[i][j] /= total; top > 1 {
				columns[i][j] = min(max(columns[i][j], 0), top)
			}
		}
	}
	return columns
}

func resizeOracle[T conv.Pixel](src conv.Image[T], width, height int, how conv.Interpolation) oracle {
	in := plane(src, conv.Zero)
	if how == conv.Nearest {
		return func(x, y, c int) float64 { return in((2*x+1)*src.Width/(2*width), (2*y+1)*src.Height/(2*height), c) }
	}
	planes := make([][][]float64, src.Channels)
	for c := range planes {
		rows := make([][]float64, src.Height)
		for y := range rows {
			for x := range src.Width {
				rows[y] = append(rows[y], in(x, y, c))
			}
		}
		planes[c] = resampled(resampled(rows, width, how, top[T]()), height, how, top[T]())
	}
	return func(x, y, c int) float64 { return planes[c][y][x] }
}

func resizeTrial[T conv.Pixel](src conv.Image[T], width, height int, how conv.Interpolation) reshaping[T, T] {
	return trial[T, T]{
		fmt.Sprintf("Resize from %d×%d, %v,", src.Width, src.Height, how), src, resizeOracle(src, width, height, how),
		func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error { return conv.ResizeOn(b, dst, src, how) },
	}.into(size{width, height, src.Channels, 3})
}

func testResize[T conv.Pixel](t *testing.T) {
	r := testkit.Rand(t)
	var trials []reshaping[T, T]
	for i := range testkit.Size(96, 16) {
		how, longest := conv.Interpolation(i%4), []int{70, 7, 200}[i%3]
		side := func(longest int) int { return 1 + r.IntN(longest) }
		s, width, height := size{side(longest), side(40), 1 + i/4%4, i % 5}, side(200-longest/2), side(40)
		if how == conv.Nearest { // no position is then midway between two pixels
			s.width, s.height = s.width|1, s.height|1
		}
		trials = append(trials, resizeTrial(noise[T](r, s), width, height, how))
	}
	// Windows that are summed in pieces, a direction that stays as it is, and several strips.
	for i, c := range [][4]int{{5000, 2, 3, 2}, {2, 5000, 2, 3}, {900, 3, 9, 3}, {17, 700, 17, 11}, {300, 2, 4500, 5}} {
		if i < testkit.Size(5, 2) {
			trials = append(trials, resizeTrial(noise[T](r, size{c[0], c[1], 4, 1}), c[2], c[3], conv.Lanczos))
		}
	}
	runReshapings(t, trials)
}

func TestResize(t *testing.T) {
	t.Run("uint8", testResize[uint8])
	t.Run("uint16", testResize[uint16])
	t.Run("float32", testResize[float32])
}

// The sizes lie around the narrowest row that has a kernel of its own, and include several tasks and calls.
func TestHalving(t *testing.T) {
	r := testkit.Rand(t)
	var trials []reshaping[uint8, uint8]
	for i := range testkit.Size(40, 8) {
		channels := 1 + i%4
		width, height := 62/channels+r.IntN(1+i), 1+i%7
		if i >= 38 {
			width, height = 2800, 19
		}
		src := noise[uint8](r, size{2 * width, 2 * height, channels, i % 3})
		src.Pix = testkit.Guard(t, src.Pix)
		trials = append(trials, resizeTrial(src, width, height, conv.Linear))
	}
	runReshapings(t, trials)
}

func TestResizeKeepsLevels(t *testing.T) {
	board := flat[uint8](size{90, 90, 1, 0}, 0)
	for i := range board.Pix {
		board.Pix[i] = uint8((i + i/90) % 2 * 255)
	}
	long := flat[uint16](size{testkit.Size(300_000, 9000), 1, 1, 0}, 65535)
	tall := conv.Image[uint16]{Pix: long.Pix, Width: 1, Height: long.Width, Channels: 1, Stride: 1}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, how := range []conv.Interpolation{conv.Linear, conv.Cubic, conv.Lanczos} {
			grey, large := flat[uint8](size{10, 10, 1, 0}, 0), flat[uint8](size{77, 31, 1, 0}, 0)
			testkit.Check(t, conv.ResizeOn(b, grey.Wrap(), board.Wrap(), how))
			if slices.Min(grey.Pix) < 127 || slices.Max(grey.Pix) > 128 {
				t.Errorf("%v shrinks a checkerboard to %v", how, grey.Pix)
			}
			testkit.Check(t, conv.ResizeOn(b, large.Wrap(), flat[uint8](size{6, 7, 1, 0}, 255).Wrap(), how))
			if least := slices.Min(large.Pix); least != 255 {
				t.Errorf("%v enlarges 255 to %d", how, least)
			}
		}
		for _, src := range []conv.Image[uint16]{long, tall} {
			mean := flat[uint16](size{1, 1, 1, 0}, 0)
			if testkit.Check(t, conv.ResizeOn(b, mean.Wrap(), src.Wrap(), conv.Linear)); mean.Pix[0] != 65535 {
				t.Errorf("the mean of %d×%d white pixels is %d", src.Width, src.Height, mean.Pix[0])
			}
		}
	})
}

func TestResizeKeepsNaNsInTheirWindows(t *testing.T) {
	src := flat[float32](size{80, 20, 1, 0}, 1)
	src.Pix[10*80+40], src.Pix[3*80+3] = float32(math.NaN()), float32(math.Inf(1))
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		dst := flat[float32](size{160, 40, 1, 0}, 0)
		testkit.Check(t, conv.ResizeOn(b, dst.Wrap(), src.Wrap(), conv.Linear))
		for i, v := range dst.Pix {
			at := image.Pt(i%160, i/160)
			if at.In(image.Rect(79, 19, 83, 23)) != math.IsNaN(float64(v)) || at.In(image.Rect(5, 5, 9, 9)) != math.IsInf(float64(v), 1) {
				t.Fatalf("%v is %v", at, v)
			}
		}
	})
}

func TestInvalidResizes(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		dst, src := flat[uint8](size{4, 3, 2, 0}, gap).Wrap(), flat[uint8](size{5, 5, 2, 0}, 1).Wrap()
		testkit.Invalid(t, conv.ResizeOn(b, dst.Sub(image.Rectangle{}), src, conv.Linear), "dst is 0×0")
		testkit.Invalid(t, conv.ResizeOn(b, dst, src.Sub(image.Rectangle{}), conv.Linear), "src is 0×0")
		testkit.Invalid(t, conv.ResizeOn(b, dst.Sub(image.Rect(0, 0, 2, 2)), dst, conv.Linear), "overlap")
		testkit.Invalid(t, conv.ResizeOn(b, dst, src, 4), "Interpolation(4)")
		testkit.Invalid(t, conv.ResizeOn(b, dst, flat[uint8](size{5, 5, 1, 0}, 1).Wrap(), conv.Cubic), "Convert")
	})
}
