package volume_test

import (
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

func TestDefaultLookOfSignedMaps(t *testing.T) {
	const n = 32
	for name, c := range map[string]struct{ left, right, noise, outside, hot float64 }{
		"both signs": {left: -6, right: 5}, "a weak side": {left: -1, right: 10}, "negative": {left: -3, right: -2},
		"in noise": {left: -6, right: 5, noise: 0.1}, "masked": {left: -6, right: 5, outside: math.NaN()},
		"hot voxels": {left: -5, right: 5, hot: 100},
	} {
		random := testkit.Rand(t)
		scan := scanOf(t, n, n, n, func(x, y, z int) float32 {
			value := c.noise * random.NormFloat64()
			if geom.V(float32(x)-15.5, float32(y)-15.5, float32(z)-15.5).Len() < 10 {
				value += c.left + (c.right-c.left)*min(max((float64(x)-11)/9, 0), 1)
			} else {
				value += c.outside
			}
			if y == 28 && z == 5 && x/4 == 3 {
				value += c.hot
			}
			return float32(value)
		})
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			v := open(t, b, scan)
			pix := draw(t, v, n, n, fromAbove(n), volume.Options{})
			at := func(x, y int) []uint8 { return pix[4*(y*n+x):][:4] }
			left, right := at(9, 16), at(22, 16)
			if at(2, 2)[3] != 0 || left[3] < 128 || right[3] < 128 || left[2] <= left[0] || (right[0] >= right[2]) != (c.right > 0) {
				t.Errorf("%s: the corner is %v, the left %v and the right %v", name, at(2, 2), left, right)
			}
			if corner := draw(t, v, n, n, fromAbove(n), volume.Options{Mode: volume.Maximum})[4*(2*n+2)+3]; corner > 32 {
				t.Errorf("%s: a projection shows the surroundings with an alpha of %d", name, corner)
			}
		})
	}
}

func TestPaddedCTIsNotASignedMap(t *testing.T) {
	const n = 32
	for name, c := range map[string]struct{ padding, air, tissue int16 }{
		"zeros around Hounsfield units": {0, -1000, 1000}, "no intercept": {-2000, 24, 1064},
	} {
		v := open(t, backend.Naive(), scanOf(t, n, n, n, func(x, y, z int) int16 {
			switch {
			case min(x, y) < 2 || max(x, y) >= n-2:
				return c.padding
			case geom.V(float32(x)-15.5, float32(y)-15.5, float32(z)-15.5).Len() < 9:
				return c.tissue
			}
			return c.air
		}))
		if pix := draw(t, v, n, n, fromAbove(n), volume.Options{}); pix[4*(4*n+4)+3] != 0 || pix[4*(16*n+16)+3] < 128 {
			t.Errorf("%s: the air has an alpha of %d, and the tissue %d", name, pix[4*(4*n+4)+3], pix[4*(16*n+16)+3])
		}
	}
}

func TestEveryLabelShowsInItsOwnColour(t *testing.T) {
	// Blocks of 2×2 voxels touch one another in a shuffled order, with a margin of zeros.
	const blocks, n, zoom = 15, 2*15 + 2, 3
	order := testkit.Rand(t).Perm(blocks * blocks)
	for _, step := range []float32{1, 70_001} {
		scan := scanOf(t, n, n, 4, func(x, y, z int) float32 {
			if min(x, y, z) == 0 || max(x, y) == n-1 || z == 3 {
				return 0
			}
			return 1 + step*float32(order[(y-1)/2*blocks+(x-1)/2])
		})
		scan.Labels = true
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			if testkit.Simulated(b) {
				t.Skip("too many pixels for a simulated device")
			}
			v := open(t, b, scan)
			colours := map[float64][4]float32{}
			distinct := map[[4]uint8]bool{}
			for _, p := range v.DefaultTransfer(volume.Unshaded) {
				colours[float64(p.Value)] = [4]float32{p.R, p.G, p.B, p.Opacity}
				distinct[[4]uint8{uint8(255 * p.R), uint8(255 * p.G), uint8(255 * p.B)}] = true
			}
			if len(distinct) != blocks*blocks+1 || colours[0][3] != 0 || colours[1][3] != 1 {
				t.Fatalf("%d colours; 0 has %v and 1 has %v", len(distinct), colours[0], colours[1])
			}
			for _, mode := range []volume.Mode{volume.Unshaded, volume.Maximum} {
				for i, got := range drawFloat(t, v, zoom*n, zoom*n, fromAbove(n), volume.Options{Mode: mode}) {
					label := scan.At(i/4%(zoom*n)/zoom, n-1-i/4/(zoom*n)/zoom, 1)
					if want := colours[label][i%4]; math.Abs(float64(got-want)) > 0.005 {
						t.Fatalf("mode %d: channel %d of label %v is %v, want %v", mode, i%4, label, got, want)
					}
				}
			}
			checkLikeNaive(t, b, "shaded", draw(t, v, 64, 64, v.Orbit(0.4, 0.9), volume.Options{}),
				draw(t, open(t, backend.Naive(), scan), 64, 64, v.Orbit(0.4, 0.9), volume.Options{}))
		})
	}
}
