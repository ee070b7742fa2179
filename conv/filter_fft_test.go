package conv_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

// A largeFilter has weights at its corners and a few more places, so that its oracle is quick.
type largeFilter struct {
	conv.Weights
	width, height int
	values        map[int]float32
}

func newLargeFilter[S conv.Pixel](t *testing.T, r *rand.Rand, src conv.Image[S], width, height int, gain float32) largeFilter {
	t.Helper()
	n := width * height
	f, dense := largeFilter{width: width, height: height, values: map[int]float32{}}, make([]float32, n)
	for _, i := range []int{0, width - 1, n - width, n - 1, r.IntN(n), r.IntN(n)} {
		dense[i] = gain * (0.5 + r.Float32()) / 6
		f.values[i] = dense[i]
	}
	var err error
	f.Weights, err = conv.NewWeights(width, height, dense)
	if testkit.Check(t, err); !conv.UsesTransforms(src, f.Weights) {
		t.Fatalf("%d×%d weights on %d×%d pixels are applied directly", width, height, src.Width, src.Height)
	}
	return f
}

func (f largeFilter) of(in oracle) oracle {
	return func(x, y, c int) (sum float64) {
		for i, w := range f.values {
			sum += float64(w) * in(x+i%f.width-f.width/2, y+i/f.width-f.height/2, c)
		}
		return sum
	}
}

// checkOnCPUs compares each element of a result with the oracle. The allowance may depend on the position.
func checkOnCPUs[D, S conv.Pixel](t *testing.T, f largeFilter, src conv.Image[S], border conv.Border, allowance func(x, y int) float64) {
	t.Helper()
	s, o := size{src.Width, src.Height, src.Channels, 2}, f.of(plane(src, border))
	want := make([]float64, s.width*s.height*s.channels)
	for i := range want {
		if want[i] = o(i/s.channels%s.width, i/s.channels/s.width, i%s.channels); top[D]() > 1 {
			want[i] = min(max(want[i], 0), top[D]())
		}
	}
	src.Pix = testkit.Guard(t, src.Pix)
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		dst := flat[D](s, gap)
		dst.Pix = testkit.Guard(t, dst.Pix)
		testkit.Check(t, conv.FilterOn(b, dst.Wrap(), src.Wrap(), f.Weights, border))
		for i, got := range dst.Pix {
			x, y, want, allowed := i%dst.Stride/s.channels, i/dst.Stride, want[min(i-i/dst.Stride*s.pad, len(want)-1)], 0.0
			if x >= s.width {
				want = gap
			} else {
				allowed = allowance(x, y)
			}
			if !(math.Abs(float64(got)-want) <= allowed) && !(allowed != allowed && got != got) {
				t.Fatalf("%d×%d %v: (%d, %d) is %v, want %v", f.width, f.height, border, x, y, got, want)
			}
		}
	})
}

func testLargeFilters[D, S conv.Pixel](t *testing.T) {
	r := testkit.Rand(t)
	tolerance := 0.6
	if top[D]() == 1 {
		tolerance = 2e-6 * top[S]()
	}
	for i, c := range [][4]int{{70, 50, 31, 24}, {2000, 1, 700, 1}, {130, 141, 20, 21}, {32, 1400, 1, 501}, {48, 50, 80, 61}, {250, 90, 17, 18}}[:testkit.Size(6, 2)] {
		src := noise[S](r, size{c[0], c[1], 1 + (i+2)%4, i % 3})
		f := newLargeFilter(t, r, src, c[2], c[3], 1)
		checkOnCPUs[D](t, f, src, borders[r.IntN(len(borders))], func(int, int) float64 { return tolerance })
	}
}

func TestLargeFilters(t *testing.T) {
	t.Run("uint8", testLargeFilters[uint8, uint8])
	t.Run("float32", testLargeFilters[float32, float32])
	if !testing.Short() {
		t.Run("uint16", testLargeFilters[uint16, uint16])
		t.Run("uint8 to float32", testLargeFilters[float32, uint8])
	}
}

