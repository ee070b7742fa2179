package d3q19

import (
	"math"
	"testing"
)

// decode follows IEEE 754's definition of a finite, positive binary16 number.
func decode(h uint16) float32 {
	exponent, fraction := int(h>>10), float64(h&1023)
	if exponent > 0 {
		fraction += 1024
	}
	return float32(math.Ldexp(fraction, max(exponent, 1)-25))
}

func TestEveryHalf(t *testing.T) {
	for h := range uint16(halfInfinity) {
		x, middle := decode(h), (decode(h)+decode(h+1))/2
		if FromHalf(h) != x || FromHalf(h|halfSign) != -x {
			t.Fatalf("%#x decodes to %v, want %v", h, FromHalf(h), x)
		}
		for _, c := range []struct {
			x    float32
			want uint16
		}{{x, h}, {-x, h | halfSign}, {math.Nextafter32(middle, 0), h}, {middle, h + h&1}, {math.Nextafter32(middle, 1e9), h + 1}} {
			if got := ToHalf(c.x); got != c.want {
				t.Fatalf("%v encodes to %#x, want %#x", c.x, got, c.want)
			}
		}
	}
	for x, want := range map[float64]float64{1e30: math.Inf(1), math.Inf(-1): math.Inf(-1), 65504: 65504} {
		if got := float64(FromHalf(ToHalf(float32(x)))); got != want {
			t.Errorf("%v becomes %v", x, got)
		}
	}
	if got := FromHalf(ToHalf(float32(math.NaN()))); !math.IsNaN(float64(got)) {
		t.Errorf("NaN becomes %v", got)
	}
}
