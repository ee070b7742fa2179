package conv_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

func floatImage(t *testing.T, width, height, channels int, at func(x, y, c int) float64) conv.Image[float32] {
	m, err := conv.NewImage[float32](width, height, channels)
	testkit.Check(t, err)
	for i := range m.Pix {
		m.Pix[i] = float32(at(i/channels%width, i/channels/width, i%channels))
	}
	return m
}

func blank(int, int, int) float64 { return 0 }

func TestBoxErrorDependsOnItsOwnWindow(t *testing.T) {
	const side = 128
	src := floatImage(t, side, side, 1, func(x, y, _ int) float64 {
		return 1e20*math.Exp(-float64((x-40)*(x-40)+(y-40)*(y-40))/18) + 1
	})
	for _, radius := range []int{1, 10, 70}[:testkit.Size(3, 2)] {
		want := floatImage(t, side, side, 1, func(x, y, _ int) (mean float64) {
			for j := max(y-radius, 0); j <= min(y+radius, side-1); j++ {
				for _, v := range src.Pix[j*side+max(x-radius, 0) : j*side+min(x+radius+1, side)] {
					mean += float64(v) / float64((2*radius+1)*(2*radius+1))
				}
			}
			return mean
		})
		testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
			dst := floatImage(t, side, side, 1, blank)
			testkit.Check(t, conv.BoxOn(be, dst.Wrap(), src.Wrap(), radius, conv.Zero))
			for i, got := range dst.Pix {
				if !(math.Abs(float64(got/want.Pix[i])-1) < 1e-5) {
					t.Fatalf("radius %d: pixel %d is %v, want %v", radius, i, got, want.Pix[i])
				}
			}
		})
	}
}

func TestBilateralOfValuesThatAreNotFinite(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, side := range []int{9, 80}[:testkit.Size(2, 1)] { // a device tiles the larger
			for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
				for _, radius := range []int{0, 2} {
					src := floatImage(t, side, side, 3, func(x, y, c int) float64 { return [...]float64{0.5, 0.75, 0.25}[c] })
					src.Pix[3*(4*side+4)+1] = float32(bad)
					dst := floatImage(t, side, side, 3, blank)
					testkit.Check(t, conv.BilateralOn(be, dst.Wrap(), src.Wrap(), radius, 1, 0.1, conv.Clamp))
					for i, got := range dst.Pix {
						dx, dy := i/3%side-4, i/3/side-4
						if inDisc := dx*dx+dy*dy <= radius*radius; inDisc != (got != got) || !inDisc && got != src.Pix[i] {
							t.Fatalf("%v, radius %d: channel %d at (%d, %d) from it is %v", bad, radius, i%3, dx, dy, got)
						}
					}
				}
			}
		}
	})
}

func TestFiltersOfHugeValues(t *testing.T) {
	const huge, side = 3e38, 12
	checkerboard := floatImage(t, side, side, 3, func(x, y, _ int) float64 { return huge * float64(1-(x+y)%2*2) })
	flat := floatImage(t, side, side, 3, func(int, int, int) float64 { return huge })
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		dst := floatImage(t, side, side, 3, blank)
		check := func(what string, src conv.Image[float32], factor float64, err error) {
			testkit.Check(t, err)
			for i, got := range dst.Pix {
				if want := factor * float64(src.Pix[i]); !(math.Abs(float64(got)-want) < 1e-5*huge) {
					t.Fatalf("%s: element %d is %v, want %v", what, i, got, want)
				}
			}
		}
		for _, sigmaRange := range []float64{1, 1e30, 1e38, 2e39, 1e300} {
			others := 4 * math.Exp(-0.5-math.Pow(6*huge/sigmaRange, 2)/2) // the weight of the four neighbours
			err := conv.BilateralOn(be, dst.Wrap(), checkerboard.Wrap(), 1, 1, sigmaRange, conv.Wrap)
			check(fmt.Sprint("Bilateral with ", sigmaRange), checkerboard, (1-others)/(1+others), err)
		}
		check("Gaussian", flat, 1, conv.GaussianOn(be, dst.Wrap(), flat.Wrap(), 3, 1, conv.Wrap))
		check("Box", checkerboard, 1.0/9, conv.BoxOn(be, dst.Wrap(), checkerboard.Wrap(), 1, conv.Wrap))
	})
}