// Each image has one patch of odd values, and every pixel whose window misses it must be as accurate as ever.
func TestLargeFiltersKeepOddValuesInTheirWindows(t *testing.T) {
	const width, height, side = 170, 80, 45
	r := testkit.Rand(t)
	for i, c := range []struct{ ground, patch float64 }{{1, 1e6}, {0, 1}, {1, math.NaN()}, {1e-38, 1e-38}, {1e37, 1e37}, {1, 1e30}}[:testkit.Size(6, 1)] {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			src, px, py := noise[float32](r, size{width, height, 2, 0}), 15+r.IntN(width-30), 15+r.IntN(height-30)
			for k := range src.Pix {
				src.Pix[k] *= float32(c.ground)
			}
			src.Pix[2*(py*width+px)], src.Pix[2*(py*width+px)+1] = float32(c.patch), float32(c.patch)
			f := newLargeFilter(t, r, src, side, side, 1)
			if !conv.UsesDoubles(src, f.Weights) {
				t.Fatal("the weights are too few for transforms in float64")
			}
			checkOnCPUs[float32](t, f, src, []conv.Border{conv.Zero, conv.Clamp}[i%2], func(x, y int) float64 {
				if max(x-px, px-x, y-py, py-y) <= side/2 {
					return 2e-6 * c.patch
				}
				return 2e-6 * c.ground
			})
		})
	}
}

// On black, one faint pixel is far below the rounding error of a bright one, even in float64.
func TestLargeFilterOfAFaintPixel(t *testing.T) {
	src := flat[float32](size{170, 80, 1, 0}, 0)
	src.Pix[40*170+30], src.Pix[40*170+130] = 1, 1e-20
	checkOnCPUs[float32](t, newLargeFilter(t, testkit.Rand(t), src, 45, 45, 1), src, conv.Clamp, func(x, _ int) float64 {
		return 2e-6 * float64(src.Pix[40*170+30+min(x/80, 1)*100])
	})
}

// Only the corner's window is dark, and most of it lies beyond the image.
func TestLargeFilterOfADarkCorner(t *testing.T) {
	const width, height, side = 130, 120, 21
	r := testkit.Rand(t)
	src := floatImage(t, width, height, 1, func(x, y, _ int) float64 {
		return r.Float64() * float64(min(max(width-1-side/2-x, height-1-side/2-y, 0), 1))
	})
	checkOnCPUs[float32](t, newLargeFilter(t, r, src, side, side, 1), src, conv.Zero, func(x, y int) float64 {
		return 2e-6 * float64(min(width-1-x+height-1-y, 1))
	})
}

// Where the bright half saturates, a transform's error would be several levels in the dark one.
func TestLargeFilterWithAHugeGain(t *testing.T) {
	r := testkit.Rand(t)
	src := noise[uint16](r, size{100, 220, 1, 0})
	for i := range src.Pix {
		src.Pix[i] >>= 14 * (i % 100 / 50)
	}
	checkOnCPUs[uint16](t, newLargeFilter(t, r, src, 41, 41, 1000), src, conv.Mirror, func(int, int) float64 { return 0.6 })
}

func TestLargeFiltersKeepColoursWithinAlpha(t *testing.T) {
	r, s := testkit.Rand(t), size{88, 88, 2, 0}
	src := noise[float32](r, s)
	for i := 0; i < len(src.Pix); i += 2 {
		src.Pix[i] = src.Pix[i+1] / float32(1+i/2/(88*80)) // white, but for the last rows
	}
	f := newLargeFilter(t, r, src, 21, 21, 1)
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		dst := flat[float32](s, 0)
		testkit.Check(t, conv.FilterOn(b, dst.Wrap(), src.Wrap(), f.Weights, conv.Mirror))
		for pixel := range slices.Chunk(dst.Pix, 2) {
			if pixel[0] > pixel[1] {
				t.Fatalf("a pixel is %v", pixel)
			}
		}
	})
}

func TestPromisesOfLargeFilters(t *testing.T) {
	r := testkit.Rand(t)
	src := noise[float32](r, size{testkit.Size(400, 130), testkit.Size(300, 100), 2, 0})
	src.Pix[0], src.Pix[len(src.Pix)-1] = 1e9, 1e3 // for direct sums, and for float64
	f, out := newLargeFilter(t, r, src, 25, 25, 1), make([]float32, 2*len(src.Pix))
	call := func(b *backend.Backend) error {
		return errors.Join(conv.FilterOn(b, src.With(backend.Wrap(out)), src.Wrap(), f.Weights, conv.Mirror),
			conv.BoxOn(b, src.With(backend.Wrap(out[len(src.Pix):])), src.Wrap(), 13, conv.Mirror))
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) { return out, call(b) })
	if !testing.Short() {
		testkit.NoAllocs(t, call)
		testkit.Profiled(t, call)
	}
}
