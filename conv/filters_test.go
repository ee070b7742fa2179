package conv_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

// eachSize calls f with small, awkward sizes and each border. Some are smaller than any filter.
func eachSize(r *rand.Rand, f func(s size, border conv.Border)) {
	for _, border := range borders {
		f(size{1, 1, 1 + r.IntN(4), 0}, border)
		f(size{2 + r.IntN(2), 2 + r.IntN(2), 1 + r.IntN(4), 1}, border)
		for range testkit.Size(4, 1) {
			channels := 1 + r.IntN(4)
			f(size{1 + r.IntN(300/channels), 1 + r.IntN(testkit.Size(14, 5)), channels, r.IntN(3)}, border)
		}
	}
}

func testLinear[D, S conv.Pixel](t *testing.T) {
	var trials []trial[D, S]
	r := testkit.Rand(t)
	eachSize(r, func(s size, border conv.Border) {
		src, width, height := noise[S](r, s), 1+r.IntN(8), 2+r.IntN(7)
		trials = append(trials,
			filterTrial[D](t, src, width, height, randomWeights(r, width*height), border),
			separableTrial[D](src, randomWeights(r, width), randomWeights(r, height), border))
	})
	run(t, trials)
}

type level uint16

func TestFilterAndSeparable(t *testing.T) {
	t.Run("uint8", testLinear[uint8, uint8])
	t.Run("named uint16", testLinear[level, level])
	t.Run("float32", testLinear[float32, float32])
	t.Run("uint8 to float32", testLinear[float32, uint8])
	t.Run("uint16 to uint8", testLinear[uint8, uint16])
}

func testBlurs[T conv.Pixel](t *testing.T) {
	var trials []trial[T, T]
	r := testkit.Rand(t)
	eachSize(r, func(s size, border conv.Border) {
		src := noise[T](r, s)
		trials = append(trials, gaussianTrial(src, r.IntN(6), 0.1+3*r.Float64(), border), boxTrial(src, r.IntN(7), border))
	})
	white := flat(size{9, 3, 1, 0}, T(top[T]()))
	for _, radius := range []int{12, 13, 30} {
		for _, src := range []conv.Image[T]{white, noise[T](r, size{20, 2, 2, 0})} {
			trials = append(trials, gaussianTrial(src, radius, float64(radius)/2, conv.Mirror), boxTrial(src, radius, conv.Wrap))
		}
	}
	trials = append(trials, boxTrial(flat(size{2, 1, 1, 0}, T(top[T]())), 100, conv.Clamp))
	run(t, append(trials, boxTrial(noise[T](r, size{5, 150, 1, 0}), 3, conv.Reflect)))
}

func TestGaussianAndBox(t *testing.T) {
	t.Run("uint8", testBlurs[uint8])
	t.Run("uint16", testBlurs[uint16])
	t.Run("float32", testBlurs[float32])
}

func testBilateral[T conv.Pixel](t *testing.T, channels ...int) {
	var trials []trial[T, T]
	r := testkit.Rand(t)
	eachSize(r, func(s size, border conv.Border) {
		s.channels, s.width = channels[r.IntN(len(channels))], 1+s.width/4
		trials = append(trials, bilateralTrial(noise[T](r, s), r.IntN(5), top[T]()*(0.02+r.Float64()), border))
	})
	for radius := 1; radius <= testkit.Size(5, 2); radius++ { // so large that pixels share their weights on the CPU
		s := size{24*radius + r.IntN(20), 4*radius + r.IntN(3), channels[radius%len(channels)], 1}
		trials = append(trials, bilateralTrial(noise[T](r, s), radius, top[T]()/3, borders[r.IntN(len(borders))]))
	}
	run(t, trials)
}

func TestBilateral(t *testing.T) {
	t.Run("uint8", func(t *testing.T) { testBilateral[uint8](t, 1, 3) })
	t.Run("uint16", func(t *testing.T) { testBilateral[uint16](t, 2) })
	t.Run("float32", func(t *testing.T) { testBilateral[float32](t, 1, 4) })
}

// These are large enough for several tiles on the CPU, and for the specialised kernels on a device.
func TestLargeImages(t *testing.T) {
	r := testkit.Rand(t)
	grey, colour := noise[float32](r, size{402, 41, 1, 2}), noise[uint8](r, size{91, 61, 3, 2})
	run(t, []trial[float32, float32]{
		filterTrial[float32](t, grey, 3, 3, randomWeights(r, 9), conv.Zero),
		bilateralTrial(grey, 1, 0.3, conv.Wrap),
	})
	run(t, []trial[uint8, uint8]{
		filterTrial[uint8](t, colour, 4, 2, randomWeights(r, 8), conv.Mirror),
		gaussianTrial(colour, 1, 1, conv.Wrap),
	})
	if testing.Short() {
		return
	}
	wide := noise[float32](r, size{2300, 21, 4, 0})
	run(t, []trial[float32, float32]{
		filterTrial[float32](t, wide, 5, 3, randomWeights(r, 15), conv.Wrap),
		gaussianTrial(wide, 2, 1, conv.Zero),
		bilateralTrial(noise[float32](r, size{900, 19, 1, 0}), 6, 0.5, conv.Clamp),
	})
	run(t, []trial[uint8, uint8]{
		gaussianTrial(noise[uint8](r, size{1500, 40, 3, 0}), 3, 2, conv.Reflect),
		bilateralTrial(noise[uint8](r, size{80, 77, 3, 1}), 4, 90, conv.Zero),
	})
}

