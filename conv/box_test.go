package conv_test

import (
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

// summedArea returns the means of squares from a summed-area table, which is quick at any radius.
func summedArea[T conv.Pixel](src conv.Image[T], radius int, border conv.Border) oracle {
	side, in := 2*radius+1, plane(src, border)
	pitch := (src.Width + side) * src.Channels
	table := make([]float64, pitch*(src.Height+side))
	for y := 1; y < src.Height+side; y++ {
		for i := src.Channels; i < pitch; i++ {
			at := y*pitch + i
			table[at] = in(i/src.Channels-1-radius, y-1-radius, i%src.Channels) + table[at-pitch] + table[at-src.Channels] - table[at-pitch-src.Channels]
		}
	}
	return func(x, y, c int) float64 {
		at, across, down := y*pitch+x*src.Channels+c, side*src.Channels, side*pitch
		return (table[at+across+down] - table[at+across] - table[at+down] + table[at]) / float64(side*side)
	}
}

// The radii lie on both sides of each change of method. The wide images take several strips, and the tall several bands.
func testBoxMethods[T conv.Pixel](t *testing.T, wide int, radii ...int) {
	r := testkit.Rand(t)
	var trials []trial[T, T]
	for i, radius := range radii[:testkit.Size(len(radii), 4)] {
		channels := 1 + i%4
		sizes := []size{{70 + r.IntN(40), testkit.Size(150, 9), channels, 1}, {wide/channels + r.IntN(9), 2, channels, 0}}
		for k, s := range sizes {
			if k == 0 || radius < 12 && !testing.Short() {
				src, border := noise[T](r, s), borders[(i+2*k)%len(borders)]
				tr := boxTrial(src, radius, border)
				tr.want = summedArea(src, radius, border)
				trials = append(trials, tr)
			}
		}
	}
	run(t, trials)
}

func TestBoxMethods(t *testing.T) {
	t.Run("uint8", func(t *testing.T) { testBoxMethods[uint8](t, 33000, 3, 4, 8, 7, 1, 5, 6, 2, 9, 10, 11, 50, 4) })
	t.Run("uint16", func(t *testing.T) { testBoxMethods[uint16](t, 17000, 1, 2, 4, 8, 90, 91) })
	t.Run("float32", func(t *testing.T) { testBoxMethods[float32](t, 17000, 3, 4, 6, 24, 1, 5, 11, 23, 63, 64, 200) })
}

func TestBoxOfBytesIsRoundedExactly(t *testing.T) {
	src := noise[uint8](testkit.Rand(t), size{200, testkit.Size(60, 6), 1, 0})
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		for radius := range 10 {
			dst, want := flat[uint8](size{200, src.Height, 1, 0}, 0), summedArea(src, radius, conv.Clamp)
			testkit.Check(t, conv.BoxOn(b, dst.Wrap(), src.Wrap(), radius, conv.Clamp))
			for i, got := range dst.Pix {
				if want := want(i%200, i/200, 0); float64(got) != math.Round(want) {
					t.Fatalf("radius %d: pixel %d is %d, want %v", radius, i, got, want)
				}
			}
		}
	})
}

func TestBoxOfEqualFloatsDoesNotDrift(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		for _, radius := range []int{1, 20, 63, 4096} {
			for value, tolerance := range map[float32]float64{0.1: 3e-6, 1: 1e-7} {
				src, dst := flat(size{5, 3, 1, 0}, value), flat[float32](size{5, 3, 1, 0}, 0)
				testkit.Check(t, conv.BoxOn(b, dst.Wrap(), src.Wrap(), radius, conv.Mirror))
				if i := slices.IndexFunc(dst.Pix, func(v float32) bool { return !(math.Abs(float64(v)/float64(value)-1) < tolerance) }); i >= 0 {
					t.Errorf("radius %d turns %v into %v", radius, value, dst.Pix[i])
				}
			}
		}
	})
}

// An image beyond the cache is written with streaming stores, which must give what a part of it does.
func TestImagesBeyondTheCache(t *testing.T) {
	if testing.Short() {
		t.Skip("the image is large")
	}
	const width, height, top = 2901, 2900, 40
	src, dst := flat[float32](size{width, height, 1, 0}, 0), flat[float32](size{width, height, 1, 0}, 0)
	copy(src.Pix, testkit.Uniform[float32](testkit.Rand(t), 2*top*width))
	part, b := src, testkit.CPU(t, backend.Best, 3)
	part.Height = 2 * top
	want := flat[float32](size{width, 2 * top, 1, 0}, 0)
	for _, radius := range []int{1, 9} {
		testkit.Check(t, conv.BoxOn(b, dst.Wrap(), src.Wrap(), radius, conv.Zero))
		testkit.Check(t, conv.BoxOn(b, want.Wrap(), part.Wrap(), radius, conv.Zero))
		if i := testkit.FirstDifference(dst.Pix[:top*width], want.Pix[:top*width]); i >= 0 {
			t.Errorf("radius %d: pixel %d is %v, want %v", radius, i, dst.Pix[i], want.Pix[i])
		}
	}
}
