package spectra

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
)

func TestLogMelByItsDefinition(t *testing.T) {
	c := Config{Window: 100, Hop: 40, Bands: 37, Rate: 16000}
	const frames, bins = 9, 51
	samples, window, filters := testkit.Uniform[float32](testkit.Rand(t), 100+(frames-1)*40+7), c.Hann(), c.Filters()
	want := make([]float64, frames*c.Bands)
	for i := range frames * bins {
		f, k, z := i/bins, i%bins, 0i
		for j, w := range window {
			z += cmplx.Rect(float64(w*samples[f*c.Hop+j]), -2*math.Pi*float64(j*k)/100)
		}
		for band := range c.Bands {
			want[f*c.Bands+band] += float64(filters[band*bins+k]) * real(z*cmplx.Conj(z))
		}
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		a, err := New(b, c)
		testkit.Check(t, err)
		defer a.Close()
		a.batch = 4
		got := make([]float32, len(want))
		testkit.Check(t, a.LogPower(backend.Wrap(got), backend.Wrap(samples)))
		for i, power := range want {
			if !(math.Abs(float64(got[i])-math.Log(power)) < 1e-4) {
				t.Fatalf("element %d is %v, want %v", i, got[i], math.Log(power))
			}
		}
	})
}

// 1000 Hz is 1000 mels, and 8000 Hz is 2840.
func TestFiltersFollowTheMelScale(t *testing.T) {
	filters := Config{Window: 1600, Bands: 70, Rate: 16000}.Filters()
	if band := filters[24*801:][:801]; slices.Index(band, slices.Max(band)) != 100 {
		t.Errorf("band 24 peaks at bin %d, not 100", slices.Index(band, slices.Max(band)))
	}
}