func TestSignals(t *testing.T) {
	r := testkit.Rand(t)
	signal := noise[float32](r, size{testkit.Size(9001, 401), 1, 1, 0})
	run(t, []trial[float32, float32]{
		filterTrial[float32](t, signal, 301, 1, randomWeights(r, 301), conv.Zero),
		filterTrial[float32](t, signal, 2, 1, randomWeights(r, 2), conv.Wrap),
	})
}

// One long run of equal additions in float32 would drift by several levels.
func TestManyWeightsKeepSixteenBits(t *testing.T) {
	const side = 75
	mean := slices.Repeat([]float32{1.0 / (side * side)}, side*side)
	src := flat[uint16](size{3, 3, 1, 0}, 65000)
	run(t, []trial[uint16, uint16]{
		filterTrial[uint16](t, src, side, side, mean, conv.Clamp),
		filterTrial[uint16](t, src, side*side, 1, mean, conv.Clamp),
	})
}

func TestOddValuesStayInTheirWindows(t *testing.T) {
	r := testkit.Rand(t)
	src := noise[float32](r, size{40, 24, 1, 0})
	src.Pix[2*40+3], src.Pix[9*40+20], src.Pix[16*40+10] = float32(math.NaN()), float32(math.Inf(1)), 1e30
	run(t, []trial[float32, float32]{boxTrial(src, 2, conv.Mirror), gaussianTrial(src, 2, 1, conv.Mirror)})
}

func TestRoundingAndSaturation(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	values := slices.Repeat([]float32{-inf, -3, 0.5, 1.5, 2.5, 2.6, 254.5, 256, 1e20, inf, nan}, 9)
	want := slices.Repeat([]uint8{0, 0, 0, 2, 2, 3, 254, 255, 255, 255, 0}, 9)
	src := conv.Image[float32]{Pix: values, Width: len(values), Height: 1, Channels: 1, Stride: len(values)}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		dst := flat[uint8](size{len(values), 1, 1, 0}, gap)
		testkit.Check(t, conv.SeparableOn(b, dst.Wrap(), src.Wrap(), []float32{1}, []float32{1}, conv.Mirror))
		if !slices.Equal(dst.Pix, want) {
			t.Errorf("got %v, want %v", dst.Pix, want)
		}
	})
}

func TestBilateralLeavesAConstantImage(t *testing.T) {
	src := flat[float32](size{37, 5, 1, 0}, 0.1)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, sigma := range []float64{1e-300, 1, math.Inf(1)} {
			dst := flat[float32](size{37, 5, 1, 0}, 0)
			testkit.Check(t, conv.BilateralOn(b, dst.Wrap(), src.Wrap(), 4, sigma, sigma, conv.Mirror))
			if !slices.Equal(dst.Pix, src.Pix) {
				t.Errorf("sigma %v changes it to %v", sigma, dst.Pix)
			}
		}
	})
}

func TestBlursKeepColoursWithinAlpha(t *testing.T) {
	r, s := testkit.Rand(t), size{40, 9, 4, 0}
	src := noise[uint8](r, s)
	for pixel := range slices.Chunk(src.Pix, 4) {
		pixel[0], pixel[1], pixel[2] = pixel[3], pixel[3]-min(pixel[3], pixel[1]/250), min(pixel[2], pixel[3])
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, tr := range []trial[uint8, uint8]{
			gaussianTrial(src, 3, 1, conv.Zero), gaussianTrial(src, 14, 5, conv.Mirror),
			boxTrial(src, 2, conv.Clamp), bilateralTrial(src, 2, 200, conv.Mirror),
		} {
			dst := flat[uint8](s, 0)
			testkit.Check(t, tr.call(b, dst.Wrap(), src.Wrap()))
			for pixel := range slices.Chunk(dst.Pix, 4) {
				if slices.Max(pixel) > pixel[3] {
					t.Fatalf("%s gives %v", tr.name, pixel)
				}
			}
		}
	})
}

// Elevation maps mark missing data with the lowest float.
func TestBoxOfTheLargestFloats(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		src := conv.Image[float32]{Pix: slices.Repeat([]float32{-math.MaxFloat32}, 6), Width: 3, Height: 2, Channels: 1, Stride: 3}
		dst := src
		dst.Pix = make([]float32, 6)
		for _, radius := range []int{0, 1, 2, 7, 12} {
			testkit.Check(t, conv.BoxOn(b, dst.Wrap(), src.Wrap(), radius, conv.Mirror))
			for _, got := range dst.Pix {
				if !(math.Abs(float64(got)/-math.MaxFloat32-1) < 1e-6) {
					t.Fatalf("radius %d gives %v, want %v", radius, got, src.Pix[0])
				}
			}
		}
	})
}
